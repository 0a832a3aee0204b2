"""Downloading a game: as YAML, as JSON, or as L2J spawn lists; and a scene's places."""

import io
import zipfile
from functools import partial

import msgspec
from flask import Response, request, send_file
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.context import current_backend
from spawnworker_admin.threads import in_own_thread

from spawnworker.definition import Document, write_yaml
from spawnworker.formats import (
    export_l2j,
)
from spawnworker.formats.maps import export_places
from spawnworker.operations import games

_ENDINGS = {"l2j": "zip", "json": "json", "csv": "csv", "geojson": "geojson"}


@blueprint.get("/games/<game>/export")
@needs("viewer")
def export(game: str) -> Response:
    document = games.export(current_backend(), game)
    ending, scene = _ENDINGS.get(request.args.get("format", ""), "yaml"), request.args.get("scene")
    content = io.BytesIO(in_own_thread(partial(_write, document, ending, scene)))
    return send_file(content, as_attachment=True, download_name=f"{game}.{ending}")


def _write(document: Document, ending: str, scene: str | None) -> bytes:
    if ending in ("csv", "geojson"):
        return export_places(document, ending, scene)
    if ending == "yaml":
        return write_yaml(document).encode()
    if ending == "json":
        return msgspec.json.format(msgspec.json.encode(document))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in export_l2j(document).items():
            archive.writestr(path, data)
    return content.getvalue()

"""Downloading a game: as YAML, as JSON, or as L2J spawn lists."""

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
from spawnworker.operations import games


@blueprint.get("/games/<game>/export")
@needs("viewer")
def export(game: str) -> Response:
    document = games.export(current_backend(), game)
    ending = {"l2j": "zip", "json": "json"}.get(request.args.get("format", ""), "yaml")
    content = io.BytesIO(in_own_thread(partial(_write, document, ending)))
    return send_file(content, as_attachment=True, download_name=f"{game}.{ending}")


def _write(document: Document, ending: str) -> bytes:
    if ending == "yaml":
        return write_yaml(document).encode()
    if ending == "json":
        return msgspec.json.format(msgspec.json.encode(document))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in export_l2j(document).items():
            archive.writestr(path, data)
    return content.getvalue()

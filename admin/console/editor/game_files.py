"""Whole games: upload a game file, import another system's files, export."""

import io
import zipfile

import msgspec
from flask import Response, flash, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition import Checked, check_document, load, write_yaml
from spawnworker.definition.values import Amount, Name
from spawnworker.formats import Imported, NamedFile, export_l2j, import_l2j, import_stationeers
from spawnworker.operations import games

MOST_FILES = 20_000
FLAGS = ("prune", "despawn", "force", "upgrade")

_read_name, _read_amount = parser(Name), parser(Amount)


@blueprint.route("/upload", methods=["GET", "POST"])
@needs("designer")
def upload() -> ResponseReturnValue:
    if request.method == "POST":
        return _apply(None)
    return render_template("editor/upload.html", game=None)


@blueprint.route("/games/<game>/file", methods=["GET", "POST"])
@needs("viewer", to_post="designer")
def game_file(game: str) -> ResponseReturnValue:
    _, revision = games.current(current_backend(), game)
    if request.method == "POST":
        return _apply(game)
    return render_template("editor/game_file.html", game=game, revision=revision)


@blueprint.get("/games/<game>/export")
@needs("viewer")
def export(game: str) -> Response:
    document = games.export(current_backend(), game)
    content = io.BytesIO()
    match request.args.get("format"):
        case "l2j":
            ending = "zip"
            with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
                for path, data in export_l2j(document).items():
                    archive.writestr(path, data)
        case "json":
            ending = "json"
            content.write(msgspec.json.format(msgspec.json.encode(document)))
        case _:
            ending = "yaml"
            content.write(write_yaml(document).encode())
    content.seek(0)
    return send_file(content, as_attachment=True, download_name=f"{game}.{ending}")


def _apply(game: str | None) -> ResponseReturnValue:
    """Answers with what would change. The files stay in the form, and come again to confirm."""
    request.max_form_parts = MOST_FILES
    form, applied, imported = Form(), None, None
    confirmed = form.text("do") == "apply"
    with form.checking():
        checked, imported = _read(form, game)
        if checked:
            applied = games.apply(
                current_backend(),
                game or checked.valid().name,
                checked,
                current_actor().name,
                dry_run=not confirmed,
                **{flag: flag in request.form for flag in FLAGS},
            )
            if confirmed:
                flash(f"Applied {applied.game} as revision {applied.revision}.")
                return go_to(url_for(".spawners", game=applied.game))
    return form.render("editor/outcome.html", applied=applied, imported=imported)


def _read(form: Form, game: str | None) -> tuple[Checked | None, Imported | None]:
    kind = form.text("format")
    if kind not in ("l2j", "stationeers"):
        if files := _files("file"):
            return load(files[0].data, files[0].name), None
        form.errors["file"] = "Choose a game file."
        return None, None
    name = game or form.read("game", _read_name)
    if not name:
        form.errors.setdefault("game", "Give the game a name.")
    if not (files := _files("files") + _files("folder")):
        form.errors["files"] = "Choose some files, or a folder."
    length = form.read("scatter" if kind == "l2j" else "spawn_radius", _read_amount)
    if form.errors or not name:
        return None, None
    if kind == "l2j":
        exempt = frozenset(form.text("scatter_except").replace(",", " ").split())
        imported = import_l2j(
            files, name, npcs=_files("npcs"), scatter=length, scatter_except=exempt
        )
    else:
        imported = import_stationeers(
            files,
            name,
            types=next(iter(_files("types")), None),
            skip_missing="skip_missing" in request.form,
            **({} if length is None else {"spawn_radius": length}),
        )
    return check_document(imported.document), imported


def _files(field: str) -> list[NamedFile]:
    """Named as the command line names them: from inside the folder that was chosen."""
    return sorted(
        NamedFile(file.filename.split("/", 1)[-1], file.read())
        for file in request.files.getlist(field)
        if file.filename
    )

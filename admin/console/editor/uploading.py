"""Whole games: upload a game file, or import another system's files."""

from contextlib import suppress
from functools import partial
from typing import Annotated

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import AfterValidator
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.starting import starting_points
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend
from spawnworker_admin.threads import in_own_thread

from spawnworker.assembly import load_upload
from spawnworker.definition import Checked, check_document
from spawnworker.definition.values import Amount, Name
from spawnworker.errors import NotFound
from spawnworker.formats import (
    Imported,
    NamedFile,
    import_l2j,
    import_stationeers,
    read_npc_ids,
)
from spawnworker.formats.merging import add_to_game, sources_of
from spawnworker.operations import games

GAME_ENDINGS = (
    *(".yaml", ".yml", ".json", ".geojson", ".csv", ".tsv", ".txt"),
    *(".tmx", ".tmj", ".tx", ".tj", ".tsx", ".tsj"),
)

_read_name, _read_amount = parser(Name), parser(Amount)
_read_ids = parser(Annotated[str, AfterValidator(read_npc_ids)])


@blueprint.route("/upload", methods=["GET", "POST"])
@needs("designer")
def upload() -> ResponseReturnValue:
    if request.method == "POST":
        return _apply(None)
    return render_template(
        "editor/upload.html", endings=GAME_ENDINGS, game=None, starts=starting_points()
    )


@blueprint.route("/games/<game>/file", methods=["GET", "POST"])
@needs("viewer", to_post="designer")
def game_file(game: str) -> ResponseReturnValue:
    _, revision = games.current(current_backend(), game)
    if request.method == "POST":
        return _apply(game)
    return render_template(
        "editor/game_file.html", endings=GAME_ENDINGS, game=game, revision=revision
    )


def _apply(game: str | None) -> ResponseReturnValue:
    """Answers with what would change. The files stay in the form, and come again to confirm."""
    form, applied, checked, imported = Form(), None, None, None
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
                if_match=request.form.get("previewed", type=int) if confirmed else None,
                prune="prune" in request.form,
                despawn="despawn" in request.form,
                force="force" in request.form,
                upgrade="upgrade" in request.form,
            )
            if confirmed:
                flash(f"Applied {applied.game} as revision {applied.revision}.")
                return go_to(url_for(".spawners", game=applied.game))
    left = _left_behind(applied, imported) if applied else []
    remarks = imported.remarks if imported else checked.remarks if checked else []
    return form.render(
        "editor/outcome.html", applied=applied, imported=imported, left=left, remarks=remarks
    )


def _left_behind(applied: games.Applied, imported: Imported | None) -> list[str]:
    """The spawners that the upload lacks. An import answers only for its own source files."""
    if not (imported and applied.unpruned):
        return list(applied.unpruned)
    spawners = games.current(current_backend(), applied.game)[1].game.spawners
    sources = sources_of(imported.document)
    return [
        name for name in applied.unpruned if name in spawners and spawners[name].source in sources
    ]


def _read(form: Form, game: str | None) -> tuple[Checked | None, Imported | None]:
    kind = form.text("format")
    if kind not in ("l2j", "stationeers"):
        found = _files("file") + _folder("game_folder", GAME_ENDINGS)
        if readable := {file.name: file.data for file in found if file.data is not None}:
            return in_own_thread(partial(load_upload, readable)), None
        form.errors["file"] = "Choose a game file."
        return None, None
    name = game or form.read("game", _read_name)
    if not name:
        form.errors.setdefault("game", "Give the game a name.")
    if not (files := _files("files") + _folder("folder", (".xml",))):
        form.errors["files"] = "Choose some files, or a folder."
    length = form.read("scatter" if kind == "l2j" else "spawn_radius", _read_amount)
    exempt = form.read("scatter_except", _read_ids) if kind == "l2j" else None
    if (
        kind == "l2j"
        and length
        and not any(each.filename for each in request.files.getlist("npcs"))
    ):
        form.errors["scatter"] = "This needs the NPC files, which tell the ordinary monsters."
    if form.errors or not name:
        return None, None
    if kind == "l2j":
        convert = partial(
            import_l2j,
            files,
            name,
            npcs=_files("npcs"),
            scatter=length,
            scatter_except=exempt or (),
        )
    else:
        convert = partial(
            import_stationeers,
            files,
            name,
            types=next(iter(_files("types")), None),
            skip_missing="skip_missing" in request.form,
            **({} if length is None else {"spawn_radius": length}),
        )
    imported = in_own_thread(convert)
    document = imported.document
    if "prune" not in request.form:
        with suppress(NotFound):  # it is a new game
            document = add_to_game(games.export(current_backend(), name), document)
    return in_own_thread(partial(check_document, document)), imported


def _files(field: str) -> list[NamedFile]:
    chosen = request.files.getlist(field)
    return [NamedFile(file.filename, file.read()) for file in chosen if file.filename]


def _folder(field: str, endings: tuple[str, ...]) -> list[NamedFile]:
    """As the command line takes one: named from inside it, with hidden files passed over."""
    files = []
    for file in sorted(_files(field), key=lambda file: file.name.split("/")):
        wanted = file.name.lower().endswith(endings) and "/." not in file.name
        files.append(NamedFile(file.name.split("/", 1)[-1], file.data if wanted else None))
    return files

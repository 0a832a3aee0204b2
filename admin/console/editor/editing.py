"""The editor's page: it is checked as it is typed, reviewed, and then saved."""

from copy import deepcopy
from typing import Any

import msgspec
from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.areas import scene_areas, spell_area
from spawnworker_admin.console.editor.diffs import diff
from spawnworker_admin.console.editor.edit import Edit, State
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.sentences.names import own_scene
from spawnworker_admin.console.editor.spellings import read_json
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition import Document, InvalidGame
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.model import Area
from spawnworker.definition.parsing import parse
from spawnworker.definition.revision import Revision
from spawnworker.engine.odds import odds
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import games
from spawnworker.simulator.forecast import compare
from spawnworker.simulator.report import comparison_html
from spawnworker.store.database import transaction

IN_DIALOG = {"HX-Retarget": "#dialog", "HX-Reswap": "innerHTML"}


@blueprint.route("/games/<game>/new-spawner", methods=["GET", "POST"])
@needs("designer")
def new(game: str) -> ResponseReturnValue:
    _, revision = games.current(current_backend(), game)
    if request.method == "POST":
        return _respond(revision, None)
    return _page(Edit(revision, None, "", State(_starting_point(revision))))


@blueprint.route("/games/<game>/spawners/<name>", methods=["GET", "POST"])
@needs("viewer", to_post="designer")
def edit(game: str, name: str) -> ResponseReturnValue:
    _, revision = games.current(current_backend(), game)
    if request.method == "POST":
        return _respond(revision, name)
    saved = games.lookup(revision, name)
    tab = "yaml" if request.args.get("tab") == "yaml" else "form"
    return _page(Edit(revision, name, name, State(saved.document, saved.changed_in), tab))


@blueprint.get("/games/<game>/names")
@needs("viewer")
def suggestions(game: str) -> str:
    """A pack has thousands of types, so they are fetched after the page."""
    _, revision = games.current(current_backend(), game)
    return render_template("editor/suggestions.html", game=revision.game)


def _starting_point(revision: Revision) -> Document:
    if copied := request.args.get("copy"):
        document = deepcopy(games.lookup(revision, copied).document)
        document.pop("renamed_from", None)
        return document
    world = revision.game.world
    rule = {"type": next(iter(world.types)) if len(world.types) == 1 else "", "count": 1}
    if at := request.args.get("at"):
        rule["where"] = {"at": read_json(at)}
    return {"scene": request.args.get("scene") or next(iter(world.scenes), ""), "rules": [rule]}


def _page(edit: Edit) -> str:
    return render_template("editor/edit.html", **_context(edit))


def _respond(revision: Revision, original: str | None) -> ResponseReturnValue:
    request.max_form_memory_size = MOST_FILE_BYTES
    edit = Edit.posted(revision, original, request.form)
    action = request.form.get("do")
    if action == "forecast":
        return _forecast(edit)
    if action == "save" or (action == "review" and edit.is_valid):
        return _save(edit, dry_run=action == "review")
    html = render_template("editor/update.html", **_context(edit))
    return html, 422 if action == "review" else 200


def _context(edit: Edit) -> dict[str, Any]:
    game = edit.checked.game if not edit.problems else None
    scene = own_scene(edit.sheet)
    return {
        "game": edit.revision.name,
        "edit": edit,
        "state": msgspec.json.encode(edit.state).decode(),
        "odds": odds(game, edit.checked_name) if game else None,
        "areas": scene_areas(scene) + [("area", area) for area in _drawable(edit)],
    }


def _drawable(edit: Edit) -> list[Document]:
    areas = []
    for node in edit.sheet.areas:
        try:
            areas.append(spell_area(parse(Area, node.value)))
        except InvalidGame:
            continue  # still being filled in
    return areas


def _save(edit: Edit, *, dry_run: bool) -> ResponseReturnValue:
    game, saved = edit.revision.name, edit.saved
    # Whoever has been shown a conflict may choose to save over the revision that they saw.
    base = request.form.get("over", edit.state.base, type=int)
    context = {"edit": edit, "game": game, "diff": diff(saved and saved.document, edit.document)}
    try:
        if not edit.is_valid:
            raise Invalid(edit.name_error or str(InvalidGame(edit.problems)))
        applied = games.put_spawner(
            current_backend(),
            game,
            edit.name,
            edit.document,
            current_actor().name,
            if_match=base,
            dry_run=dry_run,
        )
    except games.Changed:
        return _conflict(edit), 409, IN_DIALOG
    except (Invalid, Conflict) as error:
        return render_template("editor/review.html", error=str(error), **context), 422, IN_DIALOG
    if dry_run:
        html = render_template("editor/review.html", applied=applied, over=base, **context)
        return html, 200, IN_DIALOG
    flash(
        f"Saved {edit.name} as revision {applied.revision}." if applied.changes else "No changes."
    )
    return go_to(url_for(".edit", game=game, name=edit.name))


def _conflict(edit: Edit) -> str:
    backend, game, name = current_backend(), edit.revision.name, edit.original or edit.name
    theirs = games.current(backend, game)[1].named.get(name)
    try:
        last = games.revisions(backend, game, name, limit=1)[0]
        began = games.revisions(backend, game, name, before=edit.state.base + 1, limit=1)
    except NotFound:  # it was renamed, and its history went with it
        last, began = None, []
    changes = diff(began[0].definition, theirs.document) if began and theirs else []
    return render_template(
        "editor/conflict.html", game=game, name=name, theirs=theirs, last=last, diff=changes
    )


def _forecast(edit: Edit) -> str:
    if edit.problems:
        return render_template("editor/forecast.html", chart=None)
    backend = current_backend()
    with transaction(backend.db) as connection:
        now = backend.now(connection)
    percent = request.form.get("taken", 0, type=int)
    comparison = compare(
        edit.revision.game if edit.saved else None,
        edit.checked.valid(),
        edit.checked_name,
        start=now,
        old_name=edit.original,
        taken=min(max(percent, 0), 100) / 100,
        players=min(max(request.form.get("players", 0, type=int), 0), 10_000),
    )
    return render_template("editor/forecast.html", chart=comparison_html(comparison))

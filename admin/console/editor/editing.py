"""The editor's page: it is checked as it is typed, reviewed, and then saved."""

from functools import partial
from typing import Any

import msgspec
from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.diffs import diff
from spawnworker_admin.console.editor.edit import Edit, State, editable, without_former_name
from spawnworker_admin.console.editor.outlook import drawable, forecast, odds_of
from spawnworker_admin.console.editor.routes import IN_DIALOG, blueprint, opened_in_url
from spawnworker_admin.console.editor.spellings import read_json
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition import Document, InvalidGame
from spawnworker.definition.revision import Revision
from spawnworker.errors import Conflict, Invalid
from spawnworker.operations import games
from spawnworker.operations.games import parts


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
    state = State(editable(saved), saved.changed_in, opened_in_url(), saved.id, name)
    return _page(Edit(revision, name, name, state, tab))


def _starting_point(revision: Revision) -> Document:
    if copied := request.args.get("copy"):
        return editable(games.lookup(revision, copied))
    world = revision.game.world
    rule = {"type": next(iter(world.types)) if len(world.types) == 1 else "", "count": 1}
    if at := request.args.get("at"):
        rule["where"] = {"at": read_json(at)}
    return {"scene": request.args.get("scene") or next(iter(world.scenes), ""), "rules": [rule]}


def _page(edit: Edit) -> str:
    is_played = bool(parts.versions_played(current_backend(), edit.revision.name))
    return render_template("editor/edit.html", is_played=is_played, **_context(edit))


def _respond(revision: Revision, original: str | None) -> ResponseReturnValue:
    edit = Edit.posted(revision, original, request.form)
    action = request.form.get("do")
    if action == "forecast":
        return _forecast(edit)
    if action == "save" or (action == "review" and edit.is_valid):
        return _save(edit, dry_run=action == "review")
    return render_template("editor/update.html", **_context(edit)), 422 if edit.insist else 200


def _context(edit: Edit) -> dict[str, Any]:
    return {
        "game": edit.revision.name,
        "edit": edit,
        "state": msgspec.json.encode(edit.state).decode(),
        "odds": odds_of(edit),
        "areas": drawable(edit.sheet),
    }


def _save(edit: Edit, *, dry_run: bool) -> ResponseReturnValue:
    game, saved = edit.revision.name, edit.saved
    # Whoever has been shown a conflict may choose to save over the revision that they saw.
    base = request.form.get("over", edit.state.base, type=int)
    review = partial(
        render_template,
        "editor/review.html",
        edit=edit,
        subject=edit.name,
        over=base,
        forecasts=True,
    )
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
        return review(error=str(error)), 422, IN_DIALOG
    if dry_run:
        changes = diff(saved.document, edit.document) if saved else []
        return review(applied=applied, diff=changes), 200, IN_DIALOG
    flash(
        f"Saved {edit.name} as revision {applied.revision}." if applied.changes else "No changes."
    )
    return go_to(url_for(".edit", game=game, name=edit.name))


def _conflict(edit: Edit) -> str:
    backend, game = current_backend(), edit.revision.name
    edit = Edit.posted(games.current(backend, game)[1], opened_as := _opened_as(), request.form)
    name = edit.original or edit.name
    theirs = edit.revision.named.get(name)
    last = games.revisions(backend, game, name, limit=1)[0]
    began = games.revisions(backend, game, name, before=edit.state.base + 1, limit=1)
    changes = []
    if began and theirs:
        changes = diff(without_former_name(began[0].definition), editable(theirs))
    return render_template(
        "editor/conflict.html",
        name=opened_as or name,
        theirs=theirs,
        last=last,
        diff=changes,
        fresh=url_for(".edit", game=game, name=name),
    )


def _opened_as() -> str | None:
    return (request.view_args or {}).get("name")


def _forecast(edit: Edit) -> str:
    players = request.form.get("players", type=int)
    percent = request.form.get("taken", 5, type=int)
    chart = None if edit.problems else forecast(current_backend(), edit, players, percent)
    return render_template("editor/forecast.html", chart=chart)

"""A game's revisions as a whole, and rolling back to one."""

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.diffs import diff
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.operations import games
from spawnworker.operations.games.differences import Difference

PAGE_SIZE = 20


@blueprint.get("/games/<game>/revisions")
@needs("viewer")
def game_revisions(game: str) -> str:
    backend, before = current_backend(), request.args.get("before", type=int)
    found = games.game_revisions(backend, game, before=before, limit=PAGE_SIZE)
    latest = games.current(backend, game)[1].number
    return render_template("editor/game_revisions.html", game=game, rows=found, latest=latest)


@blueprint.get("/games/<game>/revisions/<int:number>")
@needs("viewer")
def game_revision(game: str, number: int) -> str:
    backend, page = current_backend(), requested_page()
    found = games.game_revision(backend, game, number)
    return render_template(
        "editor/game_revision.html",
        game=game,
        row=found,
        latest=games.current(backend, game)[1].number,
        parts=[(each, _lines(each)) for each in page.of(found.differences)],
        page=page,
    )


@blueprint.route("/games/<game>/revisions/<int:number>/rollback", methods=["GET", "POST"])
@needs("designer")
def rollback(game: str, number: int) -> ResponseReturnValue:
    backend, form, applied = current_backend(), Form(), None
    base = request.form.get("base", games.current(backend, game)[1].number, type=int)
    with form.checking():
        actor, confirmed = current_actor().name, form.accepted
        applied = games.rollback(backend, game, number, actor, if_match=base, dry_run=not confirmed)
        if confirmed:
            flash(f"Rolled back to revision {number}, as revision {applied.revision}.")
            return go_to(url_for(".game_revisions", game=game))
    return form.render("editor/rollback.html", number=number, base=base, applied=applied)


def _lines(part: Difference) -> list[tuple[str, str]]:
    sides = (part.before, part.after)
    if part.what != "spawner":
        return diff(*(None if side is None else {".".join(part.path): side} for side in sides))
    return diff(*sides)

"""A spawner's revisions, going back to one, and deleting it."""

from itertools import zip_longest

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor import game_history as game_history
from spawnworker_admin.console.editor.diffs import diff
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.operations import games

PAGE_SIZE = 10


@blueprint.get("/games/<game>/spawners/<name>/revisions")
@needs("viewer")
def revisions(game: str, name: str) -> str:
    backend, before = current_backend(), request.args.get("before", type=int)
    found = games.revisions(backend, game, name, before=before, limit=PAGE_SIZE + 1)
    rows = [
        (row, diff(older.definition if older and row.action != "added" else None, row.definition))
        for row, older in zip_longest(found[:PAGE_SIZE], found[1:])
    ]
    current = games.current(backend, game)[1]
    gone = None if name in current.named else current.gone.get(name)
    return render_template(
        "editor/revisions.html",
        game=game,
        name=name,
        saved=current.named.get(name),
        left_objects=gone and gone.deleted == "leave",
        rows=rows,
        more=len(found) > PAGE_SIZE,
    )


@blueprint.route("/games/<game>/spawners/<name>/revisions/<int:number>", methods=["GET", "POST"])
@needs("designer")
def restore(game: str, name: str, number: int) -> ResponseReturnValue:
    backend, form, applied = current_backend(), Form(), None
    saved = games.current(backend, game)[1].named.get(name)
    base = request.form.get("base", saved.changed_in if saved else 0, type=int)
    with form.checking():
        actor, confirmed = current_actor().name, form.accepted
        applied = games.restore(
            backend, game, name, number, actor, if_match=base, dry_run=not confirmed
        )
        if confirmed:
            flash(f"Restored {name} to revision {number}.")
            return go_to(url_for(".revisions", game=game, name=name))
    restored = applied and applied.spawner
    changes = diff(saved.document if saved else None, restored.definition) if restored else []
    return form.render(
        "editor/restore.html", number=number, base=base, applied=applied, diff=changes
    )


@blueprint.route("/games/<game>/spawners/<name>/delete", methods=["GET", "POST"])
@needs("designer")
def delete(game: str, name: str) -> ResponseReturnValue:
    backend, form, applied = current_backend(), Form(), None
    base = request.form.get("base", type=int) or games.get_spawner(backend, game, name).revision
    with form.checking():
        confirmed = form.accepted
        applied = games.delete_spawner(
            backend,
            game,
            name,
            current_actor().name,
            despawn=form.text("objects") == "despawn" or not confirmed,  # to count them
            if_match=base,
            dry_run=not confirmed,
        )
        if confirmed:
            flash(f"Deleted {name}. Any of its revisions can be restored.")
            return go_to(url_for(".revisions", game=game, name=name))
    return form.render("editor/delete.html", name=name, base=base, applied=applied)


@blueprint.route("/games/<game>/spawners/<name>/leftovers", methods=["GET", "POST"])
@needs("designer")
def despawn_leftovers(game: str, name: str) -> ResponseReturnValue:
    backend, form, applied = current_backend(), Form(), None
    # If it has come back meanwhile, this must not delete it again.
    gone = games.current(backend, game)[1].gone.get(name)
    with form.checking():
        confirmed = form.accepted
        applied = games.delete_spawner(
            backend,
            game,
            name,
            current_actor().name,
            despawn=True,
            if_match=gone.changed_in if gone else 0,
            dry_run=not confirmed,
        )
        if confirmed:
            flash(f"Despawned what {name} left behind.")
            return go_to(url_for(".revisions", game=game, name=name))
    return form.render("editor/despawn_left.html", name=name, applied=applied)

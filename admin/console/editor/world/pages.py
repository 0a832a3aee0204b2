"""The World page: it is checked as it is typed, reviewed, and then saved as one revision."""

from functools import partial
from typing import Any

import msgspec
from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import UNSET
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.diffs import diff
from spawnworker_admin.console.editor.outlook import drawable, odds_of_kit
from spawnworker_admin.console.editor.routes import IN_DIALOG, blueprint, opened_in_url
from spawnworker_admin.console.editor.world import showing
from spawnworker_admin.console.editor.world.edit import WorldEdit, WorldState
from spawnworker_admin.console.editor.world.sections import SECTIONS
from spawnworker_admin.console.editor.world.view import View
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.once import form_key
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition import Document, InvalidGame
from spawnworker.definition.patches import PartEdit, digest, in_words, outdated, value_at
from spawnworker.definition.revision import Revision
from spawnworker.definition.wording import listed
from spawnworker.errors import Conflict, Invalid
from spawnworker.operations import games
from spawnworker.operations.games import parts

MOST_SHOWN = 30
MOST_PLACES_SHOWN = 50


@blueprint.route("/games/<game>/world", methods=["GET", "POST"])
@needs("viewer", to_post="designer")
def world(game: str) -> ResponseReturnValue:
    revision, saved = _current(game)
    if request.method != "POST":
        state = WorldState(View.read(request.args), opened=opened_in_url())
        behind = sorted(parts.versions_played(current_backend(), game) - {revision.version})
        context = _context(WorldEdit(revision, saved, state))
        return render_template("editor/world.html", behind=behind, **context)
    edit, action = WorldEdit.posted(revision, saved, request.form), request.form.get("do")
    if action == "save" or (action == "review" and edit.is_valid):
        return _save(edit, dry_run=action == "review")
    return render_template(
        "editor/world_update.html", **_context(edit)
    ), 422 if edit.insist else 200


@blueprint.route("/games/<game>/world/upgrade", methods=["GET", "POST"])
@needs("designer")
def upgrade_all(game: str) -> ResponseReturnValue:
    form, applied = Form(), None
    with form.checking():
        actor, confirmed = current_actor().name, form.accepted
        applied = parts.edit_parts(
            current_backend(), game, [], actor, upgrade=True, dry_run=not confirmed
        )
        if confirmed:
            flash(f"Running instances play version {applied.version}.")
            return go_to(url_for(".world", game=game))
    return form.render("editor/upgrade_all.html", applied=applied)


def _current(game: str) -> tuple[Revision, Document]:
    game_id, revision = games.current(current_backend(), game)
    return revision, parts.saved_document(current_backend(), game_id, revision)


def _context(edit: WorldEdit) -> dict[str, Any]:
    rows, total = showing.listing(edit)
    is_kit = edit.view.section == "kits" and edit.view.name and not edit.problems
    return {
        "game": edit.revision.name,
        "edit": edit,
        "state": msgspec.json.encode(edit.state).decode(),
        "areas": drawable(edit.sheet) if edit.sheet else {},
        "overlay": showing.overlay(edit) if edit.scene else None,
        "plan": showing.room_plan(edit),
        "odds": odds_of_kit(edit.game, edit.view.name) if is_kit else None,
        "rows": rows,
        "total": total,
        "page_size": showing.PAGE_SIZE,
        "View": View,
        "SECTIONS": SECTIONS,
    }


def _save(edit: WorldEdit, *, dry_run: bool) -> ResponseReturnValue:
    backend, game = current_backend(), edit.revision.name
    # Whoever has been shown a conflict may choose to save over the parts as they saw them.
    over, edits = request.form.get("over", ""), edit.state.parts
    if over == _stamp(stale := outdated(edits, edit.saved), edit.saved):
        edits = [_rebased(each, edit.saved) if each in stale else each for each in edits]
    upgrade = "upgrade" in request.form
    review = partial(render_template, "editor/review.html", subject="the world", over=over)
    try:
        if not edit.is_valid:
            raise Invalid(edit.name_error or str(InvalidGame(edit.problems)))
        applied = parts.edit_parts(
            backend,
            game,
            edits,
            current_actor().name,
            upgrade=upgrade,
            dry_run=dry_run,
            key=None if dry_run else form_key(),
        )
    except games.Changed:
        return _conflict(game, edit.state.parts), 409, IN_DIALOG
    except (Invalid, Conflict) as error:
        return review(error=str(error)), 422, IN_DIALOG
    if dry_run:
        played = parts.versions_played(backend, game)
        may_upgrade = any(version < applied.version for version in played)
        changes = _diff(edits, edit.saved)
        html = review(applied=applied, diff=changes, may_upgrade=may_upgrade, upgrade=upgrade)
        return html, 200, IN_DIALOG
    version = f", with world version {applied.version}" * (applied.version > edit.revision.version)
    flash(f"Saved as revision {applied.revision}{version}." if applied.changes else "No changes.")
    return go_to(f"{url_for('.world', game=game)}?{edit.view.query()}")


def _stamp(stale: list[PartEdit], saved: Document) -> str:
    return digest([digest(value_at(saved, each.keys)) for each in stale])


def _rebased(edit: PartEdit, saved: Document) -> PartEdit:
    return msgspec.structs.replace(edit, was=digest(value_at(saved, edit.keys)))


def _conflict(game: str, edits: list[PartEdit]) -> str:
    _, saved = _current(game)
    stale = outdated(edits, saved)
    return render_template(
        "editor/world_conflict.html",
        parts=listed([in_words(each.keys) for each in stale[:5]] or ["the world"], "and"),
        diff=_diff(stale, saved),
        over=_stamp(stale, saved),
        game=game,
    )


def _diff(edits: list[PartEdit], saved: Document) -> list[tuple[str, str]]:
    def shown(value: Any) -> Any:
        places = value_at(value, ("places",))
        if isinstance(places, dict) and len(places) > MOST_PLACES_SHOWN:
            return value | {"places": f"{len(places):,} places"}
        return value

    sides = [
        [(in_words(each.keys), value_at(saved, each.keys)) for each in edits[:MOST_SHOWN]],
        [(in_words(each.keys), each.now) for each in edits[:MOST_SHOWN]],
    ]
    return diff(
        *({name: shown(value) for name, value in side if value is not UNSET} for side in sides)
    )

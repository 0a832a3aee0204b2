"""The list of a game's spawners."""

from flask import render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.sentences.spawner import schedule_in_words
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.context import current_backend

from spawnworker.definition.needs import Survey
from spawnworker.definition.revision import Revision, Saved
from spawnworker.operations import games


@blueprint.get("/games/<game>/spawners")
@needs("viewer")
def spawners(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    found, page = _matching(revision), requested_page()
    survey, types = Survey(revision.kits), revision.game.world.types
    rows = [
        (
            saved,
            sorted(types[key].name or key for key in survey.of_spawner(saved.spawner).types),
            schedule_in_words(saved.document),
        )
        for saved in page.of(found)
    ]
    return render_template(
        "editor/spawners.html", game=game, revision=revision, rows=rows, page=page, total=len(found)
    )


def _matching(revision: Revision) -> list[Saved]:
    scene, words = request.args.get("scene"), request.args.get("q", "").strip().casefold()
    found = [revision.named[name] for name in sorted(revision.named)]
    if scene:
        found = [saved for saved in found if saved.spawner.scene == scene]
    if not words:
        return found
    survey = Survey(revision.kits)
    types = {
        key
        for key, each in revision.game.world.types.items()
        if words in f"{key}\n{each.name or ''}".casefold()
    }
    return [
        saved
        for saved in found
        if words in f"{saved.name}\n{saved.spawner.notes or ''}".casefold()
        or (types and not types.isdisjoint(survey.of_spawner(saved.spawner).types))
    ]

"""The list of a game's spawners."""

from weakref import WeakKeyDictionary

from flask import render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.sentences.names import type_name
from spawnworker_admin.console.editor.sentences.spawner import schedule_in_words
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.context import current_backend

from spawnworker.definition.needs import Survey
from spawnworker.definition.revision import Revision, Saved
from spawnworker.operations import games

# What the search looks through, by spawner id.
_searched: WeakKeyDictionary[Revision, dict[int, str]] = WeakKeyDictionary()


@blueprint.get("/games/<game>/spawners")
@needs("viewer")
def spawners(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    found, page = _matching(revision), requested_page()
    survey = Survey(revision.kits)
    rows = [
        (
            saved,
            sorted(_types_of(saved, survey, revision).values()),
            schedule_in_words(saved.document),
        )
        for saved in page.of(found)
    ]
    return render_template(
        "editor/spawners.html", game=game, revision=revision, rows=rows, page=page, total=len(found)
    )


def _in_state(revision: Revision, state: str | None) -> list[Saved]:
    if state == "deleted":
        gone = {saved.name: saved for saved in revision.spawners.values() if saved.deleted}
        return [gone[name] for name in sorted(gone.keys() - revision.named.keys())]
    if state == "disabled":
        return [saved for saved in revision.by_name if not saved.spawner.enabled]
    if state == "trial":
        return [saved for saved in revision.by_name if saved.spawner.only_instances is not None]
    return revision.by_name


def _matching(revision: Revision) -> list[Saved]:
    scene, words = request.args.get("scene"), request.args.get("q", "").strip().casefold()
    found = _in_state(revision, request.args.get("state"))
    if scene:
        found = [saved for saved in found if saved.spawner.scene == scene]
    if words:
        texts = _searched.get(revision) or _searched.setdefault(revision, _texts_of(revision))
        found = [saved for saved in found if words in texts[saved.id]]
    return found


def _texts_of(revision: Revision) -> dict[int, str]:
    survey, texts = Survey(revision.kits), {}
    for saved in revision.spawners.values():
        types = _types_of(saved, survey, revision)
        words = [saved.name, saved.spawner.notes or "", *types, *types.values()]
        texts[saved.id] = "\n".join(words).casefold()
    return texts


def _types_of(saved: Saved, survey: Survey, revision: Revision) -> dict[str, str]:
    """With the names that people see."""
    world = revision.game.world
    return {key: type_name(world, key) for key in survey.of_spawner(saved.spawner).types}

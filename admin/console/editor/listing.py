"""The list of a game's spawners."""

from flask import render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.sentences.names import type_name
from spawnworker_admin.console.editor.sentences.schedules import schedule_in_words
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.context import current_backend

from spawnworker.definition.needs import Survey
from spawnworker.definition.revision import Revision, Saved
from spawnworker.operations import games
from spawnworker.operations.games.directory import Directory, directory_of


@blueprint.get("/games/<game>/spawners")
@needs("viewer")
def spawners(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    found, page = _matching(revision), requested_page()
    survey, world = Survey(revision.kits), revision.game.world
    rows = [
        (
            saved,
            sorted(type_name(world, key) for key in survey.of_spawner(saved.spawner).types),
            schedule_in_words(saved.document),
        )
        for saved in page.of(found)
    ]
    return render_template(
        "editor/spawners.html", game=game, revision=revision, rows=rows, page=page, total=len(found)
    )


def _in_state(revision: Revision, state: str) -> list[Saved]:
    if state == "deleted":
        gone = {saved.name: saved for saved in revision.spawners.values() if saved.deleted}
        return [gone[name] for name in sorted(gone.keys() - revision.named.keys())]
    if state == "disabled":
        return [saved for saved in revision.by_name if not saved.spawner.enabled]
    if state == "trial":
        return [saved for saved in revision.by_name if saved.spawner.only_instances is not None]
    return revision.by_name


def _matching(revision: Revision) -> list[Saved]:
    search, scene, state = (request.args.get(key, "").strip() for key in ("q", "scene", "state"))
    spawners = _in_state(revision, state)
    if not (search or scene):
        return spawners
    directory = Directory(revision, spawners) if state == "deleted" else directory_of(revision)
    names = set(directory.find(search, scene))
    return [saved for saved in spawners if saved.name in names]

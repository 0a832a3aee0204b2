"""One spawner: all about it in one instance, and how it is doing in all of them."""

from flask import Blueprint, render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.reasons import URGENCY
from spawnworker_admin.console.templating import milliseconds
from spawnworker_admin.context import current_backend

from spawnworker.engine.answers import SpawnerDetail
from spawnworker.engine.contents import contents
from spawnworker.engine.odds import odds
from spawnworker.operations import fleet, status

blueprint = Blueprint("spawner", __name__)

ACROSS_PAGE = 50


@blueprint.get(f"{INSTANCE}/spawners/<name>")
@needs("viewer")
def detail(game: str, instance: str, name: str) -> str:
    backend = current_backend()
    spawner = status.spawner(backend, game, instance, name)
    running = fleet.running(backend, game, instance)
    definition = running.revision.game
    return render_instance(
        "spawner.html",
        running,
        spawner=spawner,
        definition=definition.spawners[spawner.name],
        contents=contents(definition, spawner.name),
        odds=odds(definition, spawner.name),
        population=population(spawner),
        page=requested_page(8),
    )


@blueprint.get("/games/<game>/across/<name>")
@needs("viewer")
def across(game: str, name: str) -> str:
    after = request.args.get("after", "")
    found = status.across_instances(
        current_backend(), game, name, after=after if after.isprintable() else "", limit=ACROSS_PAGE
    )
    groups = sorted(found.groups, key=lambda group: URGENCY[group.code])
    return render_template("across.html", game=game, name=name, found=found, groups=groups)


def population(spawner: SpawnerDetail) -> list[tuple[int, int]]:
    """The live count just before and just after each recent run, oldest first."""
    return [
        (milliseconds(run.time), max(live, 0))
        for run in reversed(spawner.recent_runs)
        for live in (run.live - run.placed, run.live)
    ]

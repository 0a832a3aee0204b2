"""One spawner: all about it in one instance, and how it is doing in all of them."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request
from msgspec.structs import replace
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.fixes import facts_in_the_way
from spawnworker_admin.console.pages.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.reasons import REASONS
from spawnworker_admin.console.replies import from_htmx
from spawnworker_admin.context import current_backend

from spawnworker.engine.model.views import Code, SeatCount
from spawnworker.engine.queries.contents import Item, contents
from spawnworker.engine.queries.odds import odds
from spawnworker.operations import games
from spawnworker.operations.running import census, status
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("spawner", __name__)

MOST_AT_ONCE = 200
_SEAT_COUNTS = ("keep", "live", "timed", "owed", "empty")


@blueprint.get(f"{INSTANCE}/spawners/<name>")
@needs("viewer")
def detail(game: str, instance: str, name: str) -> str:
    backend = current_backend()
    spawner = status.spawner(backend, game, instance, name, request.args.get("copy") or None)
    running = fleet.running(backend, game, instance)
    definition, saved = running.revision.game, games.lookup(running.revision, spawner.name)
    return render_instance(
        "spawner.html",
        running,
        spawner=spawner,
        document=saved.document,
        scenes=[spawner.scene] if spawner.copy else saved.spawner.scenes_in(running.world),
        fixes=dict.fromkeys(facts_in_the_way(saved.spawner.only_while, spawner.conditions)),
        seats=seats_by_type(spawner.seats),
        items=items_by_type(contents(definition, spawner.name).items),
        odds=odds(definition, spawner.name),
        page=requested_page(8),
    )


@blueprint.get("/games/<game>/across/<name>")
@needs("viewer")
def across(game: str, name: str) -> str:
    backend = current_backend()
    # Counting a large fleet takes seconds, so its page comes first, and then asks.
    found = census.of_spawner(backend, game, name, most=None if from_htmx() else MOST_AT_ONCE)
    groups = found.groups if found else {}

    def oddness(code: Code) -> tuple[bool, int, int]:
        return REASONS[code].tone != "bad", len(groups[code]), list(REASONS).index(code)

    return render_template(
        "across.html",
        game=game,
        name=name,
        found=found,
        groups={code: groups[code] for code in sorted(groups, key=oddness)},
        page=requested_page(25 if request.args.get("reason") else 10),
    )


def seats_by_type(rules: Sequence[SeatCount]) -> list[SeatCount]:
    """Rules of the same types as one, and those that are short of objects first."""
    merged: dict[tuple[str, ...], SeatCount] = {}
    for rule in rules:
        others = merged.get(types := tuple(rule.types))
        sums = {key: getattr(rule, key) + getattr(others, key, 0) for key in _SEAT_COUNTS}
        merged[types] = replace(rule, **sums)
    return sorted(merged.values(), key=lambda seats: seats.live == seats.keep)


def items_by_type(items: Sequence[Item]) -> list[Item]:
    """Those that would be shown alike, as one."""
    merged: dict[object, Item] = {}
    for index, item in enumerate(items):
        key = index if item.contents else (item.type, item.conditional)
        least, most = merged[key].count if key in merged else (0, 0)
        merged[key] = replace(item, count=(least + item.count[0], most + item.count[1]))
    return list(merged.values())

"""One spawner: all about it in one instance, and how it is doing in all of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flask import Blueprint, render_template, request
from msgspec.structs import replace
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.pages.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.reasons import REASONS
from spawnworker_admin.console.templating import milliseconds, plain
from spawnworker_admin.context import current_backend

from spawnworker.definition.model import All, AnyOf, Condition, Fact, Not
from spawnworker.engine.model.views import ConditionCheck, SeatCount, SpawnerDetail
from spawnworker.engine.queries.contents import Item, contents
from spawnworker.engine.queries.odds import odds
from spawnworker.operations import games
from spawnworker.operations.running import status
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("spawner", __name__)

ACROSS_PAGE = 25
_SEAT_COUNTS = ("keep", "live", "timed", "owed", "empty")


class Fix(NamedTuple):
    """A fact to set, with the value that would let the spawner run if one is plain to see."""

    fact: str
    in_scene: bool
    value: str


@blueprint.get(f"{INSTANCE}/spawners/<name>")
@needs("viewer")
def detail(game: str, instance: str, name: str) -> str:
    backend = current_backend()
    spawner = status.spawner(backend, game, instance, name)
    running = fleet.running(backend, game, instance)
    definition, saved = running.revision.game, games.lookup(running.revision, spawner.name)
    return render_instance(
        "spawner.html",
        running,
        spawner=spawner,
        document=saved.document,
        fixes=dict.fromkeys(facts_in_the_way(saved.spawner.only_while, spawner.conditions)),
        seats=seats_by_type(spawner.seats),
        items=items_by_type(contents(definition, spawner.name).items),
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
    groups = sorted(found.groups, key=lambda group: list(REASONS).index(group.code))
    return render_template("across.html", game=game, name=name, found=found, groups=groups)


def facts_in_the_way(
    conditions: Sequence[Condition], checks: Sequence[ConditionCheck], wanted: bool = True
) -> Iterator[Fix]:
    for condition, check in zip(conditions, checks, strict=False):
        if check.holds is wanted:
            continue
        match condition:
            case All(parts) | AnyOf(parts):
                yield from facts_in_the_way(parts, check.parts, wanted)
            case Not(part):
                yield from facts_in_the_way([part], check.parts, not wanted)
            case Fact(name, in_scene, ()):
                yield Fix(name, in_scene, plain(wanted))
            case Fact(name, in_scene, tests):
                passing = (plain(value) for op, value in tests if op not in ("above", "below"))
                yield Fix(name, in_scene, next(passing, "") if wanted else "")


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


def population(spawner: SpawnerDetail) -> list[tuple[int, int]]:
    """The live count just before and just after each recent run, oldest first."""
    return [
        (milliseconds(run.time), max(live, 0))
        for run in reversed(spawner.recent_runs)
        for live in (run.live - run.placed, run.live)
    ]

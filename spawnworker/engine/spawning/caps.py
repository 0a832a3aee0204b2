"""How much room the game's caps leave."""

from collections.abc import Container, Iterator, Mapping
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from spawnworker.definition.calendar import end_of_day
from spawnworker.engine.context import StepContext
from spawnworker.engine.rules.dependencies import CompiledCap
from spawnworker.engine.spawning import census, tallies
from spawnworker.engine.spawning.hindrance import Awaited, Hindrance

DAYS_KEPT = 3

Scope = Literal["in_scene", "in_instance", "per_day", "total"]
_AWAITED: dict[Scope, Awaited] = {"in_scene": "room in scene", "in_instance": "room in instance"}


class Reading(NamedTuple):
    """One of a cap's numbers, and the count that it is measured against."""

    cap: CompiledCap
    scope: Scope
    found: int
    most: int
    resets_at: int | None = None


def readings(
    context: StepContext, cap: CompiledCap, scene: str, scopes: Container[str]
) -> Iterator[Reading]:
    """Shared counts are locked only when their reading is taken."""
    written, quota = cap.written, cap.written.in_game

    def summed(*counts: Mapping[str, int]) -> int:
        return sum(n for each in counts for type, n in each.items() if type in cap.types)

    if written.in_scene is not None and "in_scene" in scopes:
        census.complete(context)
        page = context.pages.scene(scene)
        yield Reading(cap, "in_scene", summed(page.counts, page.contents), written.in_scene)
    if written.in_instance is not None and "in_instance" in scopes:
        found = summed(tallies.of_instance(context).everything)
        yield Reading(cap, "in_instance", found, written.in_instance)
    if quota is not None and quota.total is not None and "total" in scopes:
        yield Reading(cap, "total", summed(context.shared.of_game().total), quota.total)
    if quota is not None and quota.per_day is not None and "per_day" in scopes:
        ends = _end_of_day(context)
        found = summed(context.shared.of_game().by_day.get(ends, {}))
        yield Reading(cap, "per_day", found, quota.per_day, ends)


def room(context: StepContext, scene: str, type: str, wanted: int, scopes: Container[str]) -> int:
    for cap in context.dependencies.caps.get(type, ()):
        for reading in readings(context, cap, scene, scopes) if wanted else ():
            wanted = max(0, min(wanted, reading.most - reading.found))
    return wanted


def in_the_way(
    context: StepContext,
    scene: str,
    wanted: Mapping[str, int],
    scopes: Container[str],
    foreseen: Mapping[str, int],
) -> Iterator[Hindrance]:
    """The caps that objects of these types and numbers would pass together."""
    caps = context.dependencies.caps
    for cap in {cap.name: cap for type in wanted for cap in caps.get(type, ())}.values():
        more = sum(number for type, number in wanted.items() if type in cap.types)
        shift = sum(number for type, number in foreseen.items() if type in cap.types)
        for reading in readings(context, cap, scene, scopes):
            # What leaves gives nothing back to a quota.
            coming = more + (shift if reading.scope in _AWAITED else max(0, shift))
            if reading.found + coming > reading.most:
                text = _describe(context, scene, reading)
                yield Hindrance("limit", text, reading.resets_at, _AWAITED.get(reading.scope))


def charge(context: StepContext, type: str, number: int) -> None:
    """Count objects that a spawner has newly placed or given."""
    if type in context.dependencies.counted_in_game:
        counts = context.shared.of_game()
        for totals in (counts.total, counts.by_day.setdefault(_end_of_day(context), {})):
            totals[type] = totals.get(type, 0) + number
        for day in sorted(counts.by_day)[:-DAYS_KEPT]:
            del counts.by_day[day]


def _end_of_day(context: StepContext) -> int:
    """By the game's own time zone, whichever an instance was started with."""
    return end_of_day(ZoneInfo(context.rulebook.revision.time_zone), context.clock.time)


def _describe(context: StepContext, scene: str, reading: Reading) -> str:
    found = f"{reading.found:,}"
    fact, key = {
        "in_scene": (f"{context.world.scene_title(scene)} holds {found}", "in_scene"),
        "in_instance": (f"The instance holds {found}", "in_instance"),
        "per_day": (f"All instances have spawned {found} today", "in_game, per_day"),
        "total": (f"All instances have spawned {found} in all", "in_game, total"),
    }[reading.scope]
    return f"{fact} under the cap {reading.cap.name}, which allows {reading.most:,} ({key})."

"""How much room a spawner's limits leave."""

from collections import Counter
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from spawnworker.definition.calendar import end_of_day, end_of_hour
from spawnworker.definition.limits import CEILING
from spawnworker.definition.wording import counted
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import SpawnerState
from spawnworker.engine.spawning import capacity, tallies
from spawnworker.engine.spawning.hindrance import Hindrance, weightiest


class Foreseen(NamedTuple):
    """The spawner's objects that will have come or gone by type, and how many cost quota."""

    change: Counter[str]
    spawned: int

    def shift(self, limit: str, type: str) -> int:
        if limit in QUOTAS:
            return self.spawned
        return self.change[type] if limit in BY_TYPE else self.change.total()


MEASURES: dict[str, Callable[[StepContext, LiveSpawner, str], int]] = {
    "in_scene": lambda context, spawner, type: context.pages.scene(
        spawner.blueprint.scene
    ).counts.get(type, 0),
    "in_instance": lambda context, _, type: tallies.of_instance(context).top_level.get(type, 0),
    "per_hour": lambda context, spawner, _: (
        spawner.state.this_hour * (context.clock.time < spawner.state.hour_ends)
    ),
    "per_day": lambda context, spawner, _: (
        spawner.state.today * (context.clock.time < spawner.state.day_ends)
    ),
    "total": lambda context, spawner, _: spawner.state.total,
    "per_player": lambda context, spawner, _: spawner.state.live,
    "ceiling": lambda context, spawner, _: spawner.state.live,
}
BY_TYPE = ("in_scene", "in_instance")
# Objects that are handed to a player are not kept, so only these count them.
QUOTAS = ("per_hour", "per_day", "total")
# Objects that come back were counted before, so only these hold them back.
STANDING = (*BY_TYPE, "per_player", "ceiling")
EVERY = (*STANDING, *QUOTAS)


def in_force(context: StepContext, spawner: LiveSpawner) -> list[tuple[str, int]]:
    """Its limits by name. For a player's own copy, `per_player` counts that player alone."""
    written = spawner.blueprint.limits
    if spawner.definition.limits.per_player is None or spawner.player is not None:
        return written
    players = context.pages.scene(spawner.blueprint.scene).player_count
    return [(name, most * players if name == "per_player" else most) for name, most in written]


def room(
    context: StepContext, spawner: LiveSpawner, type: str, wanted: int, kinds: Container[str]
) -> int:
    """How many of the wanted objects fit under every limit."""
    for name, most in in_force(context, spawner):
        if name in kinds:
            left = most - MEASURES[name](context, spawner, type)
            if left < wanted:
                wanted = max(left, 0)
    return min(wanted, capacity.room(context, spawner.shard)) if "ceiling" in kinds else wanted


def in_the_way(
    context: StepContext,
    spawner: LiveSpawner,
    wanted: Mapping[str, int],
    kinds: Container[str],
    foreseen: Foreseen | None = None,
) -> Hindrance | None:
    """The limit that objects of these types and numbers would pass together."""
    together = sum(wanted.values())
    passed = [
        _describe(context, spawner, name, most, type, found)
        for name, most in in_force(context, spawner)
        if name in kinds
        for type, number in (wanted.items() if name in BY_TYPE else [("", together)])
        if (found := MEASURES[name](context, spawner, type))
        + (foreseen.shift(name, type) if foreseen else 0)
        + number
        > most
    ]
    if "ceiling" in kinds and together > capacity.room(context, spawner.shard):
        passed.append(Hindrance("ceiling", capacity.full(), context.clock.time + capacity.RETRY))
    return weightiest(passed)


def resets_at(context: StepContext, name: str) -> int | None:
    end = {"per_hour": end_of_hour, "per_day": end_of_day}.get(name)
    return end(context.clock.zone, context.clock.time) if end else None


def charge(context: StepContext, state: SpawnerState, number: int) -> None:
    """Count new top-level objects toward a spawner's quotas."""
    if context.clock.time >= state.hour_ends:
        state.this_hour, state.hour_ends = 0, end_of_hour(context.clock.zone, context.clock.time)
    if context.clock.time >= state.day_ends:
        state.today, state.day_ends = 0, end_of_day(context.clock.zone, context.clock.time)
    state.this_hour += number
    state.today += number
    state.total += number


def refund(context: StepContext, state: SpawnerState, spawned_at: int) -> None:
    state.total -= 1
    if end_of_hour(context.clock.zone, spawned_at) == state.hour_ends:
        state.this_hour -= 1
    if end_of_day(context.clock.zone, spawned_at) == state.day_ends:
        state.today -= 1


def _describe(
    context: StepContext, spawner: LiveSpawner, name: str, most: int, type: str, found: int
) -> Hindrance:
    objects = counted(found, "object")
    if name == "ceiling":
        text = f"It has {objects} live, and no spawner may have more than {CEILING}."
        return Hindrance("ceiling", text)
    held = f"holds {found:,} × {context.world.type_title(type)}"
    fact = {
        "in_scene": f"{context.world.scene_title(spawner.blueprint.scene)} {held}",
        "in_instance": f"The instance {held}",
        "per_hour": f"It has spawned {objects} this hour",
        "per_day": f"It has spawned {objects} today",
        "per_player": f"It has {objects} live",
        "total": f"It has spawned {objects} in all",
    }[name]
    return Hindrance(
        "limit",
        f"{fact} and the limit is {most:,} ({name}).",
        resets_at(context, name),
        "room in instance" if name == "in_instance" else None,
    )

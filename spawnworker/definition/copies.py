"""The copies that a spawner has in a world, as far as a game file can tell."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spawnworker.definition.model import (
    All,
    AtPlace,
    Condition,
    PlayerWithin,
    Spawner,
    Tagged,
    World,
)


def gates(conditions: Iterable[Condition]) -> Iterator[PlayerWithin]:
    """The `player_within` conditions that must hold, whatever the others do."""
    for condition in conditions:
        if isinstance(condition, PlayerWithin):
            yield condition
        elif isinstance(condition, All):
            yield from gates(condition.conditions)


def needs_players(spawner: Spawner) -> bool:
    """Whether it places nothing until a player is near."""
    by_key = spawner.for_each == "player" or spawner.despawn_beyond is not None
    return by_key or any(gates(spawner.only_while))


def number_of_copies(spawner: Spawner, world: World) -> int:
    """A player's copies count as one for each scene."""
    scenes = spawner.scenes_in(world)
    if not isinstance(selector := spawner.for_each, Tagged):
        return len(scenes)
    places = (place for scene in scenes for place in world.scenes[scene].places.values())
    return sum(selector.matches(place.tags) for place in places)


def first_copy(spawner: Spawner, world: World) -> Spawner | None:
    """As a spawner without copies, which may be the spawner itself."""
    if not spawner.has_copies:
        return spawner
    for scene in spawner.scenes_in(world):
        plain = replace(spawner, scenes=(scene,), for_each=None)
        if not isinstance(selector := spawner.for_each, Tagged):
            return plain
        for name, place in world.scenes[scene].places.items():
            if selector.matches(place.tags):
                return replace(plain, where=spawner.where or AtPlace(name))
    return None

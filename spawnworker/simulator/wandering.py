"""Where a game needs players with positions, and how made-up ones move there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spawnworker.definition.model import (
    Area,
    Condition,
    Game,
    NearPlayers,
    Place,
    PlayerWithin,
    Scene,
    Spawner,
)
from spawnworker.definition.revision import reach

WALKING_SPEED = 1.4  # metres a second
# A flat world has no known unit, so walkers take this long for the least distance that it names.
_SECONDS_TO_COME_NEAR = 30
_USUAL_DISTANCE = 120


def uses_positions(spawner: Spawner, game: Game) -> bool:
    return spawner.for_each == "player" or any(True for _ in _distances(spawner, game))


def scenes_with_positions(game: Game) -> list[str]:
    users = (spawner for spawner in game.spawners.values() if uses_positions(spawner, game))
    return sorted({scene for spawner in users for scene in spawner.scenes_in(game.world)})


def usual_speed(game: Game, scene: str) -> float:
    if game.world.coordinates == "geo":
        return WALKING_SPEED
    named = (far for spawner in _in(game, scene) for far in _distances(spawner, game) if far)
    return min(named, default=_USUAL_DISTANCE) / _SECONDS_TO_COME_NEAR


def ground_of(game: Game, name: str) -> Scene | None:
    """The scene to walk in. One with no areas of its own gets those of its spawners, if any."""
    scene = game.world.scenes[name]
    if scene.area or any(place.area for place in scene.places.values()):
        return scene
    spawners = _in(game, name)
    wheres = [spawner.where for spawner in spawners]
    wheres += [rule.where for spawner in spawners for rule in reach(spawner.rules, game.kits)]
    areas: list[Area] = [area for where in wheres if where for _, area in where.areas()]
    places = {str(number): Place(area) for number, area in enumerate(areas)}
    return replace(scene, places=places) if places else None


def _in(game: Game, scene: str) -> list[Spawner]:
    return [spawner for _, spawner in sorted(game.spawners.items()) if spawner.is_in(scene)]


def _distances(spawner: Spawner, game: Game) -> Iterator[float]:
    """How near a player must be for it to act. Keeping away from them is no such distance: 0."""
    rules = list(reach(spawner.rules, game.kits))
    yield from _within([*spawner.only_while, *(each for rule in rules for each in rule.only_if)])
    for where in (spawner.where, *(rule.where for rule in rules)):
        if isinstance(where, NearPlayers):
            yield where.ring.high
    if spawner.despawn_beyond is not None:
        yield spawner.despawn_beyond
    if spawner.away_from_players:
        yield 0


def _within(conditions: Iterable[Condition]) -> Iterator[float]:
    for condition in conditions:
        if isinstance(condition, PlayerWithin):
            yield condition.within
        yield from _within(part for _, part in condition.parts())

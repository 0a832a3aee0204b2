"""Positions round players, for `near_players` and `despawn_beyond`."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from heapq import nsmallest

from spawnworker.definition.geometry import At, Surface, distance, read_point, surface
from spawnworker.definition.model import Area, Span
from spawnworker.definition.values import read_radius
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Ground, Option, Position
from spawnworker.engine.rules.rolls import Roll

PLAYERS_TRIED = 20
TRIES_FOR_A_PLAYER = 12

_OPEN_GROUND = Option(None)


class RoundPlayers:
    """Players with the fewest of the spawner's objects nearby are served first."""

    def __init__(self, context: StepContext, scene: str, spawner: LiveSpawner | None) -> None:
        self._context = context
        self._scene = scene
        self._spawner = spawner
        # By how near counts as nearby.
        self._served: dict[float, Counter[str]] = {}

    @cached_property
    def players(self) -> dict[str, At]:
        """Those to serve: a player's own copy serves only that player."""
        players, own = self._context.players, self._spawner and self._spawner.player
        if not own:
            return players.in_scene(self._scene)
        return {id: each.at for id, each in players.get([own]).items() if each.scene == self._scene}

    def in_rings(self, node: CompiledRule, ring: Span, roll: Roll) -> Iterator[Position]:
        """In the scene's area, and no nearer to any player than the ring's inner edge."""
        terrain, players = node.stage.terrain, self._context.players
        for at in self._neediest(ring.high, roll):
            round_player = _ring(at, ring, terrain.scene.area)
            for _ in range(TRIES_FOR_A_PLAYER):
                self._context.deadline.check()
                drawn, band = round_player.draw(roll)
                too_near = ring.low and players.any_near(self._scene, drawn, ring.low * (1 - 1e-9))
                if not too_near and terrain.holds(drawn):
                    yield _OPEN_GROUND, drawn, band

    def on_ground(self, ground: Ground, limit: float, roll: Roll) -> Iterator[Position]:
        """For a ground so large that a draw from all of it seldom lands near a player."""
        for at in self._neediest(limit, roll):
            if not (options := ground.near(at, limit)):
                continue
            near = ground.narrowed(options)
            for _ in range(TRIES_FOR_A_PLAYER):
                self._context.deadline.check()
                option, _, _ = position = near.draw(roll)
                yield position
                drawn, band = _ring(at, read_radius(limit), option.area).draw(roll)
                if option.surface is not None and option.surface.contains(_level(drawn)):
                    yield option, drawn, band

    def has_one_within(self, at: At, limit: float) -> bool:
        """Its own player is asked first, since that takes no search."""
        own = self.players.values() if self._spawner and self._spawner.player else ()
        near = any(distance(each, at) <= limit for each in own)
        return near or self._context.players.any_near(self._scene, at, limit)

    def add(self, at: At | None) -> None:
        for reach, served in self._served.items():
            self._count(served, at, reach)

    def _neediest(self, reach: float, roll: Roll) -> list[At]:
        if reach not in self._served:
            served = self._served[reach] = Counter()
            for thing in self._context.owned(self._spawner) if self._spawner else ():
                if thing.scene == self._scene and len(self.players) > 1:
                    self._count(served, thing.at, reach)
        served, players = self._served[reach], self.players
        if not players:
            return []
        # Among equals, it starts at a random one.
        ids, first = list(players), int(roll() * len(players))
        return [
            players[id]
            for id in nsmallest(PLAYERS_TRIED, ids[first:] + ids[:first], key=served.__getitem__)
        ]

    def _count(self, served: Counter[str], at: At | None, reach: float) -> None:
        if at is not None and len(self.players) > 1:
            served.update(id for id, _ in self._context.players.near(self._scene, at, reach))


def _ring(at: At, radius: Span, within: Area | None) -> Surface:
    """It has the heights of the area that it is to lie in, if that has any, else the player's."""
    heights = within.z if within else None
    return surface(Area(at=read_point(_level(at) if heights else at), radius=radius, z=heights))


def _level(at: At) -> At:
    return at if isinstance(at, dict) else at[:2]

"""How near players must come to matter to a spawner, and what that is measured from."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from spawnworker.definition.copies import gates
from spawnworker.definition.geometry.nearby import AreaIndex
from spawnworker.definition.model import (
    Area,
    AtOrigin,
    Condition,
    Kits,
    PlayerWithin,
    Spawner,
    Tagged,
)
from spawnworker.definition.revision import reach
from spawnworker.engine.rules.placement import Terrain


class Range:
    """A distance is a pair: where a player counts as having come, and where as having gone."""

    def __init__(self, spawner: Spawner, kits: Kits, terrain: Terrain) -> None:
        self._spawner, self._terrain = spawner, terrain
        self._rules = list(reach(spawner.rules, kits))
        # It sleeps unless a player is within each of these.
        self.gates = {each.distances for each in gates(spawner.only_while)}
        self.has_gate_conditions = bool(self.gates)
        if (limit := spawner.despawn_beyond) is not None and self._has_one_area():
            self.gates.add((limit, limit))
        conditions = [*spawner.only_while, *(c for rule in self._rules for c in rule.only_if)]
        self.distances = sorted(self.gates.union(_distances(conditions)))
        self.reach = max((leave for _, leave in self.distances), default=0)
        self.follows_players = bool(self.distances) or spawner.for_each == "player"

    @cached_property
    def areas(self) -> list[Area]:
        """Where its rules place objects. With none, that may be anywhere in the scene."""
        wheres = {rule.where for rule in self._rules if rule.where}
        if not all(rule.where for rule in self._spawner.rules):
            wheres.add(self._spawner.where)  # type: ignore[arg-type]
        found: list[Area | None] = []
        for where in wheres:
            if isinstance(where, AtOrigin):
                return []
            if not self._terrain.lacks(where):
                ground = self._terrain.ground(where, mob=False, scatter=0, origin=None)
                found += [option.area for option in ground.options]
        return [area for area in found if area] if all(found) else []

    @cached_property
    def index(self) -> AreaIndex:
        return AreaIndex(self.areas)

    def _has_one_area(self) -> bool:
        """With many, trying its seats now and then is cheaper than following who is near which."""
        spawner = self._spawner
        if isinstance(spawner.for_each, Tagged):
            return spawner.where is None and not any(rule.where for rule in self._rules)
        return len(self.areas) <= 1


def _distances(conditions: Iterable[Condition]) -> Iterator[tuple[float, float]]:
    for condition in conditions:
        if isinstance(condition, PlayerWithin):
            yield condition.distances
        yield from _distances(part for _, part in condition.parts())

"""Which spawners and copies a player's move could wake or put to sleep, in one scene."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spawnworker.definition.geometry import At
from spawnworker.definition.geometry.nearby import AreaIndex, distance_to
from spawnworker.engine.model import copies
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.rules.blueprint import Blueprint

Move = tuple[At | None, At | None]
"""From where and to where. None is outside the scene."""


class _Layer(NamedTuple):
    areas: AreaIndex
    # One of each for every area, or one blueprint for all of a spawner's places.
    blueprints: Sequence[Blueprint]
    places: Sequence[str] | None
    reach: float


class Zones:
    def __init__(self, blueprints: Sequence[Blueprint]) -> None:
        """Of the spawners that care how near players are."""
        self._layers: list[_Layer] = []
        # With no area, any player in the scene is near.
        self._everywhere: list[Ref] = []
        whole = []
        for blueprint in blueprints:
            if blueprint.places is not None:
                names, index, rooms = blueprint.stage.terrain.indexed(blueprint.places)
                self._layers.append(_Layer(index, [blueprint], names, blueprint.range.reach))
                self._everywhere += [_at_place(blueprint, name) for name in rooms]
            elif blueprint.range.areas:
                whole += [(area, blueprint) for area in blueprint.range.areas]
            else:
                self._everywhere.append(blueprint.ref)
        if whole:
            areas, owners = zip(*whole, strict=True)
            reach = max(blueprint.range.reach for blueprint in owners)
            self._layers.append(_Layer(AreaIndex(areas), owners, None, reach))

    def crossed(self, moves: Sequence[Move]) -> Iterator[Ref]:
        """Those that a player has come near enough to, or gone far enough from, to matter."""
        if any(None in move for move in moves):
            yield from self._everywhere
        ends = [(index, at) for index, move in enumerate(moves) for at in move if at is not None]
        for index, blueprints, places, reach in self._layers if ends else ():
            near = index.candidates([at for _, at in ends], reach)
            for move, area in sorted({(ends[end][0], area) for end, area in near}):
                blueprint = blueprints[0 if places else area]
                before, after = (
                    float("inf") if at is None else distance_to(index.areas[area], at)
                    for at in moves[move]
                )
                if any(
                    after <= enter < before or before <= leave < after
                    for enter, leave in blueprint.range.distances
                ):
                    yield _at_place(blueprint, places[area]) if places else blueprint.ref


def _at_place(blueprint: Blueprint, place: str) -> Ref:
    return blueprint.saved.id, copies.of_place(blueprint.scene, place)

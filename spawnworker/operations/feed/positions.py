"""Finding, among many positions that keep changing, those near a point."""

from math import dist

import numpy as np

from spawnworker.definition.geometry.points import At
from spawnworker.engine.rules.placement import in_space

FEWEST_CHANGES_TO_SORT = 200

Coordinates = tuple[float, ...]


class Positions:
    """They are sorted along their longest axis, so a search looks at one strip of them.

    Those that have changed since are looked at one by one, until they are a fiftieth of all.
    """

    def __init__(self) -> None:
        self._all: dict[str, Coordinates] = {}
        self._changed: set[str] = set()
        self._ids: list[str] = []
        self._axes = np.empty((0, 0))
        self._longest = 0

    def __len__(self) -> int:
        return len(self._all)

    def put(self, id: str, at: At | None) -> None:
        """None takes it away."""
        if at is not None:
            self._all[id] = in_space(at)
        elif self._all.pop(id, None) is None:
            return
        self._changed.add(id)

    def near(self, at: At, radius: float) -> list[str]:
        """The nearest first. In a geo world some at the rim may be a little too far."""
        if len(self._changed) > max(FEWEST_CHANGES_TO_SORT, len(self._all) // 50):
            self._sort()
        centre, reach, known = in_space(at), radius * (1 + 1e-9) + 1e-6, self._all
        ids = self._changed.union(self._sorted_within(centre, reach))
        away = sorted([(dist(centre, known[id]), id) for id in ids if id in known])
        return [id for length, id in away if length <= reach]

    def _sort(self) -> None:
        ids, axes = list(self._all), np.array(list(self._all.values()), dtype=float).T
        self._changed, self._ids = set(), []
        if ids:
            self._longest = int(np.ptp(axes, axis=1).argmax())
            order = axes[self._longest].argsort()
            self._ids, self._axes = [ids[n] for n in order.tolist()], axes[:, order].copy()

    def _sorted_within(self, centre: Coordinates, reach: float) -> list[str]:
        """Those that were in the cube round the centre when they were sorted."""
        if not self._ids:
            return []
        middle, line = centre[self._longest], self._axes[self._longest]
        start, end = line.searchsorted(middle - reach), line.searchsorted(middle + reach, "right")
        offsets = np.abs(self._axes[:, start:end] - np.array(centre)[:, None])
        inside = np.flatnonzero((offsets <= reach).all(axis=0)) + start
        return [self._ids[n] for n in inside.tolist()]

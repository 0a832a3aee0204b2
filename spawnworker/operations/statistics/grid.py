"""Counts of positions in square cells, which double in size whenever there are too many.

So a grid stays small, and needs to know nothing of a world's units or extent.
"""

from collections import Counter
from math import floor, frexp, ldexp

from msgspec import Struct

from spawnworker.engine.model.events import At

MOST_CELLS = 4_096
_FINEST = -20  # a tenth of a metre, in degrees
_INDEX_BITS = 48


class Grid(Struct, array_like=True):
    """Counts by type, column and row. A cell's side is 2 to the power of `scale`."""

    scale: int = _FINEST
    cells: dict[tuple[str, int, int], int] = {}

    def add(self, type: str, at: At) -> None:
        x, y = (at["lon"], at["lat"]) if isinstance(at, dict) else at[:2]
        self.coarsen(frexp(max(abs(x), abs(y)))[1] - _INDEX_BITS)
        key = type, floor(ldexp(x, -self.scale)), floor(ldexp(y, -self.scale))
        self.cells[key] = self.cells.get(key, 0) + 1

    def absorb(self, other: "Grid") -> None:
        self.coarsen(other.scale)
        other.coarsen(self.scale)
        for key, count in other.cells.items():
            self.cells[key] = self.cells.get(key, 0) + count
        self.bound()

    def bound(self) -> None:
        if len(self.cells) > MOST_CELLS:
            places, scale = {(x, y) for _, x, y in self.cells}, self.scale
            while len(places) > MOST_CELLS:
                places, scale = {(x >> 1, y >> 1) for x, y in places}, scale + 1
            self.coarsen(scale)

    def coarsen(self, scale: int) -> None:
        if (shift := scale - self.scale) > 0:
            merged = Counter[tuple[str, int, int]]()
            for (type, x, y), count in self.cells.items():
                merged[type, x >> shift, y >> shift] += count
            self.scale, self.cells = scale, dict(merged)

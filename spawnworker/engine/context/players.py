"""Where an instance's players are. Only the latest position of each is kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from spawnworker.definition.geometry import At, distance
from spawnworker.definition.geometry.nearby import Cell, Grid

CELLS = Grid(flat=256, geo=0.0025)


class Position(NamedTuple):
    scene: str
    at: At
    seen_at: int


class Players:
    """As it stands here, it is whole and in memory. A stored one reads what is asked for."""

    def __init__(self) -> None:
        self._known: dict[str, Position | None] = {}
        # By scene. It is made when it is first wanted, which most reports never do.
        self._cells: defaultdict[str, dict[Cell, dict[str, At]]] | None = None

    def get(self, ids: Iterable[str], *, to_change: bool = False) -> dict[str, Position]:
        ids = list(ids)
        self.read(ids, to_change)
        return {id: position for id in ids if (position := self._known.get(id))}

    def put(self, id: str, position: Position | None) -> None:
        """After `get` with `to_change`. None takes the player away."""
        self._enter(id, position)

    def near(self, scene: str, at: At, radius: float) -> Iterator[tuple[str, At]]:
        ranges = CELLS.ranges(at, radius)
        self.read_near(scene, ranges)
        cells = self._grid()[scene]
        for columns, rows in ranges:
            if len(columns) * len(rows) < len(cells):
                touched: Iterable[Cell] = filter(cells.__contains__, product(columns, rows))
            else:
                touched = (cell for cell in cells if cell[0] in columns and cell[1] in rows)
            for cell in touched:
                yield from (each for each in cells[cell].items() if distance(each[1], at) <= radius)

    def any_near(self, scene: str, at: At, radius: float) -> bool:
        return next(self.near(scene, at, radius), None) is not None

    def in_scene(self, scene: str) -> dict[str, At]:
        """In order of id, so that nothing depends on how they were read."""
        self.read_scene(scene)
        return dict(sorted(each for cell in self._grid()[scene].values() for each in cell.items()))

    def read(self, ids: Sequence[str], to_change: bool) -> None:
        """Have these learned."""

    def read_near(self, scene: str, ranges: Sequence[tuple[range, range]]) -> None:
        """Have those in these cells learned."""

    def read_scene(self, scene: str) -> None:
        """Have those of the scene learned."""

    def learn(self, id: str, position: Position | None) -> None:
        if id not in self._known:
            self._enter(id, position)

    def _enter(self, id: str, position: Position | None) -> None:
        if self._cells is not None:
            if old := self._known.get(id):
                cells, cell = self._cells[old.scene], CELLS.cell(old.at)
                del cells[cell][id]
                if not cells[cell]:
                    del cells[cell]
            if position is not None:
                self._cells[position.scene].setdefault(CELLS.cell(position.at), {})[id] = (
                    position.at
                )
        self._known[id] = position

    def _grid(self) -> defaultdict[str, dict[Cell, dict[str, At]]]:
        if self._cells is None:
            known, self._known, self._cells = self._known, {}, defaultdict(dict)
            for id, position in known.items():
                self._enter(id, position)
        return self._cells

"""Where in a scene objects were taken."""

from collections import Counter
from math import ceil, ldexp

import sqlalchemy as sa
from msgspec import Struct

from spawnworker.definition.times import DAY
from spawnworker.operations.backend import Backend
from spawnworker.operations.statistics.grid import Grid
from spawnworker.operations.statistics.retention import floor
from spawnworker.store.database import transaction
from spawnworker.store.statistics import heat, unpack

MOST_ACROSS = 48


class Heat(Struct):
    """Squares of the side `size`: the least x and y of each, and how many were taken in it.

    In a geo world, x is the longitude and y the latitude.
    """

    size: float
    cells: list[tuple[float, float, int]]


def heat_of(
    backend: Backend, game: str, scene: str, start: int = 0, type: str | None = None
) -> Heat:
    """From the day of `start`, in all instances."""
    query = sa.select(heat.c.body).where(heat.c.scene == scene, heat.c.start >= floor(start, DAY))
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision = backend.games.find(connection, game)
        bodies = connection.scalars(query.where(heat.c.game_id == game_id)).all()
    grid = Grid()
    for body in bodies:
        grid.absorb(unpack(body, Grid))
    # One size for all types, so that their maps can be compared.
    columns, rows = [x for _, x, _ in grid.cells], [y for _, _, y in grid.cells]
    width = _extent(columns)
    if revision.game.world.coordinates == "geo":  # it may be narrower across the date line
        width = min(width, _extent([x % ceil(ldexp(360, -grid.scale)) for x in columns]))
    across = max(width, _extent(rows))
    grid.coarsen(grid.scale + (across // MOST_ACROSS).bit_length())
    counts, scale = Counter[tuple[int, int]](), grid.scale
    for (own_type, x, y), count in grid.cells.items():
        if type in (None, own_type):
            counts[x, y] += count
    cells = [(ldexp(x, scale), ldexp(y, scale), count) for (x, y), count in sorted(counts.items())]
    return Heat(ldexp(1, scale), cells)


def _extent(indexes: list[int]) -> int:
    return max(indexes) - min(indexes) if indexes else 0

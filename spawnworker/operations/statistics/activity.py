"""Spawns, lateness and errors of the whole fleet, over the last hour or day."""

import sqlalchemy as sa
from msgspec import Struct

from spawnworker.operations.backend import Backend
from spawnworker.operations.statistics.retention import floor
from spawnworker.store.catalog import games
from spawnworker.store.database import transaction
from spawnworker.store.statistics import minutes


class Slice(Struct):
    """Lateness is in milliseconds, and None where no work was due."""

    start: int
    spawned: int = 0
    errors: int = 0
    mean_lateness: int | None = None
    worst_lateness: int | None = None


def activity(backend: Backend, span: int, width: int) -> list[Slice]:
    """The last `span` in slices of `width`, which is whole minutes. The last is under way."""
    c, total = minutes.c, sa.func.sum
    start = (c.start - c.start % sa.literal_column(str(width))).label("slice")
    sums = total(c.spawned), total(c.errors), total(c.steps), total(c.lateness)
    with transaction(backend.db, snapshot=True) as connection:
        last = floor(backend.now(connection), width)
        starts = range(last - span + width, last + width, width)
        query = sa.select(start, *sums, sa.func.max(c.worst)).group_by(start)
        recent = c.game_id.in_(sa.select(games.c.id)), c.start >= starts[0]
        rows = connection.execute(query.where(*recent)).all()
    found = {}
    for time, spawned, errors, steps, lateness, worst in rows:
        late = (round(lateness / steps), worst) if steps else (None, None)
        found[time] = Slice(time, int(spawned), int(errors), *late)
    return [found.get(time) or Slice(time) for time in starts]

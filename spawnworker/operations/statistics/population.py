"""A spawner's live objects over time, worked out backwards from how many there are now."""

from collections.abc import Sequence
from itertools import groupby

import sqlalchemy as sa

from spawnworker.engine.queries import totals
from spawnworker.engine.step import Step
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at
from spawnworker.operations.running.steps import new_salt
from spawnworker.operations.statistics.folding import Shifts
from spawnworker.store import ledgers
from spawnworker.store.statistics import shifts, unpack

MOST_BYTES = 2_000_000  # of a very busy instance, only the latest are read
COLUMNS = 300

Point = tuple[int, int]


def population(backend: Backend, game: str, instance: str, spawner: str, span: int) -> list[Point]:
    """The time and the new count at each change in the last `span`, and then the present."""
    with look_at(backend, game, instance) as (loaded, now, running):
        saved, connection = loaded.rulebook.named(spawner), loaded.shards[0].connection
        step = Step(loaded.rulebook, loaded.shards, now, new_salt())
        unfolded = ledgers.of_instance(connection, loaded.shards[0].row.game_id, running.id)
        bodies, complete = _latest(connection, running.id, now - span)
        live = totals.live(step.context, saved)
    changes = [shift for body in bodies for shift in unpack(body, Shifts)]
    changes += [shift for each in unfolded for shift in each.ledger.shifts]
    start = max(now - span, running.started_at if complete or not changes else changes[0][0])

    points = [(now, live)]
    own = sorted((time, change) for time, name, change in changes if name == spawner)
    for time, together in groupby(reversed(own), key=lambda shift: shift[0]):
        if time <= start:
            break
        points.append((time, live))
        live -= sum(change for _, change in together)
    points.append((start, live))
    return thinned(points[::-1])


def _latest(connection: sa.Connection, instance_id: int, start: int) -> tuple[list[bytes], bool]:
    """The bodies since then, oldest first, and whether those are all."""
    size = sa.func.length(shifts.c.body)
    later = (sa.func.sum(size).over(order_by=shifts.c.id.desc()) - size).label("later")
    body = sa.case((later < MOST_BYTES, shifts.c.body))
    query = sa.select(body).where(shifts.c.instance_id == instance_id, shifts.c.start >= start)
    found = connection.scalars(query.order_by(shifts.c.id)).all()
    return [each for each in found if each is not None], None not in found


def thinned(points: Sequence[Point]) -> list[Point]:
    """Of each column of a chart, the lowest, the highest and the last point. So no dip is lost."""
    first = points[0][0]
    width, kept = (points[-1][0] - first) // COLUMNS + 1, [points[0]]
    for _, group in groupby(points[1:], key=lambda point: (point[0] - first) // width):
        column = list(group)
        ends = (pick(column, key=lambda point: point[1]) for pick in (min, max))
        kept += sorted({*ends, column[-1]})
    return kept

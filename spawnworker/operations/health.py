"""Whether spawning goes on. Health means ticks completed: a hung worker may still answer pings."""

import msgspec
from redis import RedisError
from sqlalchemy import func, select

from spawnworker.operations.backend import Backend
from spawnworker.store.database import now, transaction
from spawnworker.store.migrate import require_current
from spawnworker.store.pulse import Pulse, Reading
from spawnworker.store.tables import shards

_OVERDUE_AFTER = 1000
_SILENCE = 5000
_FAR_BEHIND = 10_000


class Health(msgspec.Struct, frozen=True):
    last_beat_at: int | None
    last_tick_at: int | None
    workers: int  # live processes
    overdue: int  # shards that have been due for over a second
    lateness: int  # of the shard that has been due for longest
    redis: bool
    trouble: str | None  # one sentence, for people


def health(backend: Backend) -> Health:
    with transaction(backend.db) as connection:
        moment = now(connection)
        due_at = func.greatest(shards.c.due_at, shards.c.retry_at)
        overdue, oldest = connection.execute(
            select(func.count().filter(due_at < moment - _OVERDUE_AFTER), func.min(due_at)).where(
                shards.c.due_at <= moment, due_at <= moment
            )
        ).one()
    lateness = 0 if oldest is None else moment - oldest
    try:
        pulse = Pulse(backend.redis).read()
    except RedisError:
        trouble = "Redis can't be reached, so nothing spawns. Reports and feeds still work."
        return Health(None, None, 0, overdue, lateness, False, trouble)
    return Health(
        last_beat_at=pulse.last_beat_at,
        last_tick_at=pulse.last_tick_at,
        workers=pulse.processes,
        overdue=overdue,
        lateness=lateness,
        redis=True,
        trouble=_trouble(pulse, lateness),
    )


def require_ready(backend: Backend) -> None:
    """Raises Unavailable unless requests can be served, which takes only PostgreSQL."""
    require_current(backend.db)


def _trouble(pulse: Reading, lateness: int) -> str | None:
    if pulse.now - (pulse.last_beat_at or 0) > _SILENCE:
        return "Beat has stopped, so nothing spawns. Start `spawnworker beat`."
    if pulse.now - (pulse.last_tick_at or 0) > _SILENCE:
        return "The workers have stopped, so nothing spawns. Start `spawnworker worker`."
    if lateness > _FAR_BEHIND:
        return f"Spawning is {lateness // 1000:,} seconds behind. If that lasts, add workers."
    return None

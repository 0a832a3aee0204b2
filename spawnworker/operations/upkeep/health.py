"""Whether spawning goes on. Health means ticks completed: a hung worker may still answer pings."""

import msgspec
from redis.exceptions import OutOfMemoryError, RedisError, ResponseError
from sqlalchemy import func, select

from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.store.database import now, transaction
from spawnworker.store.migrate import require_not_older
from spawnworker.store.pulse import Pulse
from spawnworker.store.redis_connections import ReadOnlyRedis
from spawnworker.store.tables import shards

_OVERDUE_AFTER = 1000
_SILENCE = 5000
_FAR_BEHIND = 10_000


class Health(msgspec.Struct, frozen=True):
    overdue: int  # shards that have been due for over a second
    lateness: int  # of the shard that has been due for longest
    redis: bool = False  # without it, the rest is unknown
    redis_fault: str = ""
    beating: bool = False
    ticking: bool = False
    last_tick_at: int | None = None
    workers: int = 0  # live processes
    hosts: frozenset[str] = frozenset()  # of the live workers

    @property
    def trouble(self) -> str | None:
        """One sentence, for people."""
        if not self.redis:
            return f"Redis {self.redis_fault}, so nothing spawns. Reports and feeds still work."
        if not self.beating:
            return "Beat has stopped, so nothing spawns. Start `spawnworker beat`."
        if not self.ticking:
            return "The workers have stopped, so nothing spawns. Start `spawnworker worker`."
        if self.lateness > _FAR_BEHIND:
            seconds = self.lateness // 1000
            return f"Spawning is {seconds:,} seconds behind. If that lasts, add workers."
        return None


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
    except RedisError as error:
        return Health(overdue, lateness, redis_fault=redis_fault(error))
    return Health(
        overdue,
        lateness,
        redis=True,
        beating=pulse.now - (pulse.last_beat_at or 0) <= _SILENCE,
        ticking=pulse.now - (pulse.last_tick_at or 0) <= _SILENCE,
        last_tick_at=pulse.last_tick_at,
        workers=pulse.processes,
        hosts=frozenset(pulse.hosts),
    )


def redis_fault(error: RedisError) -> str:
    """In words that follow "Redis". They name no host, since the console shows them."""
    if isinstance(error, OutOfMemoryError):
        return "has reached its maxmemory"
    if isinstance(error, ReadOnlyRedis):
        return "is a read-only replica"
    return "refuses a command" if isinstance(error, ResponseError) else "can't be reached"


def worker_has_hung(backend: Backend, host: str) -> bool:
    """Whether that host completes no ticks, with no outage to explain it."""
    try:
        found = health(backend)
    except Unavailable:
        return False
    return found.beating and host not in found.hosts


def require_ready(backend: Backend) -> None:
    """Raises Unavailable unless requests can be served, which takes only PostgreSQL."""
    require_not_older(backend.db)

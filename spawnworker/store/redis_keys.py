"""Everything that is kept in Redis. None of it is the truth: losing it only costs a moment."""

from collections.abc import Iterator
from contextlib import contextmanager

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from spawnworker.errors import Invalid, Unavailable
from spawnworker.settings import Settings

# Begins every key, Celery's own included.
PREFIX = "spawnworker:"

# Celery's one queue, and the list that holds it. It is never much longer than there are processes.
QUEUE_NAME = "checks"
QUEUE = PREFIX + QUEUE_NAME

# A sorted set of the shards that are being worked, scored by when each lease lapses.
LEASES = PREFIX + "leases"
# A hash from each of those shards to its owner's token.
LEASE_OWNERS = PREFIX + "lease-owners"
# Exists while it is nobody's turn to do the housekeeping.
HOUSEKEEPING = PREFIX + "housekeeping"

# When beat last ran, and when a worker last completed a tick, by Redis's clock.
LAST_BEAT = PREFIX + "last-beat"
LAST_TICK = PREFIX + "last-tick"
# A sorted set of "PID@HOST PROCESSES", scored by when that worker last completed a tick.
WORKERS = PREFIX + "workers"
# A hash of the fleet's counters, which /metrics serves.
COUNTS = PREFIX + "counts"

# A channel. Each message is a JSON list of the ids of instances that have new events.
HINTS = PREFIX + "hints"


def connect_redis(settings: Settings) -> redis.Redis:
    """A client that fails quickly. Its one retry replaces a connection that died in the pool."""
    try:
        return redis.Redis.from_url(
            settings.redis_url,
            socket_timeout=1,
            socket_connect_timeout=1,
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
        )
    except ValueError as error:
        raise Invalid(f"REDIS_URL: {error}") from None


@contextmanager
def reaching_redis() -> Iterator[None]:
    """Turns Redis's failures into Unavailable."""
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"Redis (REDIS_URL) is unavailable: {error}") from None


def require_redis(settings: Settings) -> None:
    with reaching_redis(), connect_redis(settings) as client:
        client.ping()

"""Everything that is kept in Redis. None of it is the truth: losing it only costs a moment.

Each name here is made one fleet's own by `FleetRedis.key`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256

import psycopg
import redis

from spawnworker.errors import Unavailable
from spawnworker.settings import Settings
from spawnworker.store import database
from spawnworker.store.redis_connections import RETRY_ONCE, TIMEOUTS, connection_options

# Begins every key and channel, Celery's own included.
PREFIX = "spawnworker:"

# The list of ticks that wait. It is never much longer than there are processes.
QUEUE = "checks"
# The one key that belongs to no fleet. Every worker listens to it too, and a beat that knows of no
# worker sends there. So ticks arrive while processes that name the fleet otherwise are replaced.
COMMON_QUEUE = PREFIX + QUEUE
# Followed by a worker's name: the list through which it shows that it is alive.
ROLL_CALL = "roll-call:"

# A sorted set of the shards that are being worked, scored by when each lease lapses.
LEASES = "leases"
# A hash from each of those shards to its owner's token.
LEASE_OWNERS = "lease-owners"
# Exists while it is nobody's turn to do the housekeeping.
HOUSEKEEPING = "housekeeping"

# When beat last ran, and when a worker last completed a tick, by Redis's clock.
LAST_BEAT = "last-beat"
LAST_TICK = "last-tick"
# A sorted set of "PID@HOST PROCESSES", scored by when that worker last completed a tick.
WORKERS = "workers"
# A hash of the fleet's counters, which /metrics serves.
COUNTS = "counts"
# Begins what is written only to see that it can be.
TRIAL = "trial"

# The channel on which feed readers hear of new events.
NEWS = "news"


class UnknownFleet(redis.RedisError):
    """PostgreSQL could not say which keys are ours."""


class FleetRedis(redis.Redis):
    """A client that fails quickly, and knows the keys of the fleet that DATABASE_URL names."""

    def __init__(self, settings: Settings) -> None:
        options = {**TIMEOUTS, "retry": RETRY_ONCE, **connection_options(settings.redis_url)}
        super().__init__(connection_pool=redis.ConnectionPool(**options))
        self.auto_close_connection_pool = True
        self._settings = settings

    def key(self, name: str) -> str:
        """The first call asks PostgreSQL, and may raise UnknownFleet."""
        return f"{PREFIX}{self._fleet}:{name}"

    @cached_property
    def _fleet(self) -> str:
        """A replica has the same, and a copy under another name has not."""
        engine = database.connect(self._settings)
        try:
            [(identity,)] = database.ask(
                engine, "SELECT identity || current_database() FROM deployment"
            )
        except (Unavailable, psycopg.Error) as error:
            raise UnknownFleet(str(error).partition("\n")[0]) from None
        finally:
            engine.dispose()
        return sha256(identity.encode()).hexdigest()[:12]


def connect_redis(settings: Settings) -> FleetRedis:
    return FleetRedis(settings)


@contextmanager
def reaching_redis() -> Iterator[None]:
    """Turns Redis's failures into Unavailable."""
    try:
        yield
    except UnknownFleet as error:
        raise Unavailable(str(error)) from None
    except redis.RedisError as error:
        raise Unavailable(f"Redis (REDIS_URL) is unavailable: {error}") from None


def require_redis(settings: Settings) -> None:
    with reaching_redis(), connect_redis(settings) as client:
        client.ping()

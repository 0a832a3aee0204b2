"""Signs of life from beat and the workers. They are timed by Redis's clock, never a host's."""

from typing import NamedTuple

from spawnworker.store import redis_keys as keys
from spawnworker.store.redis_keys import FleetRedis

# A worker that has missed several of its roll calls is taken for gone.
_WORKER_SILENCE = 10_000

LUA_NOW = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
"""

_BEAT = f"""{LUA_NOW}
redis.call('SET', KEYS[1], now)
local workers = redis.call('ZCOUNT', KEYS[2], now - {_WORKER_SILENCE}, '+inf')
return {{workers, redis.call('LLEN', KEYS[3]), redis.call('LLEN', KEYS[4])}}
"""

_TICK = f"""{LUA_NOW}
redis.call('SET', KEYS[1], now)
redis.call('ZADD', KEYS[2], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - {_WORKER_SILENCE})
return redis.call('ZRANGE', KEYS[2], 0, -1)
"""

# It writes first: a Redis that is full or read-only would show signs of life that have gone stale.
_READ = f"""{LUA_NOW}
redis.call('SET', KEYS[4], '', 'PX', 1)
local workers = redis.call('ZRANGEBYSCORE', KEYS[3], now - {_WORKER_SILENCE}, '+inf')
return {{now, redis.call('GET', KEYS[1]), redis.call('GET', KEYS[2]), workers}}
"""


class Reading(NamedTuple):
    now: int
    last_beat_at: int | None
    last_tick_at: int | None
    processes: int
    hosts: set[str]  # on which a worker has completed a tick lately


class Pulse:
    def __init__(self, redis: FleetRedis) -> None:
        self._redis = redis
        self._beat = redis.register_script(_BEAT)
        self._tick = redis.register_script(_TICK)
        self._read = redis.register_script(_READ)

    def beat(self) -> str | None:
        """Notes that beat is alive. Returns the list for a tick, or None if one waits there."""
        own = self._keys(keys.LAST_BEAT, keys.WORKERS, keys.QUEUE)
        workers, waiting, waiting_in_common = self._beat([*own, keys.COMMON_QUEUE])
        if workers:
            return None if waiting else own[-1]
        return None if waiting_in_common else keys.COMMON_QUEUE

    def tick(self, worker: str, processes: int) -> int:
        """Notes a completed tick. Returns how many processes all live workers have."""
        names = self._keys(keys.LAST_TICK, keys.WORKERS)
        return _processes(self._tick(names, [f"{worker} {processes}"]))

    def leave(self, worker: str, processes: int) -> None:
        self._redis.zrem(self._redis.key(keys.WORKERS), f"{worker} {processes}")

    def read(self) -> Reading:
        names = self._keys(keys.LAST_BEAT, keys.LAST_TICK, keys.WORKERS, keys.TRIAL)
        now, beat, tick, workers = self._read(names)
        hosts = {worker.decode().rpartition(" ")[0].partition("@")[2] for worker in workers}
        return Reading(now, beat and int(beat), tick and int(tick), _processes(workers), hosts)

    def _keys(self, *names: str) -> list[str]:
        return [self._redis.key(name) for name in names]


def _processes(workers: list[bytes]) -> int:
    return sum(int(worker.split()[-1]) for worker in workers)

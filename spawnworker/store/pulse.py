"""Signs of life from beat and the workers. They are timed by Redis's clock, never a host's."""

from typing import NamedTuple

from redis import Redis

from spawnworker.store import redis_keys as keys

# Idle workers take ticks in turn, so each may have to wait for one.
_WORKER_SILENCE = 10_000

LUA_NOW = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
"""

_BEAT = f"""{LUA_NOW}
redis.call('SET', KEYS[1], now)
return redis.call('LLEN', KEYS[2])
"""

_TICK = f"""{LUA_NOW}
redis.call('SET', KEYS[1], now)
redis.call('ZADD', KEYS[2], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - {_WORKER_SILENCE})
return redis.call('ZRANGE', KEYS[2], 0, -1)
"""

_READ = f"""{LUA_NOW}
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
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._beat = redis.register_script(_BEAT)
        self._tick = redis.register_script(_TICK)
        self._read = redis.register_script(_READ)

    def beat(self) -> int:
        """Notes that beat is alive. Returns how many ticks are waiting."""
        return int(self._beat([keys.LAST_BEAT, keys.QUEUE]))

    def tick(self, worker: str, processes: int) -> int:
        """Notes a completed tick. Returns how many processes all live workers have."""
        return _processes(self._tick([keys.LAST_TICK, keys.WORKERS], [f"{worker} {processes}"]))

    def leave(self, worker: str, processes: int) -> None:
        self._redis.zrem(keys.WORKERS, f"{worker} {processes}")

    def read(self) -> Reading:
        now, beat, tick, workers = self._read([keys.LAST_BEAT, keys.LAST_TICK, keys.WORKERS])
        hosts = {worker.decode().rpartition(" ")[0].partition("@")[2] for worker in workers}
        return Reading(now, beat and int(beat), tick and int(tick), _processes(workers), hosts)


def _processes(workers: list[bytes]) -> int:
    return sum(int(worker.split()[-1]) for worker in workers)

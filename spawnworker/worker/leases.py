"""Leases on shards, which keep workers from reaching for the same ones.

A lease only saves work. The lock on the shard's row is what keeps two workers apart.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from spawnworker.store import redis_keys as keys
from spawnworker.store.pulse import LUA_NOW
from spawnworker.store.redis_keys import FleetRedis

_DROP_LAPSED = f"""{LUA_NOW}
for _, shard in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], 0, now)) do
    redis.call('ZREM', KEYS[1], shard)
    redis.call('HDEL', KEYS[2], shard)
end
"""

_TAKE = f"""{_DROP_LAPSED}
local owner, life, most = ARGV[1], ARGV[2], tonumber(ARGV[3])
local taken, left = {{}}, 0
for index = 4, #ARGV do
    local shard = ARGV[index]
    if redis.call('HEXISTS', KEYS[2], shard) == 0 then
        if #taken < most then
            redis.call('HSET', KEYS[2], shard, owner)
            redis.call('ZADD', KEYS[1], now + life, shard)
            taken[#taken + 1] = shard
        else
            left = left + 1
        end
    end
end
return {{table.concat(taken, ' '), left, redis.call('LLEN', KEYS[3])}}
"""

_RELEASE = f"""{_DROP_LAPSED}
for index = 2, #ARGV do
    if redis.call('HGET', KEYS[2], ARGV[index]) == ARGV[1] then
        redis.call('ZREM', KEYS[1], ARGV[index])
        redis.call('HDEL', KEYS[2], ARGV[index])
    end
end
return table.concat(redis.call('HKEYS', KEYS[2]), ' ')
"""


class Taken(NamedTuple):
    shards: list[int]
    left: int  # how many more of those asked for were free
    ticks_waiting: int


class Leases:
    """The leases of one owner. Each call is one round trip."""

    def __init__(self, redis: FleetRedis, life: int = 3000) -> None:
        self._owner = secrets.token_hex(8)
        self._life = life
        self._keys = [redis.key(name) for name in (keys.LEASES, keys.LEASE_OWNERS, keys.QUEUE)]
        self._take = redis.register_script(_TAKE)
        self._release = redis.register_script(_RELEASE)

    def take(self, shards: Sequence[int], most: int) -> Taken:
        """Leases the first `most` of these that are free."""
        taken, left, waiting = self._take(self._keys, [self._owner, self._life, most, *shards])
        return Taken(_ids(taken), left, waiting)

    def release(self, shards: Sequence[int] = ()) -> list[int]:
        """Frees those that are still ours. Returns all the shards that remain leased."""
        return _ids(self._release(self._keys, [self._owner, *shards]))


def _ids(spelled: bytes) -> list[int]:
    return list(map(int, spelled.split()))

"""Tries each thing that Spawnworker needs of its servers, and says which are refused."""

import secrets
from collections.abc import Callable, Iterator

from psycopg.errors import InsufficientPrivilege
from redis.exceptions import OutOfMemoryError, ResponseError
from sqlalchemy import Engine, exc

from spawnworker.store import redis_keys as keys
from spawnworker.store.database import ask, transaction
from spawnworker.store.redis_keys import FleetRedis
from spawnworker.store.schema import metadata
from spawnworker.store.stalls import end_stalled

_RIGHTS_LACKING = """
    SELECT name, string_agg(kind, ', ')
    FROM unnest(%s::text[]) name, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) kind
    WHERE NOT has_table_privilege(name, kind) GROUP BY name ORDER BY name
"""
_CENTURY_SECONDS = 100 * 365 * 86_400

_NO_SPAWNING = "Nothing can spawn"
_TELL_TIME = "return redis.call('TIME')"
_ACL = f"`~{keys.PREFIX}* &{keys.PREFIX}* +@all -@dangerous`"


def refused_by_postgres(engine: Engine) -> Iterator[str]:
    if lacking := ask(engine, _RIGHTS_LACKING, [list(metadata.tables)]):
        rights = "; ".join(f"{kinds} on {table}" for table, kinds in lacking)
        yield f"DATABASE_URL's user lacks {rights}. Grant them."
    try:
        with transaction(engine) as connection:
            end_stalled(connection, _CENTURY_SECONDS)
    except exc.ProgrammingError as error:
        if not isinstance(error.orig, InsufficientPrivilege):
            raise
        yield (
            f"A frozen process will hold its instances for a minute: "
            f"{error.orig.diag.message_primary}. Grant it to DATABASE_URL's user."
        )


def refused_by_redis(redis: FleetRedis) -> Iterator[str]:
    """It leaves nothing behind. Raises RedisError if the server is out of reach or read-only."""
    key = redis.key(f"{keys.TRIAL}:{secrets.token_hex(4)}")

    def run(*lines: str) -> None:
        try:
            for line in lines:
                redis.execute_command(*(word.format(key) for word in line.split()))  # type: ignore[no-untyped-call]
        finally:
            redis.delete(key)

    def transact() -> None:
        with redis.pipeline() as together:
            together.hincrby(key, "field")
            together.hgetall(key)
            together.delete(key)
            together.execute()

    def subscribe() -> None:
        with redis.pubsub() as subscription:
            subscription.subscribe(key)
            subscription.get_message(timeout=1)
        redis.publish(key, "")

    trials: list[tuple[str, Callable[[], object]]] = [
        (_NO_SPAWNING, lambda: run("SET {} 0 EX 60", "GET {}", "EXISTS {}", "EXPIRE {} 60")),
        (_NO_SPAWNING, lambda: run("LPUSH {} 0", "LLEN {}", "BRPOP {} 1")),
        (_NO_SPAWNING, lambda: run("HSET {} a 0", "HGET {} a", "HKEYS {}", "HDEL {} a")),
        (_NO_SPAWNING, lambda: run("ZADD {} 0 a", "ZCOUNT {} 0 0", "ZRANGE {} 0 0", "ZREM {} a")),
        (_NO_SPAWNING, lambda: redis.evalsha(redis.script_load(_TELL_TIME), 0)),
        (_NO_SPAWNING, transact),
        ("Feeds are up to a second late", subscribe),
    ]
    told = set()
    for harm, trial in trials:
        try:
            trial()
        except OutOfMemoryError:
            yield f"{harm}: Redis has reached its maxmemory. Raise that, or free some memory."
            return
        except ResponseError as error:
            if harm not in told:
                told.add(harm)
                yield f"{harm}: {str(error).rstrip('.')}. Allow REDIS_URL's user {_ACL}."

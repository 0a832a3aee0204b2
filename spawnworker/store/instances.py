"""The rows that name running instances."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from spawnworker.errors import NotFound
from spawnworker.store.bulk import array, run
from spawnworker.store.database import NOW
from spawnworker.store.shards import ShardRow, decode_head
from spawnworker.store.tables import shard_id

# A call puts the idle stop off by a little more than it must, so that the next calls need not.
NEXT_IDLE_AT = f"{NOW} + idle_timeout + least(idle_timeout / 10, 10000)"


class Instance(NamedTuple):
    id: int
    name: str
    shards: int
    started_at: int
    idle_timeout: int | None

    def shard_ids(self) -> range:
        return range(shard_id(self.id, 0), shard_id(self.id, self.shards))


class Found(NamedTuple):
    game_id: int
    revision: int
    tag: int
    instance: Instance | None

    def leads_to(self, row: ShardRow) -> bool:
        """Whether that is still a shard of this instance: a restored database uses ids again."""
        head = decode_head(row.head)
        return self.instance is not None and (
            (row.game_tag, head.instance, head.started_at)
            == (self.tag, self.instance.name, self.instance.started_at)
        )


def find(connection: Connection, game: str, name: str) -> Found:
    query = """
        SELECT g.id, g.revision, g.tag, i.id, i.name, i.shards, i.started_at, i.idle_timeout
        FROM games g LEFT JOIN instances i ON i.game_id = g.id AND i.name = %s
        WHERE g.name = %s
    """
    rows = run(connection, query, [storable(name), storable(game)])
    if not rows:
        raise NotFound(f"There is no game {game!r}.")
    game_id, revision, tag, *instance = rows[0]
    return Found(game_id, revision, tag, Instance(*instance) if instance[0] else None)


def not_running(game: str, name: str) -> NotFound:
    return NotFound(f"No instance {name!r} of {game!r} is running.")


def page(
    connection: Connection, game_id: int, after: str, limit: int, like: str = "%"
) -> list[Instance]:
    query = """
        SELECT id, name, shards, started_at, idle_timeout FROM instances
        WHERE game_id = %s AND name > %s AND name LIKE %s ORDER BY name LIMIT %s
    """
    rows = run(connection, query, [game_id, storable(after), like, limit])
    return [Instance(*row) for row in rows]


def count(connection: Connection, game_id: int) -> int:
    return int(
        run(connection, "SELECT count(*) FROM instances WHERE game_id = %s", [game_id])[0][0]
    )


def insert(
    connection: Connection,
    game_id: int,
    name: str,
    shards: int,
    now: int,
    idle_timeout: int | None,
    token_id: int | None = None,
) -> Instance | None:
    """None if another call has started an instance of this name first."""
    query = f"""
        INSERT INTO instances (
            game_id, name, shards, started_at, started_by_token, idle_timeout, idle_at
        )
        SELECT %s, %s, %s, %s, %s, idle_timeout, {NEXT_IDLE_AT}
        FROM (SELECT %s::bigint AS idle_timeout) given
        ON CONFLICT (game_id, name) DO NOTHING RETURNING id
    """
    rows = run(connection, query, [game_id, name, shards, now, token_id, idle_timeout])
    return Instance(rows[0][0], name, shards, now, idle_timeout) if rows else None


def touch(connection: Connection, ids: Collection[int]) -> None:
    """Note a call to instances that have an idle timeout. It never waits for a lock."""
    query = f"""
        UPDATE instances SET idle_at = {NEXT_IDLE_AT} WHERE id = ANY(ARRAY(
            SELECT id FROM instances WHERE id = ANY(%s::bigint[]) AND idle_at < {NOW} + idle_timeout
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    """
    run(connection, query, [array(ids)])


def lock(connection: Connection, game_id: int, name: str) -> tuple[int, int | None] | None:
    """The id of the running instance of that name, and of the token that started it."""
    query = "SELECT id, started_by_token FROM instances WHERE game_id = %s AND name = %s FOR UPDATE"
    return next(iter(run(connection, query, [game_id, storable(name)])), None)


def storable(name: str) -> str:
    """For looking a name up. PostgreSQL takes neither NUL nor lone surrogates: no name has them."""
    return name if name.isprintable() else ""

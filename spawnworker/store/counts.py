"""The rows of counts that shards share, and waking a shard for which another has made room."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from spawnworker.engine.model.counts import CountsHeld
from spawnworker.engine.model.state import GameCounts, InstanceCounts
from spawnworker.store.bulk import array, run
from spawnworker.store.changes import Changes
from spawnworker.store.shards import StoredShard
from spawnworker.store.tables import metadata, shard_id

# A page of the first shard, so that it is stopped, revived and pruned with the instance. Its own
# row lock guards it, and not that shard's.
PAGE_KEY = "x"
WAKE_AGAIN_AFTER = 100

game_counts = sa.Table(
    "game_counts",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

Counts = TypeVar("Counts", InstanceCounts, GameCounts)

_encode = msgspec.msgpack.Encoder().encode
_OF_INSTANCE = f"SELECT body FROM pages WHERE shard_id = %s AND key = '{PAGE_KEY}'"
_OF_GAME = "SELECT body FROM game_counts WHERE game_id = %s"
_WRITE_INSTANCE = f"""
    INSERT INTO pages (shard_id, key, body, labels) VALUES (%s, '{PAGE_KEY}', %b, '')
    ON CONFLICT (shard_id, key) DO UPDATE SET body = excluded.body
"""
_MAKE_DUE = """
    UPDATE shards SET due_at = least(due_at, %s) WHERE id = ANY(ARRAY(
        SELECT id FROM shards WHERE id = ANY(%s::bigint[]) FOR NO KEY UPDATE SKIP LOCKED
    )) RETURNING id
"""


@dataclass
class Locks:
    """Those of one transaction. It waits only while it holds none, so there is no deadlock."""

    may_wait: bool
    held: bool = False
    # The games' counts that it holds, as its steps have left them; and those that others hold.
    games: dict[int, bytes] = field(default_factory=dict)
    busy_games: set[int] = field(default_factory=set)


def make_row(connection: sa.Connection, game_id: int) -> None:
    """A save makes the row, since steps that raced to make it would have to wait for each other."""
    row = insert(game_counts).values(game_id=game_id, body=_encode(GameCounts()))
    connection.execute(row.on_conflict_do_nothing())


def write_first(connection: sa.Connection, instance_id: int, counts: InstanceCounts) -> None:
    if counts != InstanceCounts():
        run(connection, _WRITE_INSTANCE, [shard_id(instance_id, 0), _encode(counts)])


class StoredCounts:
    """The `SharedCounts` of one step. Without `locks` they are only read."""

    def __init__(self, shards: list[StoredShard], locks: Locks | None) -> None:
        self._shards, self._locks = shards, locks
        self._connection, self._row = shards[0].connection, shards[0].row
        self._instance: tuple[InstanceCounts, bytes] | None = None
        self._game: tuple[GameCounts, bytes] | None = None

    def of_instance(self) -> InstanceCounts:
        if self._instance is None:
            first = shard_id(self._row.instance_id, 0)
            self._instance = self._read(_OF_INSTANCE, first, InstanceCounts)
        return self._instance[0]

    def of_game(self) -> GameCounts:
        held = self._locks.games.get(self._row.game_id) if self._locks else None
        if self._game is None and held is not None:
            self._game = msgspec.msgpack.decode(held, type=GameCounts), held
        elif self._game is None:
            try:
                self._game = self._read(_OF_GAME, self._row.game_id, GameCounts)
            except CountsHeld:
                assert self._locks
                self._locks.busy_games.add(self._row.game_id)
                raise
        return self._game[0]

    def write(self, now: int, changes: Changes) -> None:
        """Comes before the shards are written, as it may leave one of them a wake-up to retry."""
        connection, row = self._connection, self._row
        if self._game and self._locks:
            self._locks.games[row.game_id] = body = _encode(self._game[0])
            if body != self._game[1]:
                changes.game_counts[row.game_id] = body
        if self._instance:
            counts, before = self._instance
            if (body := _encode(counts)) != before:
                run(connection, _WRITE_INSTANCE, [shard_id(row.instance_id, 0), body])
            self._wake({shard_id(row.instance_id, n) for n in counts.woken.values()}, now)

    def _wake(self, ids: set[int], now: int) -> None:
        """A shard that another transaction holds cannot be made due. It is tried again soon."""
        woken = run(self._connection, _MAKE_DUE, [now, array(ids)]) if ids else ()
        for shard in self._shards:
            shard.head.owes_wake_up = False
        if len(woken) < len(ids):
            first = self._shards[0]
            first.head.owes_wake_up = True
            first.rest_due = min(first.rest_due or 2**62, now + WAKE_AGAIN_AFTER)

    def _read(self, query: str, key: int, kind: type[Counts]) -> tuple[Counts, bytes]:
        locks, lock = self._locks, ""
        if locks is not None:
            lock = " FOR NO KEY UPDATE" + (
                "" if locks.may_wait and not locks.held else " SKIP LOCKED"
            )
        rows = run(self._connection, query + lock, [key])
        if rows:
            if locks is not None:
                locks.held = True
            return msgspec.msgpack.decode(rows[0][0], type=kind), rows[0][0]
        if locks is not None and run(self._connection, query, [key]):
            raise CountsHeld("Another transaction holds the counts of a cap.")
        # An instance has no row until it is first counted, which is done with all of its shards.
        return kind(), b""

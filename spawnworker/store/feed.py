"""Reading the feed: where each shard's events end, and the rows that hold them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.store.bulk import array, columns, run
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE

# A point in one shard's feed: the number of the next event, and the tag of the row before it.
Mark = tuple[int, int]


class FeedEnd(NamedTuple):
    """Where the feed of a running instance ends, shard by shard."""

    instance_id: int
    marks: tuple[Mark, ...]
    may_idle: bool
    version: int  # of the world that it plays


class FeedRow(NamedTuple):
    """Some events of one shard. Rows sort in the order in which readers must get them."""

    # In a commit, how many fences it comes after. In the table, that is added to when it was
    # written, in microseconds.
    order: int
    shard_id: int
    first: int
    size: int
    tag: int
    previous_tag: int
    body: bytes  # JSON Lines, compressed

    @property
    def shard_number(self) -> int:
        return self.shard_id % SHARD_IDS_PER_INSTANCE

    @property
    def end(self) -> Mark:
        return self.first + self.size, self.tag


class News(Struct, array_like=True, gc=False):
    """What one commit added to an instance's feed."""

    instance_id: int
    # Where the feed of each shard that it held had ended, by number.
    follows: dict[int, Mark]
    rows: list[FeedRow]

    @classmethod
    def bare(cls, instance_id: int) -> "News":
        """It says only that something has happened."""
        return cls(instance_id, {}, [])


_END = f"""
    instances.id, instances.idle_timeout IS NOT NULL,
    ARRAY(
        SELECT ARRAY[feed_end, feed_tag, version] FROM shards
        WHERE id >= instances.id * {SHARD_IDS_PER_INSTANCE}
          AND id < instances.id * {SHARD_IDS_PER_INSTANCE} + instances.shards
        ORDER BY id
    )
"""
_ENDS_BY_NAME = f"""
    SELECT instances.name, {_END} FROM games
    LEFT JOIN instances
        ON instances.game_id = games.id AND instances.name = ANY(%s::text[])
    WHERE games.name = %s
"""
_ENDS_BY_ID = f"SELECT {_END} FROM instances WHERE id = ANY(%s::bigint[])"

# OFFSET 0 keeps this a walk of the primary key for each shard, whatever the statistics say.
_ROWS = """
    SELECT (date_part('epoch', written_at) * 1e6)::bigint, wanted.shard_id,
        first, count, tag, previous_tag, body
    FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[]) AS wanted (shard_id, start, stop),
    LATERAL (
        SELECT first, count, tag, previous_tag, written_at, body FROM feed
        WHERE shard_id = wanted.shard_id AND first < wanted.stop AND first >= (
            SELECT first FROM feed WHERE shard_id = wanted.shard_id AND first <= wanted.start
            ORDER BY first DESC LIMIT 1
        )
        OFFSET 0
    ) AS found
"""


def ends_by_name(
    connection: Connection, game: str, names: Collection[str]
) -> dict[str, FeedEnd] | None:
    """Those of the instances that are running, all at one moment. None if there is no such game."""
    rows = run(connection, _ENDS_BY_NAME, [array(names), game])
    return {name: _end(*end) for name, *end in rows if name is not None} if rows else None


def ends_by_id(connection: Connection, instance_ids: Collection[int]) -> dict[int, FeedEnd]:
    rows = run(connection, _ENDS_BY_ID, [array(instance_ids)])
    return {row[0]: _end(*row) for row in rows}


def _end(instance_id: int, may_idle: bool, shards: list[list[int]]) -> FeedEnd:
    marks = tuple([(end, tag) for end, tag, _ in shards])
    return FeedEnd(instance_id, marks, may_idle, shards[0][2] if shards else 0)


def rows_holding(connection: Connection, wanted: Mapping[int, range]) -> dict[int, list[FeedRow]]:
    """For each shard id, what is left of the rows that hold that range of events, in order."""
    found: dict[int, list[FeedRow]] = defaultdict(list)
    if wanted:
        ranges = [(shard, events.start, events.stop) for shard, events in wanted.items()]
        for row in map(FeedRow._make, run(connection, _ROWS, columns(ranges))):
            found[row.shard_id].append(row)
        for rows in found.values():
            rows.sort(key=attrgetter("first"))
    return found

"""Reading the feed: where each shard's events end, and the rows that hold them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from spawnworker.store.bodies import expand
from spawnworker.store.bulk import array, columns, run
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE

# A point in one shard's feed: the number of the next event, and the tag of the row before it.
Mark = tuple[int, int]


class FeedEnd(NamedTuple):
    """Where the feed of a running instance ends, shard by shard."""

    instance_id: int
    marks: tuple[Mark, ...]
    may_idle: bool


class FeedRow(NamedTuple):
    first: int
    size: int
    tag: int
    previous_tag: int
    written_at: datetime
    body: bytes


_HEAD = f"""
    instances.id, instances.idle_timeout IS NOT NULL,
    ARRAY(
        SELECT ARRAY[feed_end, feed_tag] FROM shards
        WHERE id >= instances.id * {SHARD_IDS_PER_INSTANCE}
          AND id < instances.id * {SHARD_IDS_PER_INSTANCE} + instances.shards
        ORDER BY id
    )
"""
_HEADS_BY_NAME = f"""
    SELECT instances.name, {_HEAD} FROM games
    LEFT JOIN instances
        ON instances.game_id = games.id AND instances.name = ANY(%s::text[])
    WHERE games.name = %s
"""
_HEADS_BY_ID = f"SELECT {_HEAD} FROM instances WHERE id = ANY(%s::bigint[])"

# OFFSET 0 keeps this a walk of the primary key for each shard, whatever the statistics say.
_ROWS = """
    SELECT wanted.shard_id, found.*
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


def heads_by_name(
    connection: Connection, game: str, names: Collection[str]
) -> dict[str, FeedEnd] | None:
    """Those of the instances that are running, all at one moment. None if there is no such game."""
    rows = run(connection, _HEADS_BY_NAME, [array(names), game])
    return {name: _head(*head) for name, *head in rows if name is not None} if rows else None


def heads_by_id(connection: Connection, instance_ids: Collection[int]) -> dict[int, FeedEnd]:
    rows = run(connection, _HEADS_BY_ID, [array(instance_ids)])
    return {row[0]: _head(*row) for row in rows}


def _head(instance_id: int, may_idle: bool, marks: list[list[int]]) -> FeedEnd:
    return FeedEnd(instance_id, tuple((end, tag) for end, tag in marks), may_idle)


def rows_holding(connection: Connection, wanted: Mapping[int, range]) -> dict[int, list[FeedRow]]:
    """For each shard id, what is left of the rows that hold that range of events, in order."""
    found: dict[int, list[FeedRow]] = defaultdict(list)
    if wanted:
        ranges = [(shard, events.start, events.stop) for shard, events in wanted.items()]
        for shard, *row, body in run(connection, _ROWS, columns(ranges)):
            found[shard].append(FeedRow._make((*row, expand(body))))
        for rows in found.values():
            rows.sort()
    return found

"""Writing what steps have changed: pages, history, feed and shard rows, in one statement."""

import secrets
from functools import cache
from itertools import pairwise
from math import exp
from typing import Any

import msgspec
from sqlalchemy import Connection

from spawnworker.definition.times import MINUTE
from spawnworker.engine.model.events import encode_lines
from spawnworker.engine.model.state import FORMAT, ObjectPage, ScenePage, SpawnerPage
from spawnworker.store.bodies import compress
from spawnworker.store.bulk import columns, run
from spawnworker.store.shards import StoredShard

EVENTS_PER_FEED_ROW = 500

_encode = msgspec.msgpack.Encoder().encode
_BLANK_PAGES = (_encode(ScenePage()), _encode(SpawnerPage({})))

_STATEMENTS = {
    "new_pages": """
        INSERT INTO pages (shard_id, key, due_at, body)
        SELECT * FROM unnest(%s::bigint[], %s::text[], %s::bigint[], %b::bytea[])
    """,
    "changed_pages": """
        INSERT INTO pages (shard_id, key, due_at, body)
        SELECT * FROM unnest(%s::bigint[], %s::text[], %s::bigint[], %b::bytea[])
        ON CONFLICT (shard_id, key) DO UPDATE SET due_at = excluded.due_at, body = excluded.body
    """,
    "dead_pages": """
        DELETE FROM pages WHERE ctid = ANY(ARRAY(
            SELECT (SELECT ctid FROM pages WHERE shard_id = d.id AND key = d.key COLLATE "C")
            FROM unnest(%s::bigint[], %s::text[]) d(id, key)
        ))
    """,
    "history": """
        INSERT INTO history (shard_id, key, body)
        SELECT * FROM unnest(%s::bigint[], %s::text[], %b::bytea[])
    """,
    # Readers merge an instance's shards in order of written_at.
    "feed": """
        INSERT INTO feed (shard_id, first, count, tag, previous_tag, body, written_at)
        SELECT id, first, count, tag, previous_tag, body,
            statement_timestamp() + fences_passed * interval '1 microsecond'
        FROM unnest(
            %s::bigint[], %s::bigint[], %s::int[], %s::bigint[], %s::bigint[], %b::bytea[],
            %s::int[]
        ) new(id, first, count, tag, previous_tag, body, fences_passed)
    """,
    # As an upsert, it goes by the primary key whatever the planner believes of the table.
    "shards": f"""
        INSERT INTO shards (
            format, id, game_id, instance_id, number, revision, version, due_at, worked_at,
            live, spawn_rate, feed_end, feed_tag, head
        )
        SELECT {FORMAT}, * FROM unnest(
            %s::bigint[], %s::int[], %s::bigint[], %s::smallint[], %s::int[], %s::int[],
            %s::bigint[], %s::bigint[], %s::int[], %s::float8[], %s::bigint[], %s::bigint[],
            %b::bytea[]
        )
        ON CONFLICT (id) DO UPDATE SET
            format = excluded.format, revision = excluded.revision, version = excluded.version,
            due_at = excluded.due_at, worked_at = excluded.worked_at, live = excluded.live,
            spawn_rate = excluded.spawn_rate, feed_end = excluded.feed_end,
            feed_tag = excluded.feed_tag, head = excluded.head, retry_at = NULL, error = NULL
    """,
}


def new_tag() -> int:
    return secrets.randbits(63)


class Changes:
    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in _STATEMENTS}
        self.instances_with_news: set[int] = set()

    def add(self, shard: StoredShard) -> None:
        row = shard.row
        due = self._add_pages(shard)
        feed_end, feed_tag = self._add_events(shard)
        rate = row.spawn_rate * exp(max(-50, (row.worked_at - shard.time) / MINUTE))
        self._rows["shards"].append(
            (
                *(row.id, row.game_id, row.instance_id, row.number, shard.revision, shard.version),
                *(due, shard.time, shard.live, round(rate + shard.spawned, 3)),
                *(feed_end, feed_tag, _encode(shard.head)),
            )
        )

    def extend(self, other: "Changes") -> None:
        for name, rows in other._rows.items():
            self._rows[name] += rows
        self.instances_with_news |= other.instances_with_news

    def write(self, connection: Connection) -> None:
        parts = {name: rows for name, rows in self._rows.items() if rows}
        if parts:
            arrays = [column for rows in parts.values() for column in columns(rows)]
            run(connection, _combined(tuple(parts)), arrays)

    def _add_pages(self, shard: StoredShard) -> int | None:
        """Returns when the shard is next due."""
        id, rows, earliest = shard.row.id, self._rows, shard.rest_due
        for key, page in shard.pages.items():
            body, before, due = _encode(page), shard.stored.get(key), page.due()
            if due is not None and (earliest is None or due < earliest):
                earliest = due
            if body == before or (before is None and body in _BLANK_PAGES):
                continue
            body = compress(body)
            if due is None and isinstance(page, ObjectPage) and not page.living():
                rows["history"].append((id, key, body))
                if before is not None:
                    rows["dead_pages"].append((id, key))
            else:
                rows["changed_pages" if before else "new_pages"].append((id, key, due, body))
        return earliest

    def _add_events(self, shard: StoredShard) -> tuple[int, int]:
        """Returns the feed's new end, and the tag of its last row."""
        row, events = shard.row, shard.events
        end, tag = row.feed_end, row.feed_tag
        for fences_passed, (first, last) in enumerate(pairwise([0, *shard.fences, len(events)])):
            for start in range(first, last, EVENTS_PER_FEED_ROW):
                part = events[start : min(last, start + EVENTS_PER_FEED_ROW)]
                previous, tag, body = tag, new_tag(), compress(encode_lines(part))
                self._rows["feed"].append(
                    (row.id, end, len(part), tag, previous, body, fences_passed)
                )
                end += len(part)
                self.instances_with_news.add(row.instance_id)
        return end, tag


@cache
def _combined(names: tuple[str, ...]) -> str:
    *first, last = (_STATEMENTS[name] for name in names)
    parts = ", ".join(f"part{index} AS ({part})" for index, part in enumerate(first))
    return f"WITH {parts} {last}" if parts else last

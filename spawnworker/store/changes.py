"""Writing what steps have changed: pages, history, feed, keys and shard rows, in one statement."""

import secrets
from collections import defaultdict
from functools import cache
from itertools import pairwise
from math import exp
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from psycopg.errors import UniqueViolation
from sqlalchemy import Connection

from spawnworker.definition.times import MINUTE
from spawnworker.engine.context.facts import Facts
from spawnworker.engine.model.events import encode_lines
from spawnworker.engine.model.state import (
    FORMAT,
    ObjectPage,
    Page,
    ScenePage,
    SidePage,
    SpawnerPage,
)
from spawnworker.store import ledgers, objects, side_pages
from spawnworker.store.bodies import compress
from spawnworker.store.bulk import columns, run, unnest
from spawnworker.store.feed import FeedRow, Mark, News
from spawnworker.store.idempotency import KeyRow, KeyTaken
from spawnworker.store.shards import StoredShard

EVENTS_PER_FEED_ROW = 500

_encode = msgspec.msgpack.Encoder().encode
_BLANK_PAGES = (_encode(ScenePage()), _encode(SpawnerPage({})))


class _Page(NamedTuple):
    shard_id: int
    key: str
    due_at: int | None
    body: bytes
    labels: str | None = None


class _Shard(NamedTuple):
    id: int
    game_id: int
    instance_id: int
    number: int
    format: int
    revision: int
    version: int
    due_at: int | None
    worked_at: int
    live: int
    spawn_rate: float
    feed_end: int
    feed_tag: int
    head: bytes


_lasting = attrgetter("format", "revision", "version", "due_at", "live", "feed_end", "head")

_PAGES = unnest(_Page)
_INSERT_PAGES = f"INSERT INTO pages ({', '.join(_Page._fields)}) SELECT * FROM {_PAGES}"
_STATEMENTS = {
    "ledgers": ledgers.INSERT,
    "new_pages": _INSERT_PAGES,
    "changed_pages": f"""
        {_INSERT_PAGES} ON CONFLICT (shard_id, key) DO UPDATE
        SET due_at = excluded.due_at, body = excluded.body, labels = excluded.labels
    """,
    "dead_pages": """
        DELETE FROM pages WHERE ctid = ANY(ARRAY(
            SELECT (SELECT ctid FROM pages WHERE shard_id = d.id AND key = d.key COLLATE "C")
            FROM unnest(%s::bigint[], %s::text[]) d(id, key)
        ))
    """,
    "history": f"""
        INSERT INTO history (shard_id, key, body) SELECT shard_id, key, body FROM {_PAGES}
    """,
    # Readers merge an instance's shards by written_at. The rows of one statement would tie, so
    # their `order` is added to it as microseconds: a column of its own would widen every row of
    # the largest table, for the few steps that nest objects across shards.
    "feed": f"""
        INSERT INTO feed (shard_id, first, count, tag, previous_tag, body, written_at)
        SELECT shard_id, first, size, tag, previous_tag, body,
            statement_timestamp() + "order" * interval '1 microsecond'
        FROM {unnest(FeedRow)}
    """,
    "keys": f"""
        INSERT INTO idempotency_keys ({", ".join(KeyRow._fields)}) SELECT * FROM {unnest(KeyRow)}
    """,
    # As an upsert, it goes by the primary key whatever the planner believes of the table.
    "shards": f"""
        INSERT INTO shards ({", ".join(_Shard._fields)}) SELECT * FROM {unnest(_Shard)}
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
        self._rows: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._news: dict[int, News] = {}
        self.game_counts: dict[int, bytes] = {}

    @property
    def news(self) -> list[News]:
        """What it adds to each instance's feed. Readers may be told once it is committed."""
        return [news for news in self._news.values() if news.rows]

    def add(self, shard: StoredShard) -> None:
        """No step may follow: the shard's objects are left as they are stored."""
        row, pages_before = shard.row, self._pages_added()
        due = self._add_pages(shard)
        feed_end, feed_tag = self._add_events(shard)
        if ledger := ledgers.row_of(shard, row):
            self._rows["ledgers"].append(ledger)
        rate = row.spawn_rate * exp(max(-50, (row.worked_at - shard.time) / MINUTE))
        written = _Shard(
            id=row.id,
            game_id=row.game_id,
            instance_id=row.instance_id,
            number=row.number,
            format=FORMAT,
            revision=shard.revision,
            version=shard.version,
            due_at=due,
            worked_at=shard.time,
            live=shard.live,
            spawn_rate=round(rate + shard.spawned, 3),
            feed_end=feed_end,
            feed_tag=feed_tag,
            head=_encode(shard.head),
        )
        # Of the shards that a report locks, most often have nothing to show for it but the time.
        if self._pages_added() > pages_before or row.error or _lasting(written) != _lasting(row):
            self._rows["shards"].append(written)

    def _pages_added(self) -> int:
        return sum([len(self._rows.get(name, ())) for name in ("new_pages", "changed_pages")])

    def use_key(self, row: KeyRow) -> None:
        self._rows["keys"].append(row)

    def extend(self, other: "Changes") -> None:
        """Takes in the changes of other instances."""
        for name, rows in other._rows.items():
            self._rows[name] += rows
        self._news |= other._news
        self.game_counts |= other.game_counts

    def write(self, connection: Connection) -> None:
        for game_id, body in self.game_counts.items():
            run(connection, "UPDATE game_counts SET body = %b WHERE game_id = %s", [body, game_id])
        parts = {name: rows for name in _STATEMENTS if (rows := self._rows.get(name))}
        if parts:
            arrays = [column for rows in parts.values() for column in columns(rows)]
            try:
                run(connection, _combined(tuple(parts)), arrays)
            except UniqueViolation as error:
                if error.diag.table_name == "idempotency_keys":
                    raise KeyTaken from None
                raise

    def _add_pages(self, shard: StoredShard) -> int | None:
        """Returns when the shard is next due."""
        Facts.of_instance(shard).page_if_many()
        dues = [shard.rest_due]
        for key, page in list(shard.pages.items()):
            if isinstance(page, SidePage):
                continue
            dues.append(due := page.due())
            if isinstance(page, ObjectPage):
                self._add_objects(shard, key, page, due)
                continue
            if isinstance(page, ScenePage) and page.facts:
                Facts(shard, page, key[1:]).page_if_many()
            self._add_if_changed(shard, key, page, due)
        # Last, since the others move their bulk to these.
        for key, page in shard.pages.items():
            if isinstance(page, SidePage):
                self._add_if_changed(shard, key, page, None)
        return min([due for due in dues if due is not None], default=None)

    def _add_objects(self, shard: StoredShard, key: str, page: ObjectPage, due: int | None) -> None:
        id, living = shard.row.id, page.living()
        if not living:
            sides = side_pages.make_whole(shard, key, page) if shard.stored.get(key) else None
            self._rows["history"].append(_Page(id, key, None, compress(_encode(page))))
            if sides is not None:
                self._rows["dead_pages"] += [(id, each) for each in [key, *sides]]
            return
        if page.props_aside:
            side_pages.leave_out_props(shard, key, page)
        if (body := _encode(page)) != shard.stored.get(key):
            body = compress(body)
            if len(body) > side_pages.HEAVY_PAGE_BYTES and side_pages.lighten(shard, key, page):
                body = compress(_encode(page))
            is_large = shard.live * shard.head.shards >= objects.LABELLED_FROM
            labels = objects.labels_of(shard.row.instance_id, living) if is_large else None
            self._add_page(shard, _Page(id, key, due, body, labels))

    def _add_if_changed(self, shard: StoredShard, key: str, page: Page, due: int | None) -> None:
        body, before = _encode(page), shard.stored.get(key)
        if body != before and not (before is None and body in _BLANK_PAGES):
            self._add_page(shard, _Page(shard.row.id, key, due, compress(body)))

    def _add_page(self, shard: StoredShard, page: _Page) -> None:
        self._rows["changed_pages" if shard.stored.get(page.key) else "new_pages"].append(page)

    def _add_events(self, shard: StoredShard) -> Mark:
        """Returns the new end of the shard's feed."""
        row, events = shard.row, shard.events
        end, tag = row.feed_end, row.feed_tag
        news = self._news.setdefault(row.instance_id, News(row.instance_id, {}, []))
        news.follows[row.number] = end, tag
        for fences_passed, (first, last) in enumerate(pairwise([0, *shard.fences, len(events)])):
            for start in range(first, last, EVENTS_PER_FEED_ROW):
                part = events[start : min(last, start + EVENTS_PER_FEED_ROW)]
                body = compress(encode_lines(part))
                written = FeedRow(fences_passed, row.id, end, len(part), new_tag(), tag, body)
                self._rows["feed"].append(written)
                news.rows.append(written)
                end, tag = written.end
        return end, tag


@cache
def _combined(names: tuple[str, ...]) -> str:
    *first, last = (_STATEMENTS[name] for name in names)
    parts = ", ".join(f"part{index} AS ({part})" for index, part in enumerate(first))
    return f"WITH {parts} {last}" if parts else last

"""Reading from PostgreSQL the events that follow cursors."""

import heapq
import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import (
    DEFAULT_LIMIT,
    MOST_EVENTS,
    Ended,
    Page,
    Wanted,
    page_of,
)
from spawnworker.store import feed
from spawnworker.store.database import transaction
from spawnworker.store.feed import FeedEnd, FeedRow, Mark
from spawnworker.store.instances import touch
from spawnworker.store.tables import shard_id

_MOST_EVENTS_FETCHED = 50_000  # for one answer; instances past that only learn that there is more


class Reading(NamedTuple):
    # What follows each instance's cursor. Quiet instances are left out.
    answers: dict[str, Page | Ended]
    # Where the feeds of those that are running ended at that moment.
    ends: dict[str, FeedEnd]


def read(
    backend: Backend, game: str, cursors: Mapping[str, Cursor], *, scene: str | None = None
) -> dict[str, Page | Ended]:
    """What follows each instance's cursor, without waiting. Quiet instances are left out."""
    return read_pages(backend, game, cursors, Wanted(scene)).answers


def read_pages(
    backend: Backend, game: str, cursors: Mapping[str, Cursor], wanted: Wanted
) -> Reading:
    with transaction(backend.db) as connection:
        ends = ends_of(connection, game, list(cursors))
        answers = read_to(connection, cursors, ends, wanted)
        if may_idle := [end.instance_id for end in ends.values() if end.may_idle]:
            touch(connection, may_idle)
    return Reading(answers, ends)


def read_to(
    connection: Connection,
    cursors: Mapping[str, Cursor],
    ends: Mapping[str, FeedEnd],
    wanted: Wanted,
) -> dict[str, Page | Ended]:
    """Only so many events are looked at, so a filtered page may hold none and still have `more`."""
    limit = min(wanted.limit, MOST_EVENTS)
    reach = max(limit, DEFAULT_LIMIT) if wanted.is_filtered else limit
    answers: dict[str, Page | Ended] = {}
    behind: list[str] = []
    ranges: dict[int, range] = {}
    room = _MOST_EVENTS_FETCHED
    # In random order, so that busy instances cannot keep the same others waiting.
    for name in random.sample(list(cursors), len(cursors)):
        cursor, end = cursors[name], ends.get(name)
        if end is None:
            answers[name] = "stopped"
        elif not _may_lead_to(cursor, end):
            answers[name] = "stale"
        elif cursor.marks == end.marks:
            continue
        elif room <= 0:
            answers[name] = Page(b"", cursor, more=True)
        else:
            behind.append(name)
            for shard, _, unread in _unread(cursor, end):
                ranges[shard] = unread[:reach]
                room -= len(unread[: max(limit, DEFAULT_LIMIT)])  # rows come whole
    rows = feed.rows_holding(connection, ranges)
    for name in behind:
        cursor, end = cursors[name], ends[name]
        shards = [(rows[id], mark, ranges[id].stop) for id, mark, _ in _unread(cursor, end)]
        if all(_unbroken(*shard) for shard in shards):
            merged = _in_order_of_writing([own for own, _, _ in shards], end)
            answers[name] = page_of(merged, cursor, end.marks, wanted)
        else:
            answers[name] = "stale"
    return answers


def ends_of(connection: Connection, game: str, names: list[str]) -> dict[str, FeedEnd]:
    # PostgreSQL takes neither NUL nor lone surrogates, and no name holds them.
    ends = feed.ends_by_name(connection, game, names) if game.isprintable() else None
    if ends is None:
        raise NotFound(f"There is no game {game!r}.")
    return ends


def _may_lead_to(cursor: Cursor, end: FeedEnd) -> bool:
    return (
        cursor.instance_id == end.instance_id
        and len(cursor.marks) == len(end.marks)
        and all(
            mark == last or mark[0] < last[0]
            for mark, last in zip(cursor.marks, end.marks, strict=True)
        )
    )


def _unread(cursor: Cursor, end: FeedEnd) -> Iterator[tuple[int, Mark, range]]:
    """The id of each shard that has news, the cursor's mark in it, and those events' numbers."""
    for number, (mark, last) in enumerate(zip(cursor.marks, end.marks, strict=True)):
        if mark != last:
            yield shard_id(end.instance_id, number), mark, range(mark[0], last[0])


def _unbroken(rows: list[FeedRow], mark: Mark, stop: int) -> bool:
    """Whether the rows lead from the mark to `stop`, in the same history and with no gap."""
    position, tag = mark
    for row in rows:
        if not row.first <= position < row.first + row.size:
            return False
        if tag != (row.previous_tag if position == row.first else row.tag):
            return False
        position, tag = row.end
    return position >= stop


def _in_order_of_writing(shards: list[list[FeedRow]], end: FeedEnd) -> Iterator[FeedRow]:
    """So that a parent in one shard comes before its contents in another."""
    last_fetched = {rows[-1].end for rows in shards}
    for row in heapq.merge(*shards):
        yield row
        # A shard's rows that were not fetched may be older than the others' that were.
        if row.end in last_fetched and row.end != end.marks[row.shard_number]:
            return

"""Snapshots, and the events after them. Together they are exactly the live objects."""

import heapq
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.engine.model.events import ObjectView
from spawnworker.engine.spawning.population import view_in
from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.store import feed
from spawnworker.store.database import transaction
from spawnworker.store.feed import FeedEnd, FeedRow, Mark
from spawnworker.store.instances import not_running, touch
from spawnworker.store.shards import live_things
from spawnworker.store.tables import shard_id

DEFAULT_LIMIT = 1_000
MOST_EVENTS = 10_000  # from one instance in one answer
_MOST_EVENTS_FETCHED = 50_000  # for one answer; instances past that only learn that there is more

Ended = Literal["stale", "stopped"]


class Snapshot(Struct):
    """The live objects at one moment, parents first, and the cursor for what happens next."""

    objects: list[ObjectView]
    cursor: str


@dataclass(frozen=True, slots=True)
class Page:
    lines: bytes  # the events, as JSON Lines
    cursor: Cursor
    more: bool


def snapshot(
    backend: Backend,
    game: str,
    instance: str,
    *,
    scene: str | None = None,
    type: str | None = None,
    spawner: str | None = None,
) -> Snapshot:
    with transaction(backend.db, snapshot=True) as connection:
        _, revision = backend.games.find(connection, game)
        head = _heads(connection, game, [instance]).get(instance)
        if head is None:
            raise not_running(game, instance)
        things = live_things(connection, head.instance_id, scene)
    if head.may_idle:
        with transaction(backend.db) as connection:
            touch(connection, [head.instance_id])
    views = [view_in(revision, thing) for thing in things if type in (None, thing.type)]
    if spawner is not None:
        views = [view for view in views if view.spawner == spawner]
    return Snapshot(views, str(Cursor(head.instance_id, head.marks)))


def read(
    backend: Backend,
    game: str,
    cursors: Mapping[str, Cursor],
    *,
    scene: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> dict[str, Page | Ended]:
    """What follows each instance's cursor, without waiting. Quiet instances are left out.

    Only so many events are looked at, so a page for one scene may hold none and still have `more`.
    """
    limit = min(limit, MOST_EVENTS)
    reach = limit if scene is None else max(limit, DEFAULT_LIMIT)
    answers: dict[str, Page | Ended] = {}
    behind: list[str] = []
    wanted: dict[int, range] = {}
    with transaction(backend.db) as connection:
        heads = _heads(connection, game, list(cursors))
        room = _MOST_EVENTS_FETCHED
        # In random order, so that busy instances cannot keep the same others waiting.
        for name in random.sample(list(cursors), len(cursors)):
            cursor, head = cursors[name], heads.get(name)
            if head is None:
                answers[name] = "stopped"
            elif not _may_lead_to(cursor, head):
                answers[name] = "stale"
            elif cursor.marks == head.marks:
                continue
            elif room <= 0:
                answers[name] = Page(b"", cursor, more=True)
            else:
                behind.append(name)
                for shard, unread in _unread(cursor, head):
                    wanted[shard] = unread[:reach]
                    room -= len(unread[: max(limit, DEFAULT_LIMIT)])  # rows come whole
        rows = feed.rows_holding(connection, wanted)
        if may_idle := [head.instance_id for head in heads.values() if head.may_idle]:
            touch(connection, may_idle)
    for name in behind:
        cursor, head = cursors[name], heads[name]
        ranges = {shard: wanted[shard] for shard, _ in _unread(cursor, head)}
        answers[name] = _page(cursor, head, ranges, rows, scene, limit)
    return answers


def _heads(connection: Connection, game: str, names: list[str]) -> dict[str, FeedEnd]:
    # PostgreSQL takes neither NUL nor lone surrogates, and no name holds them.
    heads = feed.heads_by_name(connection, game, names) if game.isprintable() else None
    if heads is None:
        raise NotFound(f"There is no game {game!r}.")
    return heads


def _may_lead_to(cursor: Cursor, head: FeedEnd) -> bool:
    return (
        cursor.instance_id == head.instance_id
        and len(cursor.marks) == len(head.marks)
        and all(
            mark == end or mark[0] < end[0]
            for mark, end in zip(cursor.marks, head.marks, strict=True)
        )
    )


def _unread(cursor: Cursor, head: FeedEnd) -> Iterator[tuple[int, range]]:
    """The id of each shard that has news, and the numbers of those events."""
    for number, (mark, end) in enumerate(zip(cursor.marks, head.marks, strict=True)):
        if mark != end:
            yield shard_id(head.instance_id, number), range(mark[0], end[0])


def _page(
    cursor: Cursor,
    head: FeedEnd,
    ranges: Mapping[int, range],
    rows: Mapping[int, list[FeedRow]],
    scene: str | None,
    limit: int,
) -> Page | Ended:
    marks = list(cursor.marks)
    first_shard = shard_id(head.instance_id, 0)
    queues = []
    for shard, events in ranges.items():
        number = shard - first_shard
        if not _unbroken(marks[number], rows[shard], events.stop):
            return "stale"
        queues.append([(row.written_at, number, row) for row in rows[shard]])

    # In the order of writing, so that a parent in one shard comes before its contents in another.
    parts = []
    for _, number, row in heapq.merge(*queues):
        lines, passed = _take(row, marks[number][0] - row.first, limit, scene)
        parts.append(lines)
        marks[number] = (row.first + passed, row.tag)
        limit -= lines.count(b"\n")
        # A shard's rows that were not fetched may be older than the others' that were.
        unfetched = row is rows[first_shard + number][-1] and marks[number] != head.marks[number]
        if unfetched or not limit:
            break
    after = Cursor(head.instance_id, tuple(marks))
    return Page(b"".join(parts), after, after.marks != head.marks)


def _unbroken(mark: Mark, rows: list[FeedRow], stop: int) -> bool:
    """Whether the rows lead from the mark to `stop`, in the same history and with no gap."""
    position, tag = mark
    for row in rows:
        if not row.first <= position < row.first + row.size:
            return False
        if tag != (row.previous_tag if position == row.first else row.tag):
            return False
        position, tag = row.first + row.size, row.tag
    return position >= stop


def _take(row: FeedRow, skipped: int, limit: int, scene: str | None) -> tuple[bytes, int]:
    """Up to `limit` of a row's events after those skipped, and how far into the row that leads."""
    if scene is None and not skipped and row.size <= limit:
        return row.body, row.size
    lines = row.body.splitlines(keepends=True)
    numbers: Sequence[int] = range(skipped, row.size)
    if scene is not None:
        quoted = msgspec.json.encode(scene)
        numbers = [n for n in numbers if quoted in lines[n] and _concerns(lines[n], scene)]
    passed = numbers[limit] if len(numbers) > limit else row.size
    return b"".join([lines[n] for n in numbers[:limit]]), passed


class _Whereabouts(Struct):
    """As much of an event, or of its object, as tells which scenes it concerns."""

    scene: str | None = None
    from_scene: str | None = None
    object: "_Whereabouts | None" = None


_read_whereabouts = msgspec.json.Decoder(_Whereabouts).decode


def _concerns(line: bytes, scene: str) -> bool:
    event = _read_whereabouts(line)
    return scene in (event.scene, event.from_scene, event.object and event.object.scene)

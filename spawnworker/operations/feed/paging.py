"""Cutting a page of events out of feed rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct

from spawnworker.operations.feed.cursors import Cursor
from spawnworker.store.bodies import expand
from spawnworker.store.feed import FeedRow, Mark

DEFAULT_LIMIT = 1_000
MOST_EVENTS = 10_000  # from one instance in one answer

Ended = Literal["stale", "stopped"]


@dataclass(slots=True)
class Page:
    lines: bytes  # the events, as JSON Lines
    cursor: Cursor
    more: bool


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which events a reader wants, and how many of an instance's at a time."""

    scene: str | None = None
    limit: int = DEFAULT_LIMIT
    # Leaves out what is other players' own.
    player: str | None = None

    @property
    def is_filtered(self) -> bool:
        return self.scene is not None or self.player is not None


def page_of(rows: Iterable[FeedRow], cursor: Cursor, end: tuple[Mark, ...], wanted: Wanted) -> Page:
    """The rows are those after the cursor, in order. The feed goes on as far as `end`."""
    marks, parts, room = list(cursor.marks), [], min(wanted.limit, MOST_EVENTS)
    for row in rows:
        number = row.shard_number
        lines, passed = _take(row, marks[number][0] - row.first, room, wanted)
        parts.append(lines)
        marks[number] = (row.first + passed, row.tag)
        room -= lines.count(b"\n")
        if not room:
            break
    after = Cursor(cursor.instance_id, tuple(marks))
    return Page(b"".join(parts), after, after.marks != end)


def _take(row: FeedRow, skipped: int, limit: int, wanted: Wanted) -> tuple[bytes, int]:
    """Up to `limit` of a row's events after those skipped, and how far into the row that leads."""
    body = expand(row.body)
    if not wanted.is_filtered and not skipped and row.size <= limit:
        return body, row.size
    lines = body.splitlines(keepends=True)
    numbers: Sequence[int] = range(skipped, row.size)
    if (scene := wanted.scene) is not None:
        quoted = msgspec.json.encode(scene)
        numbers = [n for n in numbers if quoted in lines[n] and _concerns(lines[n], scene)]
    if (player := wanted.player) is not None:
        numbers = [n for n in numbers if _owner(lines[n]) in (None, player)]
    passed = numbers[limit] if len(numbers) > limit else row.size
    return b"".join([lines[n] for n in numbers[:limit]]), passed


class _Subject(Struct):
    """As much of an event, or of its object, as tells which scenes and player it concerns."""

    scene: str | None = None
    from_scene: str | None = None
    owner: str | None = None
    player: str | None = None
    object: "_Subject | None" = None


_read_subject = msgspec.json.Decoder(_Subject).decode


def _concerns(line: bytes, scene: str) -> bool:
    event = _read_subject(line)
    return scene in (event.scene, event.from_scene, event.object and event.object.scene)


def _owner(line: bytes) -> str | None:
    """A gift is its player's own too."""
    event = _read_subject(line)
    return event.owner or event.player or (event.object.owner if event.object else None)

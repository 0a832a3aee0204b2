"""What game servers read: snapshots, the events after them, and waiting for more."""

from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import DEFAULT_LIMIT, MOST_EVENTS, Ended, Page, Wanted
from spawnworker.operations.feed.reading import read
from spawnworker.operations.feed.snapshots import Snapshot, snapshot

__all__ = [
    "DEFAULT_LIMIT",
    "MOST_EVENTS",
    "Cursor",
    "Ended",
    "Page",
    "Snapshot",
    "Wanted",
    "read",
    "snapshot",
]

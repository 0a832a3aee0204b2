"""What game servers read: snapshots, the events after them, and waiting for more."""

from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.reading import (
    DEFAULT_LIMIT,
    MOST_EVENTS,
    Ended,
    Page,
    Snapshot,
    read,
    snapshot,
)

__all__ = [
    "DEFAULT_LIMIT",
    "MOST_EVENTS",
    "Cursor",
    "Ended",
    "Page",
    "Snapshot",
    "read",
    "snapshot",
]

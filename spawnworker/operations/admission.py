"""Sharing a process's few database connections, so that no one caller can take them all."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from spawnworker.errors import Unavailable


class Overloaded(Unavailable):
    """The caller already has its share of the work in hand."""


@dataclass(slots=True)
class _Lane:
    turns: threading.Semaphore
    present: int = 0


class Admission:
    """Lets `width` callers of each key in at a time. Up to `queue` more wait, but not for long."""

    def __init__(self, *, width: int, queue: int, patience_seconds: float) -> None:
        self._width = max(width, 1)
        self._queue = queue
        self._patience = patience_seconds
        self._lanes: dict[str, _Lane] = {}
        self._lock = threading.Lock()

    @contextmanager
    def enter(self, key: str) -> Iterator[None]:
        with self._lock:
            lane = self._lanes.get(key) or _Lane(threading.Semaphore(self._width))
            self._lanes[key] = lane
            lane.present += 1
            has_room = lane.present <= self._width + self._queue
        try:
            if not (has_room and lane.turns.acquire(timeout=self._patience)):
                raise Overloaded("Too many calls are waiting their turn. Try again shortly.")
            try:
                yield
            finally:
                lane.turns.release()
        finally:
            with self._lock:
                lane.present -= 1
                if not lane.present:
                    del self._lanes[key]

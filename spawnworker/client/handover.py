"""News that a background thread has fetched, on its way to the game's main loop."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from spawnworker.client.mirror import Mirror
from spawnworker.client.modes import Mode

MOST_CHANGES = 1_000  # In one poll, so that a large snapshot is spread over frames.


class Handover:
    """The thread waits while the loop takes. So news is bounded, and only one touches a mirror."""

    def __init__(self, mode: Mode) -> None:
        self.error: Exception | None = None  # What ended the thread.
        self._mirrors: deque[Mirror[Any]] = deque()
        self._given, self._taken = mode.bell(), mode.bell()
        self._closed = False

    async def give(self, mirrors: Iterable[Mirror[Any]]) -> None:
        self._mirrors += [mirror for mirror in mirrors if mirror.has_news]
        while self._mirrors and not self._closed:
            self._given.ring()
            await self._taken.wait(60)

    async def take(self, wait: float) -> None:
        """Call back with what has come, waiting that long if nothing has."""
        await self._given.wait(0 if self._mirrors else wait)
        left = MOST_CHANGES
        while self._mirrors and left:
            left -= await self._mirrors[0].deliver(left)
            if not self._mirrors[0].has_news:
                self._mirrors.popleft()
        if not self._mirrors:
            self._taken.ring()

    def close(self) -> None:
        self._closed = True
        self._taken.ring()

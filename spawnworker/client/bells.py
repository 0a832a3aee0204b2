"""How one thread or task wakes another."""

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class Bell(ABC):
    """Any thread may ring it, and one waits for it. A ring that comes before the wait counts."""

    @abstractmethod
    def ring(self) -> None: ...

    @abstractmethod
    async def wait(self, seconds: float) -> None:
        """Until it rings, or for that long."""


class BlockingBell(Bell):
    def __init__(self) -> None:
        self._rung = threading.Event()

    def ring(self) -> None:
        if not self._rung.is_set():
            self._rung.set()

    async def wait(self, seconds: float) -> None:
        self._rung.wait(seconds)
        self._rung.clear()


class AwaitedBell(Bell):
    def __init__(self) -> None:
        import asyncio  # Slow to import, and blocking programs have no use for it.

        self._running_loop = asyncio.get_running_loop
        self._rung = asyncio.Event()
        self._loop: AbstractEventLoop | None = None
        self._thread = 0

    def ring(self) -> None:
        if self._rung.is_set():
            return
        loop = self._loop
        if loop is None or loop.is_closed() or threading.get_ident() == self._thread:
            self._rung.set()
        else:
            loop.call_soon_threadsafe(self._rung.set)

    async def wait(self, seconds: float) -> None:
        self._loop, self._thread = self._running_loop(), threading.get_ident()
        timer = self._loop.call_later(seconds, self._rung.set)
        try:
            await self._rung.wait()
        finally:
            timer.cancel()
        self._rung.clear()

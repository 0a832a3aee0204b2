"""One implementation for blocking and for asyncio programs.

Everything in this package is written once, as coroutines that wait only through a `Mode`.
`Blocking` waits by blocking, so there a coroutine never suspends and needs no event loop.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import update_wrapper, wraps
from inspect import isawaitable
from threading import Event, Thread
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, cast, overload

import httpx

Params = ParamSpec("Params")
Result = TypeVar("Result")
Chore = Callable[[], Coroutine[Any, Any, None]]


class Mode(ABC):
    """A way to wait."""

    @abstractmethod
    def deliver(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """What the caller of a public method gets: its result, or something to await."""

    @abstractmethod
    async def settle(self, returned: object) -> None:
        """Wait for what a callback returned, if it is something to wait for."""

    @abstractmethod
    async def send(self, request: httpx.Request) -> httpx.Response: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def repeating(self, chore: Chore, seconds: float) -> AbstractAsyncContextManager[None]:
        """Do the chore again and again in the background, while the block runs."""


class Blocking(Mode):
    def __init__(self) -> None:
        self._http = httpx.Client()

    def deliver(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        try:
            coroutine.send(None)
        except StopIteration as finished:
            return finished.value
        raise AssertionError("a coroutine suspended in blocking mode")

    async def settle(self, returned: object) -> None:
        if isawaitable(returned):
            raise TypeError("An `async def` callback needs AsyncClient.")

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self._http.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self._http.close()

    @asynccontextmanager
    async def repeating(self, chore: Chore, seconds: float) -> AsyncIterator[None]:
        over = Event()

        def repeat() -> None:
            while not over.wait(seconds):
                self.deliver(chore())

        thread = Thread(target=repeat, name="spawnworker-reports", daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()


class Awaiting(Mode):
    def __init__(self) -> None:
        import asyncio  # Slow to import, and blocking programs have no use for it.

        self._asyncio = asyncio
        self._http = httpx.AsyncClient()

    def deliver(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        return coroutine

    async def settle(self, returned: object) -> None:
        if isawaitable(returned):
            await returned

    async def send(self, request: httpx.Request) -> httpx.Response:
        return await self._http.send(request)

    async def sleep(self, seconds: float) -> None:
        await self._asyncio.sleep(seconds)

    async def close(self) -> None:
        await self._http.aclose()

    @asynccontextmanager
    async def repeating(self, chore: Chore, seconds: float) -> AsyncIterator[None]:
        async def repeat() -> None:
            while True:
                await self._asyncio.sleep(seconds)
                await chore()

        task = self._asyncio.create_task(repeat())
        try:
            yield
        finally:
            task.cancel()
            await self._asyncio.wait([task])


AnyMode = TypeVar("AnyMode", bound=Mode, covariant=True)


class InMode(Protocol[AnyMode]):
    @property
    def mode(self) -> AnyMode: ...


class call(Generic[Params, Result]):
    """Makes a coroutine method plain on blocking objects, and leaves it awaitable on the others."""

    def __init__(self, method: Callable[Concatenate[Any, Params], Awaitable[Result]]) -> None:
        self.coroutine = method  # What code in this package awaits, whatever the mode.
        update_wrapper(cast(Any, self), method)

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: InMode[Blocking], owner: type) -> Callable[Params, Result]: ...
    @overload
    def __get__(
        self, holder: InMode[Awaiting], owner: type
    ) -> Callable[Params, Coroutine[Any, Any, Result]]: ...
    def __get__(self, holder: Any, owner: type) -> Any:
        if holder is None:
            return self

        @wraps(self.coroutine)
        def bound(*args: Params.args, **kwargs: Params.kwargs) -> Any:
            return holder.mode.deliver(self.coroutine(holder, *args, **kwargs))

        return bound

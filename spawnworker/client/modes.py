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
from threading import Thread
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    cast,
    overload,
)

import httpx

from spawnworker.client.bells import AwaitedBell, Bell, BlockingBell

if TYPE_CHECKING:
    from spawnworker.client.sockets import Socket

Params = ParamSpec("Params")
Result = TypeVar("Result")
Job = Coroutine[Any, Any, None]


class Mode(ABC):
    """A way to wait."""

    def __init__(self) -> None:
        self.tls = httpx.create_ssl_context()  # Requests and the stream trust the same authorities.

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
    async def open_socket(self, url: str, **options: Any) -> "Socket": ...

    @abstractmethod
    def bell(self) -> Bell: ...

    @abstractmethod
    def in_background(self, job: Job) -> AbstractAsyncContextManager[None]:
        """Run the job beside the block. The block must tell it to end before it does so itself."""


class Blocking(Mode):
    def __init__(self) -> None:
        super().__init__()
        self._http = httpx.Client(verify=self.tls)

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

    async def open_socket(self, url: str, **options: Any) -> "Socket":
        from spawnworker.client.sockets import BlockingSocket

        return await BlockingSocket.open(url, **options)

    def bell(self) -> Bell:
        return BlockingBell()

    @asynccontextmanager
    async def in_background(self, job: Job) -> AsyncIterator[None]:
        thread = Thread(target=self.deliver, args=[job], name="spawnworker", daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join()


class Awaiting(Mode):
    def __init__(self) -> None:
        import asyncio  # Slow to import, and blocking programs have no use for it.

        super().__init__()
        self._asyncio = asyncio
        self._http = httpx.AsyncClient(verify=self.tls)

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

    async def open_socket(self, url: str, **options: Any) -> "Socket":
        from spawnworker.client.sockets import AwaitedSocket

        return await AwaitedSocket.open(url, **options)

    def bell(self) -> Bell:
        return AwaitedBell()

    @asynccontextmanager
    async def in_background(self, job: Job) -> AsyncIterator[None]:
        task = self._asyncio.create_task(job)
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

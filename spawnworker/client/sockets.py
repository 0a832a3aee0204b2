"""A WebSocket for each way of waiting. The library is slow to import, so this module is too."""

import socket
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Self

from websockets.asyncio import client as awaited
from websockets.exceptions import WebSocketException
from websockets.sync import client as blocking

# All that can go wrong with a socket. ImportError is for a SOCKS proxy without its library.
FAILURES = (OSError, EOFError, ValueError, ImportError, WebSocketException)

_OPTIONS: dict[str, Any] = {
    "compression": None,
    "max_size": None,
    "user_agent_header": None,
}


class Socket(ABC):
    @classmethod
    @abstractmethod
    async def open(cls, url: str, **options: Any) -> Self: ...

    @abstractmethod
    async def send(self, text: bytes) -> None: ...

    @abstractmethod
    async def receive(self) -> bytes: ...

    @abstractmethod
    def abort(self) -> None:
        """Cut it without a goodbye, which also ends a `send` that the other side holds up."""


class BlockingSocket(Socket):
    def __init__(self, connection: blocking.ClientConnection) -> None:
        self._connection = connection

    @classmethod
    async def open(cls, url: str, **options: Any) -> Self:
        return cls(blocking.connect(url, **_OPTIONS, **options).__enter__())

    async def send(self, text: bytes) -> None:
        self._connection.send(text, text=True)

    async def receive(self) -> bytes:
        return self._connection.recv(decode=False)

    def abort(self) -> None:
        with suppress(OSError):  # It is closed already.
            self._connection.socket.shutdown(socket.SHUT_RDWR)


class AwaitedSocket(Socket):
    def __init__(self, connection: awaited.ClientConnection) -> None:
        self._connection = connection

    @classmethod
    async def open(cls, url: str, **options: Any) -> Self:
        return cls(await awaited.connect(url, **_OPTIONS, **options))

    async def send(self, text: bytes) -> None:
        await self._connection.send(text, text=True)

    async def receive(self) -> bytes:
        return await self._connection.recv(decode=False)

    def abort(self) -> None:
        self._connection.transport.abort()

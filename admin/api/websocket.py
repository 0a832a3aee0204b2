"""A WebSocket on the socket of a Gunicorn request. The library `websockets` speaks the protocol."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NoReturn

from flask import Request, Response
from websockets import http11
from websockets.datastructures import Headers
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.server import ServerProtocol
from werkzeug.exceptions import BadRequest

# A client is pinged after this much silence, and dropped if it takes no data for as long.
QUIET_SECONDS = 20.0
MOST_PINGS_UNANSWERED = 2
_CLOSING_SECONDS = 1


class Handled(Response):
    """For a view to return once its WebSocket has ended."""

    default_status = 101

    def __call__(self, *_: Any) -> NoReturn:
        raise StopIteration  # Gunicorn's sign to close the connection without a response


class WebSocket:
    """One thread reads its messages, and any may send. A broken connection raises nothing."""

    def __init__(self, request: Request, most_bytes: int) -> None:
        """Answers the handshake."""
        answer = ServerProtocol().accept(http11.Request(request.path, Headers(request.headers)))
        if answer.status_code != 101:
            raise BadRequest("This is no valid WebSocket handshake.")
        self._socket: socket.socket = request.environ["gunicorn.socket"]
        self._socket.settimeout(QUIET_SECONDS)
        self._protocol = ServerProtocol(state=State.OPEN, max_size=most_bytes)
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._write(answer.serialize())

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN and not self._ended.is_set()

    def messages(self) -> Iterator[bytes]:
        """Until the connection ends."""
        message = bytearray()
        while data := self._read():
            with self._lock:
                self._protocol.receive_data(data)
                frames = self._protocol.events_received()
                self._flush()
            for frame in frames:
                if isinstance(frame, Frame) and frame.opcode in DATA_OPCODES and self.is_open:
                    message += frame.data
                    if frame.fin:
                        yield bytes(message)
                        message.clear()
        self._ended.set()

    def send(self, text: bytes) -> None:
        with self._lock:
            if self.is_open:
                self._protocol.send_text(text)
                self._flush()

    def close(self, code: int) -> None:
        """Gives the client a moment to agree, so that it gets all that was sent before."""
        with self._lock:
            if self.is_open:
                self._protocol.send_close(code)
                self._flush()
        self._ended.wait(_CLOSING_SECONDS)
        self._drop()

    def _read(self) -> bytes:
        for _ in range(MOST_PINGS_UNANSWERED + 1):
            try:
                return self._socket.recv(65_536)
            except TimeoutError:
                with self._lock:
                    if self.is_open:
                        self._protocol.send_ping(b"")
                        self._flush()
            except OSError:
                break
        return b""

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._write(data)

    def _write(self, data: bytes) -> None:
        """Empty data ends the sending side. Unlike `sendall`, it times each piece apart."""
        rest = memoryview(data)
        try:
            if not rest:
                self._socket.shutdown(socket.SHUT_WR)
            while rest:
                rest = rest[self._socket.send(rest) :]
        except OSError:
            self._drop()

    def _drop(self) -> None:
        self._ended.set()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

"""Requests: the address, the token, and trying again without doing anything twice."""

import json
import os
import random
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic
from urllib.parse import quote

import httpx
import msgspec

from spawnworker.client.data import Json
from spawnworker.client.errors import ClientError, Unreachable, refusal
from spawnworker.client.modes import AnyMode

if TYPE_CHECKING:
    from spawnworker.client.sockets import Socket

FIRST_DELAY = 0.1
LONGEST_DELAY = 5.0
CONNECT_TIMEOUT = 5.0

_encode = json.JSONEncoder(allow_nan=False).encode


class Backoff:
    """Pauses that double. Their jitter keeps a fleet from coming back all at once."""

    def __init__(self, longest: float = LONGEST_DELAY) -> None:
        self._longest, self._ceiling = longest, FIRST_DELAY

    def next(self) -> float:
        ceiling, self._ceiling = self._ceiling, min(self._ceiling * 2, self._longest)
        return random.uniform(ceiling / 2, ceiling)


def segment(name: str, *, slashes: bool = False) -> str:
    """A name as one part of a path. What would lead to another path is refused."""
    if name in ("", ".", "..") or ("/" in name and not slashes) or not name.isprintable():
        raise ClientError(f"{name!a} is not a name.")
    return quote(name, safe="")


def to_json(body: object) -> bytes:
    # The standard library refuses NaN. msgspec would send null, which unsets a fact.
    try:
        return _encode(body).encode()
    except (TypeError, ValueError) as error:
        raise ClientError(f"This cannot be sent as JSON: {error}.") from None


def new_key() -> str:
    return os.urandom(16).hex()


def present(**values: Any) -> dict[str, Any]:
    """The arguments that were given."""
    return {name: value for name, value in values.items() if value is not None}


def is_outage(status: int) -> bool:
    """Whether the same request may get another answer. Proxies have many statuses past 504."""
    return status == 429 or status >= 502


class Wire(Generic[AnyMode]):
    """The connections to one server."""

    def __init__(
        self,
        mode: AnyMode,
        url: httpx.URL,
        token: str,
        patience: float,
        timeout: float,
        streams: bool,
    ) -> None:
        self.mode = mode
        self.streams = streams
        self._api = str(url).rstrip("/") + "/api/v1"
        self._address = f"{url.scheme}://{url.netloc.decode()}"  # Without any password.
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": "spawnworker-client"}
        self._patience = patience
        self.timeout = timeout

    async def json(self, method: str, path: str, body: object = None, **options: Any) -> Json:
        """Send a body as JSON, or as it is if it is bytes, and read the answer."""
        content = body if body is None or isinstance(body, bytes) else to_json(body)
        return self.read(await self.send(method, path, content, **options))

    def read(self, answer: httpx.Response) -> Json:
        try:
            return msgspec.json.decode(answer.content or b"{}", type=Json)
        except msgspec.DecodeError:
            raise ClientError(f"{self._address} does not answer as Spawnworker does.") from None

    async def send(
        self,
        method: str,
        path: str,
        content: bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        key: str | None = None,
        wait: float = 0,
        patience: float | None = None,
    ) -> httpx.Response:
        """Send until the server answers. `wait` is how long it may hold the request."""
        sent = {**self._headers, "Content-Type": "application/json", **(headers or {})}
        if method == "POST":
            sent["Idempotency-Key"] = key or new_key()
        timeout = httpx.Timeout(self.timeout + wait, connect=CONNECT_TIMEOUT)
        try:
            request = httpx.Request(
                method,
                self._api + path,
                params=present(**query or {}),
                headers=sent,
                content=content,
                extensions={"timeout": timeout.as_dict()},
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ClientError(f"This cannot be sent: {error}.") from None
        response = await self._persist(request, self._patience if patience is None else patience)
        if not response.is_success:
            raise refusal(response)
        return response

    async def open_socket(self, path: str) -> "Socket":
        """One try."""
        return await self.mode.open_socket(
            "ws" + self._api.removeprefix("http") + path,
            additional_headers=self._headers,
            ssl=self.mode.tls if self._api.startswith("https") else None,
            open_timeout=CONNECT_TIMEOUT,
        )

    async def _persist(self, request: httpx.Request, patience: float) -> httpx.Response:
        deadline = None
        backoff = Backoff()
        while True:
            delay = backoff.next()
            try:
                response = await self.mode.send(request)
            except httpx.TransportError as error:
                cause = f"Cannot reach {self._address}: {str(error) or type(error).__name__}"
            else:
                if not is_outage(response.status_code):
                    return response
                cause = f"{self._address} is unavailable: {refusal(response)}"
                asked = response.headers.get("Retry-After", "")
                delay += int(asked) if asked.isdecimal() else 0
            deadline = deadline or time.monotonic() + patience
            if time.monotonic() + delay > deadline:
                raise Unreachable(cause, delay)
            await self.mode.sleep(delay)

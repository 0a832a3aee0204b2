"""The two ways in. They differ only in how they wait."""

import os
from typing import Generic, Self, cast

import httpx

from spawnworker.client.data import Json
from spawnworker.client.errors import ClientError
from spawnworker.client.follower import Follower
from spawnworker.client.game import Game
from spawnworker.client.modes import AnyMode, Awaiting, Blocking, call
from spawnworker.client.wire import Wire

URL, TOKEN = "SPAWNWORKER_URL", "SPAWNWORKER_TOKEN"


class _Client(Generic[AnyMode]):
    _mode_class: type[AnyMode]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 60,
        timeout: float = 60,
        stream: bool = True,
    ) -> None:
        """The address and the token default to SPAWNWORKER_URL and SPAWNWORKER_TOKEN.

        A call is tried again for `patience` seconds before it raises Unreachable, and each try
        waits `timeout` seconds for its answer. Without `stream`, `follow` uses only long polls.
        """
        address, token = _checked(
            url or os.environ.get(URL, ""), token or os.environ.get(TOKEN, "")
        )
        self.mode = self._mode_class()
        self._wire = Wire(self.mode, address, token, patience, timeout, stream)
        self._games: dict[str, Game[AnyMode]] = {}

    def game(self, name: str) -> Game[AnyMode]:
        return self._games.get(name) or self._games.setdefault(name, Game(self._wire, name))

    @call
    async def games(self) -> list[Json]:
        """The games that the token may see."""
        return cast(list[Json], (await self._wire.json("GET", "/games"))["games"])

    @call
    async def close(self) -> None:
        """Send the reports that are still queued, and close the connections."""
        try:
            for game in self._games.values():
                game.end_background()
                await Follower.flush.coroutine(game)
        finally:
            await self.mode.close()


class Client(_Client[Blocking]):
    """Its calls block. Threads may share it."""

    _mode_class = Blocking

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Client[Awaiting]):
    """The same calls, to be awaited under asyncio. Callbacks may be `async def`."""

    _mode_class = Awaiting

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _checked(url: str, token: str) -> tuple[httpx.URL, str]:
    url, token = url.strip(), token.strip()
    if missing := [name for name, value in ((URL, url), (TOKEN, token)) if not value]:
        verb = "is" if len(missing) == 1 else "are"
        raise ClientError(
            f"{' and '.join(missing)} {verb} not set. Load the settings that `spawnworker up` "
            "writes to its data folder: export $(cat .spawnworker/env)"
        )
    if not (token.isascii() and token.isprintable()):
        raise ClientError(f"{TOKEN} holds characters that no token has.")
    try:
        address = httpx.URL(url)
        sound = address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        sound = False
    if not sound:
        raise ClientError(f"{URL} must look like http://HOST:PORT or https://HOST.")
    return address.copy_with(path=address.path.rstrip("/").removesuffix("/api/v1")), token

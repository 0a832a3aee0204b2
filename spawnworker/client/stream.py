"""One connection to a game's stream: feeds come down it, and reports go up."""

import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from spawnworker.client.bells import Bell
from spawnworker.client.data import Json
from spawnworker.client.mirror import Mirror
from spawnworker.client.outbox import Batch
from spawnworker.client.wire import Wire

if TYPE_CHECKING:
    from spawnworker.client.sockets import Socket

# Feeds that slow callbacks leave unread. Past this the stream ends, and they wait on the server.
MOST_UNREAD_BYTES = 32_000_000
LAST_RESULTS_SECONDS = 5.0  # At the end, since a result may come later than its report's events.


class _Message(msgspec.Struct):
    feeds: dict[str, Json] = {}
    results: list[Json] = []
    problem: Json = {}


_decode = msgspec.json.Decoder(_Message).decode


@dataclass
class _Subscription:
    mirror: Mirror[Any]
    reached: str | None = None  # The cursor of its last page. None until its first has come.


class Stream:
    """It reads in the background, so that a callback can wait for a report's receipt."""

    def __init__(self, socket: "Socket", failures: tuple[type[Exception], ...], news: Bell) -> None:
        self.ended_by: str | None = None
        self._socket, self._failures, self._news = socket, failures, news
        self._subscriptions: dict[str, _Subscription] = {}
        self._unread: deque[tuple[int, dict[str, Json]]] = deque()
        self._bytes_queued = self._bytes_read = 0  # Each is written by one thread.
        self._unanswered: dict[str, tuple[float, Batch]] = {}  # By key, oldest first.

    @property
    def has_news(self) -> bool:
        return bool(self._unread)

    @property
    def awaits_results(self) -> bool:
        return bool(self._unanswered) and not self.ended_by

    async def follow(self, mirrors: Mapping[str, Mirror[Any]]) -> None:
        """Follow exactly these."""
        dropped = [
            name
            for name, each in self._subscriptions.items()
            if mirrors.get(name) is not each.mirror
        ]
        for name in dropped:
            del self._subscriptions[name]
        cursors = {
            name: mirror.cursor
            for name, mirror in mirrors.items()
            if mirror.cursor and name not in self._subscriptions
        }
        self._subscriptions |= {name: _Subscription(mirrors[name]) for name in cursors}
        if dropped or cursors:
            await self._send({"unfollow": dropped, "follow": cursors})

    def read(self) -> tuple[list[Mirror[Any]], bool]:
        """Hand the feeds that have come to their mirrors.

        Returns those mirrors, and whether `follow` must be called again.
        """
        messages = [self._unread.popleft() for _ in range(len(self._unread))]
        self._bytes_read += sum(size for size, _ in messages)
        mirrors, followed = [], len(self._subscriptions)
        for name, feed in (entry for _, feeds in messages for entry in feeds.items()):
            if subscription := self._subscriptions.get(name):
                mirror = subscription.mirror
                if feed.get("from", subscription.reached) == mirror.cursor is not None:
                    mirror.receive(feed)
                    mirrors.append(mirror)
                    subscription.reached = feed.get("cursor")
                    if "error" in feed:
                        del self._subscriptions[name]
                elif subscription.reached:
                    del self._subscriptions[name]  # It does not go on from the mirror's cursor.
        return mirrors, len(self._subscriptions) < followed

    def carries(self, batch: Batch) -> bool:
        return batch.key in self._unanswered

    async def report(self, batches: list[Batch]) -> None:
        now = time.monotonic()
        self._unanswered.update({batch.key: (now, batch) for batch in batches})
        await self._send({"reports": [batch.envelope() for batch in batches]})

    def end_if_silent_for(self, seconds: float) -> None:
        """A server that answers pings may still sit on a report."""
        for sent_at, _ in list(self._unanswered.values())[:1]:
            if time.monotonic() > sent_at + seconds:
                self.end("a report got no answer")

    def end(self, cause: str) -> None:
        self.ended_by = self.ended_by or cause
        self._socket.abort()
        self._news.ring()

    async def listen(self, ended: Callable[[], None]) -> None:
        try:
            while not self.ended_by:
                self._take(await self._socket.receive())
        except self._failures as error:
            self.end(str(error) or type(error).__name__)
        finally:
            self.end("its reader has stopped")
            ended()

    def _take(self, text: bytes) -> None:
        message = _decode(text)
        for result in message.results:
            if sent := self._unanswered.get(result["key"]):
                sent[1].settle(result)
                del self._unanswered[result["key"]]  # Only now, or the courier might send it again.
        if message.feeds:
            self._unread.append((len(text), message.feeds))
            self._bytes_queued += len(text)
            self._news.ring()
        if message.problem:
            self.end(str(message.problem.get("detail")))
        elif self._bytes_queued - self._bytes_read > MOST_UNREAD_BYTES:
            self.end("the callbacks are far behind")

    async def _send(self, message: Json) -> None:
        try:
            await self._socket.send(msgspec.json.encode(message))
        except self._failures as error:
            self.end(str(error) or type(error).__name__)


class NoStream(Exception):
    """It could not be opened, for whatever reason. A long poll will find out which."""


@asynccontextmanager
async def streaming(
    wire: Wire[Any], path: str, news: Bell, ended: Callable[[], None]
) -> AsyncIterator[Stream]:
    """`news` rings for each feed that comes, and `ended` is called when no more results will."""
    from spawnworker.client.sockets import FAILURES

    try:
        socket = await wire.open_socket(path)
    except FAILURES as error:
        raise NoStream(str(error) or type(error).__name__) from None
    stream = Stream(socket, FAILURES, news)
    async with wire.mode.in_background(stream.listen(ended)):
        try:
            yield stream
            deadline = time.monotonic() + LAST_RESULTS_SECONDS
            while stream.awaits_results and time.monotonic() < deadline:
                await wire.mode.sleep(0.01)
        finally:
            stream.end("it is no longer followed")

"""Keeping any number of a game's mirrors up to date, over the stream or over one long poll."""

import time
from collections.abc import Awaitable, Mapping
from threading import Thread

from spawnworker.client.courier import Courier
from spawnworker.client.data import Receipt, Report
from spawnworker.client.errors import ClientError, Refused, Unreachable
from spawnworker.client.handover import Handover
from spawnworker.client.instance import Instance
from spawnworker.client.mirror import Mirror
from spawnworker.client.modes import AnyMode, Blocking, call
from spawnworker.client.outbox import Outbox, log
from spawnworker.client.resource import Resource
from spawnworker.client.stream import NoStream, Stream, streaming
from spawnworker.client.wire import LONGEST_DELAY, Backoff, Wire

WAIT_SECONDS = 5.0
LONGEST_WITHOUT_STREAM = 60.0  # Seconds of long polls, before the stream is tried again.


class Follower(Resource[AnyMode]):
    """The part of a `Game` that a game server lives on."""

    def __init__(self, wire: Wire[AnyMode], name: str) -> None:
        super().__init__(wire, "/games", name)
        self._mirrors: dict[str, Mirror[AnyMode]] = {}
        self._courier = Courier(wire, self._path, self._outboxes)
        self._news = wire.mode.bell()
        self._handover: Handover | None = None
        self._thread: Thread | None = None
        self._following = False
        self._mirrors_changed = False

    @property
    def streaming(self) -> bool:
        """Whether `follow` is on the stream at this moment, and not on long polls."""
        stream = self._courier.stream
        return bool(stream and not stream.ended_by)

    def instance(self, name: str) -> Instance[AnyMode]:
        return Instance(self._wire, f"{self._path}/instances", name)

    def mirror(self, instance: str) -> Mirror[AnyMode]:
        """The mirror of a running instance. It is empty until the next poll."""
        if instance not in self._mirrors or self._mirrors[instance].stopped:
            self._mirrors[instance] = Mirror(self.instance(instance), self._courier)
            self._tell_follow()
        return self._mirrors[instance]

    @call
    async def forget(self, instance: str) -> None:
        """Send an instance's queued reports and stop mirroring it. The instance runs on."""
        if mirror := self._mirrors.get(instance):
            await self._courier.flush([mirror.outbox])
            mirror.stopped = True
            if self._mirrors.get(instance) is mirror:
                self._mirrors.pop(instance, None)
            self._tell_follow()

    @call
    async def report(self, reports: Mapping[str, Report]) -> dict[str, Receipt | ClientError]:
        """Report to many instances at once, by name. Each gets its receipt, or its own error."""
        courier = Courier(self._wire, self._path, list)
        outboxes = {name: Outbox(self.instance(name), courier) for name in reports}
        futures = {name: outboxes[name].put(report) for name, report in reports.items()}
        results: dict[str, Receipt | ClientError] = {}
        try:
            await courier.flush(list(outboxes.values()))
        except Unreachable as error:
            results = dict.fromkeys(reports, error)
        for name, future in futures.items():
            if future.done():
                refusal = future.exception()
                results[name] = refusal if isinstance(refusal, ClientError) else future.result()
        return results

    @call
    async def flush(self) -> None:
        """Send the queued reports now, and renew the player counts that are due."""
        await self._courier.flush(self._outboxes())

    @call
    async def poll(self, wait: float = 0) -> None:
        """Flush, then fetch one round of news and call back. For a game with a loop of its own.

        After `follow_in_background` it only calls back with what has come, and sends nothing.
        """
        if handover := self._handover:
            await handover.take(wait)
            if handover.error:
                self.end_background()
                raise handover.error
            return
        await Follower.flush.coroutine(self)
        await self._deliver()
        await self._long_poll(wait)
        await self._deliver()

    @call
    async def follow(self, wait: float = WAIT_SECONDS) -> None:
        """Call back until `stop_following`, or until no mirror is left. This outlasts any outage.

        Reports go out in the background meanwhile. Whenever the stream fails, long polls of `wait`
        seconds take over, during which a stop or a new mirror from elsewhere goes unnoticed.
        """
        self._following = True
        await self._follow(wait)

    def follow_in_background(self: "Follower[Blocking]", wait: float = WAIT_SECONDS) -> None:
        """Follow on a thread, until `end_background`. Callbacks still run only inside `poll`."""
        if self._handover:
            return
        handover = self._handover = Handover(self.mode)

        def follow() -> None:
            try:
                self.mode.deliver(self._follow(wait))
            except Exception as error:
                handover.error = error

        self._following = True
        self._thread = Thread(target=follow, name="spawnworker", daemon=True)
        self._thread.start()

    def end_background(self) -> None:
        """Wait for the thread of `follow_in_background` to end. Closing the client does so too."""
        if self._handover and self._thread:
            self.stop_following()
            self._handover.close()
            self._thread.join()
            self._handover = self._thread = None

    def stop_following(self) -> None:
        """Make `follow` return after the round that it is in."""
        self._following = False
        self._news.ring()

    async def _follow(self, wait: float) -> None:
        backoff, stream_at = Backoff(LONGEST_WITHOUT_STREAM), 0.0
        async with self._courier.working():
            await self._deliver()
            while self._goes_on:
                if self._wire.streams and (started := time.monotonic()) >= stream_at:
                    await self._stream()
                    if time.monotonic() > started + LONGEST_WITHOUT_STREAM:
                        backoff = Backoff(LONGEST_WITHOUT_STREAM)
                    stream_at = time.monotonic() + backoff.next()
                elif self._mirrors:
                    await self._patiently(self._long_poll(wait))
                else:
                    await self._news.wait(wait)
                await self._deliver()

    @property
    def _goes_on(self) -> bool:
        return self._following and bool(self._mirrors or self._handover)

    def _outboxes(self) -> list[Outbox]:
        return [mirror.outbox for mirror in list(self._mirrors.values())]

    def _tell_follow(self) -> None:
        self._mirrors_changed = True
        self._news.ring()

    async def _stream(self) -> None:
        """Until the stream ends, or there is no more need of it."""
        courier, path = self._courier, f"{self._path}/stream"
        try:
            async with streaming(self._wire, path, self._news, courier.collect_all) as stream:
                courier.stream, self._mirrors_changed = stream, True
                while self._goes_on and (stream.has_news or not stream.ended_by):
                    await self._stream_one_round(stream)
                cause = stream.ended_by
        except NoStream as error:
            cause = str(error)
        finally:
            courier.stream = None
        if cause:
            log.info("Following %s by long polls for now. The stream: %s", self.name, cause)

    async def _stream_one_round(self, stream: Stream) -> None:
        if self._mirrors_changed and not stream.ended_by:
            self._mirrors_changed = False
            if not await self._patiently(self._bring_up_to_date()):
                self._mirrors_changed = True
            await stream.follow(dict(self._mirrors))
            await self._deliver()
        elif stream.has_news:
            mirrors, changed = stream.read()
            if changed:
                self._mirrors_changed = True
            await self._deliver(mirrors)
        else:
            await self._news.wait(min(self._wire.timeout, WAIT_SECONDS))
        stream.end_if_silent_for(self._wire.timeout)

    async def _long_poll(self, wait: float) -> None:
        if not await self._bring_up_to_date() and self._mirrors:
            mirrors = dict(self._mirrors)
            cursors = {name: each.cursor for name, each in mirrors.items() if each.cursor}
            answer = await self._ask("POST", "/feed", {"cursors": cursors, "wait": wait}, wait=wait)
            for name, feed in answer["feeds"].items():
                mirrors[name].receive(feed)
            await self._take_snapshots()

    async def _bring_up_to_date(self) -> bool:
        """Drop the mirrors that have stopped, and take snapshots. Returns whether any was taken."""
        for name in [name for name, mirror in list(self._mirrors.items()) if mirror.stopped]:
            await Follower.forget.coroutine(self, name)
        return await self._take_snapshots()

    async def _take_snapshots(self) -> bool:
        behind = [each for each in list(self._mirrors.values()) if each.cursor is None]
        for mirror in behind:
            await mirror.take_snapshot()
        return bool(behind)

    async def _patiently(self, fetching: Awaitable[object]) -> bool:
        """False, after a pause, if the server is away or has failed."""
        try:
            await fetching
        except (Unreachable, Refused) as error:
            if isinstance(error, Refused) and error.status < 500:
                raise
            log.warning("Still trying to follow %s. %s", self.name, error)
            pause = error.retry_after if isinstance(error, Unreachable) else LONGEST_DELAY
            await self.mode.sleep(pause)
            return False
        return True

    async def _deliver(self, mirrors: list[Mirror[AnyMode]] | None = None) -> None:
        mirrors = list(self._mirrors.values()) if mirrors is None else mirrors
        if self._handover:
            await self._handover.give(mirrors)
        else:
            for mirror in mirrors:
                await mirror.deliver()

"""Keeping any number of a game's mirrors up to date, over one long poll."""

import random
import time

from spawnworker.client.errors import Refused, Unreachable
from spawnworker.client.instance import Instance
from spawnworker.client.mirror import Mirror
from spawnworker.client.modes import AnyMode, call
from spawnworker.client.outbox import log
from spawnworker.client.resource import Resource
from spawnworker.client.wire import LONGEST_DELAY, Wire

BATCH_SECONDS = 0.05  # How long a queued report waits for company.
WAIT_SECONDS = 5.0


class Follower(Resource[AnyMode]):
    """The part of a `Game` that a game server lives on."""

    def __init__(self, wire: Wire[AnyMode], name: str) -> None:
        super().__init__(wire, "/games", name)
        self._mirrors: dict[str, Mirror[AnyMode]] = {}
        self._following = False
        self._quiet_until = 0.0

    def instance(self, name: str) -> Instance[AnyMode]:
        return Instance(self._wire, f"{self._path}/instances", name)

    def mirror(self, instance: str) -> Mirror[AnyMode]:
        """The mirror of a running instance. It is empty until the next poll."""
        if instance not in self._mirrors or self._mirrors[instance].stopped:
            self._mirrors[instance] = Mirror(self.instance(instance))
        return self._mirrors[instance]

    @call
    async def forget(self, instance: str) -> None:
        """Send an instance's queued reports and stop mirroring it. The instance runs on."""
        if mirror := self._mirrors.get(instance):
            await mirror.outbox.flush()
            mirror.stopped = True
            self._mirrors.pop(instance, None)

    @call
    async def flush(self) -> None:
        """Send the queued reports now, and renew the player counts that are due."""
        for mirror in list(self._mirrors.values()):
            await mirror.outbox.flush()

    @call
    async def poll(self, wait: float = 0) -> None:
        """Flush, then fetch one round of news and call back. For a game with a loop of its own."""
        await Follower.flush.coroutine(self)
        await self._deliver()
        await self._fetch(wait)
        await self._deliver()

    @call
    async def follow(self, wait: float = WAIT_SECONDS) -> None:
        """Poll until `stop_following`, or until no mirror is left. This outlasts any outage.

        Reports go out in the background meanwhile. `wait` is the length of one long poll, and so
        the longest that a stop or a new mirror from another thread or task goes unnoticed.
        """
        self._following = True
        async with self.mode.repeating(self._flush_briefly, BATCH_SECONDS):
            await self._deliver()
            while self._following and self._mirrors:
                await self._fetch_patiently(wait)
                await self._deliver()

    def stop_following(self) -> None:
        """Make `follow` return after the round that it is in."""
        self._following = False

    async def _fetch(self, wait: float) -> None:
        for name in [name for name, mirror in list(self._mirrors.items()) if mirror.stopped]:
            await Follower.forget.coroutine(self, name)
        if not await self._take_snapshots() and self._mirrors:
            mirrors = dict(self._mirrors)
            cursors = {name: each.cursor for name, each in mirrors.items() if each.cursor}
            answer = await self._ask("POST", "/feed", {"cursors": cursors, "wait": wait}, wait=wait)
            for name, feed in answer["feeds"].items():
                mirrors[name].receive(feed)
            await self._take_snapshots()

    async def _take_snapshots(self) -> bool:
        behind = [each for each in list(self._mirrors.values()) if each.cursor is None]
        for mirror in behind:
            await mirror.take_snapshot()
        return bool(behind)

    async def _fetch_patiently(self, wait: float) -> None:
        try:
            await self._fetch(wait)
        except (Unreachable, Refused) as error:
            if isinstance(error, Refused) and error.status < 500:
                raise
            log.warning("Still trying to follow %s. %s", self.name, error)
            pause = error.retry_after if isinstance(error, Unreachable) else LONGEST_DELAY
            await self.mode.sleep(pause)

    async def _deliver(self) -> None:
        for mirror in list(self._mirrors.values()):
            await mirror.deliver()

    async def _flush_briefly(self) -> None:
        if time.monotonic() >= self._quiet_until:
            mirrors = list(self._mirrors.values())
            random.shuffle(mirrors)  # An instance that stays busy must not hold up those after it.
            try:
                for mirror in mirrors:
                    await mirror.outbox.flush(patience=1)  # The end of `follow` waits for this.
            except Unreachable as error:
                self._quiet_until = time.monotonic() + error.retry_after

"""Carries the reports of all of a game's outboxes: on the stream if one is open, else over HTTP."""

import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager
from typing import Any

from spawnworker.client.errors import ClientError, Unreachable
from spawnworker.client.outbox import MOST_ENTRIES, Batch, Outbox
from spawnworker.client.stream import Stream
from spawnworker.client.wire import Wire

BATCH_SECONDS = 0.05  # After one sending, how long reports gather for the next.
ROUND_SECONDS = 1.0  # How often every outbox is asked for retries and renewals.
MOST_REPORTS = 1_000  # The server's limit for one message or request.


class Courier:
    def __init__(self, wire: Wire[Any], path: str, outboxes: Callable[[], list[Outbox]]) -> None:
        self.stream: Stream | None = None
        self._wire, self._path, self._outboxes = wire, path, outboxes
        self._called_by: set[Outbox] = set()
        self._call, self._hurry = wire.mode.bell(), wire.mode.bell()
        self._working = False

    def collect(self, outbox: Outbox, *, at_once: bool = False) -> None:
        if self._working:
            self._called_by.add(outbox)
            self._call.ring()
            if at_once:
                self._hurry.ring()

    def collect_all(self) -> None:
        for outbox in self._outboxes():
            self.collect(outbox)

    async def flush(self, outboxes: list[Outbox]) -> None:
        """Send everything now. If this raises Unreachable, the rest stays for the next time."""
        while batches := [batch for outbox in outboxes if (batch := outbox.next())]:
            outboxes = [batch.outbox for batch in batches]
            for parcel in _parcels(batches):
                await self._post_together(parcel, None)
            for batch in batches:
                if not batch.settled:
                    await batch.send_alone(None)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Send in the background while the block runs."""
        self._working = True
        async with self._wire.mode.in_background(self._work()):
            try:
                yield
            finally:
                self._working = False
                self._call.ring()
                self._hurry.ring()
        self._called_by.clear()

    async def _work(self) -> None:
        next_round = 0.0
        while self._working:
            if (now := time.monotonic()) >= next_round:
                next_round = now + ROUND_SECONDS
                self._called_by.update(self._outboxes())
            callers = [self._called_by.pop() for _ in range(len(self._called_by))]
            if await self._send(callers):
                await self._hurry.wait(BATCH_SECONDS)
            await self._call.wait(ROUND_SECONDS)

    async def _send(self, outboxes: list[Outbox]) -> bool:
        """One try for the first batch of each. Returns whether there was any."""
        stream = self.stream if self.stream and not self.stream.ended_by else None
        batches = [
            batch
            for outbox in outboxes
            if _is_due(outbox) and (batch := outbox.next())
            if not (stream and stream.carries(batch)) and not batch.settled
        ]
        for parcel in _parcels(batches):
            await (stream.report(parcel) if stream else self._post(parcel))
        return bool(batches)

    async def _post(self, parcel: list[Batch]) -> None:
        try:
            if self._working and not await self._post_together(parcel, patience=0):
                for batch in parcel:
                    if self._working:
                        await batch.send_alone(patience=0)
        except Unreachable as error:
            for batch in parcel:
                if not batch.settled:
                    batch.outbox.put_off(error.retry_after)

    async def _post_together(self, parcel: list[Batch], patience: float | None) -> bool:
        """False if each must be sent alone, which shows whose fault a refusal of them all is."""
        if len(parcel) == 1:
            return False
        body = {"reports": [batch.envelope() for batch in parcel]}
        try:
            answer = await self._wire.json("POST", f"{self._path}/reports", body, patience=patience)
        except Unreachable:
            raise
        except ClientError:
            return False
        for batch, result in zip(parcel, answer["results"], strict=True):
            batch.settle(result)
        return True


def _is_due(outbox: Outbox) -> bool:
    return outbox.put_off_until <= time.monotonic()


def _parcels(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Groups that are no larger than one report may be."""
    parcel: list[Batch] = []
    entries = 0
    for batch in batches:
        if parcel and (len(parcel) == MOST_REPORTS or entries + batch.entries > MOST_ENTRIES):
            yield parcel
            parcel, entries = [], 0
        parcel.append(batch)
        entries += batch.entries
    if parcel:
        yield parcel

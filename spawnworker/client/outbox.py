"""Reports that wait to be sent: joined into batches, kept in order, and never sent twice over."""

import logging
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Protocol

import msgspec

from spawnworker.client.data import Json, Receipt, Report
from spawnworker.client.errors import ClientError, Conflict, Invalid, Unreachable, refusal_for
from spawnworker.client.instance import Instance
from spawnworker.client.wire import Backoff, is_outage, new_key, to_json

MOST_ENTRIES = 10_000  # The server's limit for one report.
RENEW_PLAYERS_AFTER = 60.0  # Seconds. The server forgets a count after five minutes.
BUSY_PAUSE = 1.0  # Seconds. A result has no Retry-After.

_OF_OBJECTS = ("added", "updated", "corrected", "moved", "rejected", "removed")
_OF_PLAYERS = ("positions", "left")
_BY_SCENE = ("scene_facts", "blocked")

log = logging.getLogger("spawnworker.client")


class Post(Protocol):
    """Whoever empties outboxes."""

    def collect(self, outbox: "Outbox", *, at_once: bool = False) -> None: ...


@dataclass(eq=False)
class Batch:
    """Reports that travel as one. Once it has a key, it may have arrived, and must not change."""

    outbox: "Outbox"
    reports: list[tuple[Json, Future[Receipt]]] = field(default_factory=list)
    entries: int = 0
    key: str = ""
    settled: bool = False

    def takes(self, report: Json) -> bool:
        same_author = report.get("by") == self.reports[0][0].get("by")
        return not self.key and same_author and self.entries + _entries(report) <= MOST_ENTRIES

    def body(self) -> Json:
        if len(self.reports) == 1:
            return self.reports[0][0]
        body: Json = {}
        whereabouts: dict[str, Json | None] = {}  # Only a player's last position or leaving counts.
        for report, _ in self.reports:
            whereabouts.update((each["id"], each) for each in report.get("positions", ()))
            whereabouts.update(dict.fromkeys(report.get("left", ())))
            for name, value in report.items():
                if name in _OF_OBJECTS:
                    body.setdefault(name, []).extend(value)
                elif name in _BY_SCENE:
                    for scene, entries in value.items():
                        body.setdefault(name, {}).setdefault(scene, {}).update(entries)
                elif name == "by":
                    body[name] = value
                elif name not in _OF_PLAYERS:
                    body.setdefault(name, {}).update(value)
        for player, position in whereabouts.items():
            body.setdefault("positions" if position else "left", []).append(position or player)
        return body

    def envelope(self) -> Json:
        """As it travels with those of other instances."""
        return {"instance": self.outbox.instance.name, "key": self.key, "report": self.body()}

    def settle(self, result: Json) -> None:
        """Take the answer to its envelope."""
        if "receipt" in result:
            self.outbox.accepted(self, msgspec.convert(result["receipt"], Receipt))
        elif is_outage(status := result["problem"]["status"]):
            self.outbox.put_off(BUSY_PAUSE)
        else:
            self.outbox.refused(self, refusal_for(status, result["problem"]))

    async def send_alone(self, patience: float | None) -> None:
        """If this raises Unreachable, the batch stays queued."""
        try:
            receipt = await self.outbox.instance.send_report(self.body(), self.key, patience)
        except Unreachable:
            raise
        except ClientError as error:
            self.outbox.refused(self, error)
        else:
            self.outbox.accepted(self, receipt)

    def halves(self) -> "list[Batch]":
        middle = len(self.reports) // 2
        return [
            Batch(self.outbox, part, sum(_entries(report) for report, _ in part), new_key())
            for part in (self.reports[:middle], self.reports[middle:])
        ]

    def share(self, receipt: Receipt) -> None:
        """Tell each report its part of the answer. Of two that name one object, the first wins."""
        if len(self.reports) == 1:
            self.reports[0][1].set_result(receipt)
            return
        unclaimed, gone = set(receipt.removed), set(receipt.gone)
        for report, future in self.reports:
            own = Receipt(
                removed=[id for id in _ids(report, "removed") if id in unclaimed],
                gone=[id for id in _ids(report, *_OF_OBJECTS) if id in gone] if gone else [],
            )
            unclaimed.difference_update(own.removed)
            gone.update(own.removed)
            future.set_result(own)


class Outbox:
    """One instance's queue. Only its first batch is ever on its way, so retries keep the order.

    Any thread may put and send. Two that send a batch at once send one key, so it counts once.
    """

    def __init__(self, instance: Instance[Any], post: Post) -> None:
        self.instance = instance
        self.put_off_until = 0.0
        self._post = post
        self._lock = Lock()  # Never held while waiting.
        self._batches: deque[Batch] = deque()
        self._backoff: Backoff | None = None
        self._players: dict[str, int] = {}
        self._renew_at = time.monotonic() + RENEW_PLAYERS_AFTER

    def put(self, report: Report) -> Future[Receipt]:
        copy = _checked_copy(report)
        with self._lock:
            future = self._append(copy)
        self._post.collect(self)
        return future

    def renew_soon(self) -> None:
        self._renew_at = time.monotonic()
        self._post.collect(self)

    def next(self) -> Batch | None:
        """The batch to send. It stays the same until it is accepted or refused."""
        with self._lock:
            if time.monotonic() >= self._renew_at:
                self._renew_at = time.monotonic() + RENEW_PLAYERS_AFTER
                self._renew_players()
            if not self._batches:
                return None
            batch = self._batches[0]
            batch.key = batch.key or new_key()
            return batch

    def accepted(self, batch: Batch, receipt: Receipt) -> None:
        if self._replace(batch, [], accepted=True):
            batch.share(receipt)

    def refused(self, batch: Batch, error: ClientError) -> None:
        # A report is all or nothing, so one bad entry is singled out and the others still count.
        if isinstance(error, Invalid | Conflict) and len(batch.reports) > 1:
            self._replace(batch, batch.halves())
        elif self._replace(batch, []):
            log.error("A report to %s was refused: %s", self.instance.name, error)
            for _, future in batch.reports:
                future.set_exception(error)

    def put_off(self, at_least: float) -> None:
        """The server is busy or away. Each time in a row makes the pause longer."""
        backoff = self._backoff = self._backoff or Backoff()
        self.put_off_until = time.monotonic() + max(at_least, backoff.next())

    def _append(self, report: Json) -> Future[Receipt]:
        future: Future[Receipt] = Future()
        future.set_running_or_notify_cancel()
        if not self._batches or not self._batches[-1].takes(report):
            self._batches.append(Batch(self))
        self._batches[-1].reports.append((report, future))
        self._batches[-1].entries += _entries(report)
        return future

    def _renew_players(self) -> None:
        # A count that waits in the queue is newer than the one that the server accepted last.
        waiting = {scene for batch in self._batches for scene in batch.body().get("players", ())}
        for scene, count in self._players.items():
            if count and scene not in waiting:
                self._append({"players": {scene: count}})

    def _replace(self, batch: Batch, parts: list[Batch], *, accepted: bool = False) -> bool:
        """Take the batch off the queue. False if another sender has done so already."""
        with self._lock:
            if not self._batches or self._batches[0] is not batch:
                return False
            self._batches.popleft().settled = True
            self._batches.extendleft(reversed(parts))
            self._backoff, self.put_off_until = None, 0.0
            if accepted:
                for report, _ in batch.reports:
                    self._players.update(report.get("players", ()))
            waiting = len(self._batches)
        if waiting:
            self._post.collect(self, at_once=waiting > 1)  # Only the last batch can still grow.
        return True


def _checked_copy(report: Report) -> Json:
    """A copy that can be joined to others. A mistake is raised here, where its author sees it."""
    try:
        copy: Json = msgspec.json.decode(to_json(report))
    except msgspec.DecodeError as error:  # Text that is no Unicode.
        raise ClientError(f"This cannot be sent as JSON: {error}.") from None
    for name, value in copy.items():
        expected = list if name in _OF_OBJECTS + _OF_PLAYERS else str if name == "by" else dict
        if name not in Report.__annotations__:
            raise ClientError(f"A report has no `{name}`.")
        if not isinstance(value, expected):
            raise ClientError(f"A report's `{name}` must be a {expected.__name__}.")
        if name in _BY_SCENE and not all(isinstance(each, dict) for each in copy[name].values()):
            raise ClientError(f"A report's `{name}` must hold a dict for each scene.")
        if name == "positions":
            value = [each.get("id") if isinstance(each, dict) else None for each in value]
        if name in _OF_PLAYERS and not all(isinstance(player, str) for player in value):
            raise ClientError(f"Each entry of `{name}` must give a player's id, as text.")
    return copy


def _entries(report: Json) -> int:
    entries = 0
    for name, value in report.items():
        entries += 0 if name == "by" else len(value)
        entries += sum(map(len, value.values())) if name in _BY_SCENE else 0
    return entries


def _ids(report: Json, *lists: str) -> dict[str, None]:
    entries = (entry for name in lists for entry in report.get(name, ()))
    return dict.fromkeys(
        str(entry["id"] if isinstance(entry, dict) else entry) for entry in entries
    )

"""Reports that wait to be sent: joined into batches, kept in order, and never sent twice over."""

import json
import logging
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from spawnworker.client.data import Json, Receipt, Report
from spawnworker.client.errors import ClientError, Conflict, Invalid, Unreachable
from spawnworker.client.instance import Instance
from spawnworker.client.wire import new_key, to_json

MOST_ENTRIES = 10_000  # The server's limit for one report.
RENEW_PLAYERS_AFTER = 60.0  # Seconds. The server forgets a count after five minutes.

_LISTS = ("added", "updated", "moved", "rejected", "removed")

log = logging.getLogger("spawnworker.client")


@dataclass
class _Batch:
    """Reports that travel as one. Once it has a key, it may have arrived, and must not change."""

    reports: list[tuple[Json, Future[Receipt]]] = field(default_factory=list)
    entries: int = 0
    key: str | None = None

    def takes(self, report: Json) -> bool:
        same_author = report.get("by") == self.reports[0][0].get("by")
        return not self.key and same_author and self.entries + _entries(report) <= MOST_ENTRIES

    def body(self) -> Json:
        body: Json = {}
        for report, _ in self.reports:
            for name, value in report.items():
                if name in _LISTS:
                    body.setdefault(name, []).extend(value)
                elif name == "scene_facts":
                    for scene, facts in value.items():
                        body.setdefault(name, {}).setdefault(scene, {}).update(facts)
                elif name == "by":
                    body[name] = value
                else:
                    body.setdefault(name, {}).update(value)
        return body

    def halves(self) -> "list[_Batch]":
        middle = len(self.reports) // 2
        return [
            _Batch(part, key=new_key()) for part in (self.reports[:middle], self.reports[middle:])
        ]

    def share(self, receipt: Receipt) -> None:
        """Tell each report its part of the answer. Of two that name one object, the first wins."""
        unclaimed, gone = set(receipt.removed), set(receipt.gone)
        for report, future in self.reports:
            own = Receipt(
                removed=[id for id in _ids(report, "removed") if id in unclaimed],
                gone=[id for id in _ids(report, *_LISTS) if id in gone],
            )
            unclaimed.difference_update(own.removed)
            gone.update(own.removed)
            future.set_result(own)


class Outbox:
    """Any thread may put and flush. Two that flush at once send one key, so it counts once."""

    def __init__(self, instance: Instance[Any]) -> None:
        self._instance = instance
        self._lock = Lock()  # Never held while waiting.
        self._batches: deque[_Batch] = deque()
        self._players: dict[str, int] = {}
        self._renew_at = time.monotonic() + RENEW_PLAYERS_AFTER

    def put(self, report: Report) -> Future[Receipt]:
        copy = _checked_copy(report)
        with self._lock:
            return self._append(copy)

    def renew_soon(self) -> None:
        self._renew_at = time.monotonic()

    async def flush(self, patience: float | None = None) -> None:
        """Send everything. If this raises Unreachable, the rest stays for the next time."""
        while batch := self._next():
            assert batch.key
            try:
                receipt = await self._instance.send_report(batch.body(), batch.key, patience)
            except Unreachable:
                raise
            except ClientError as error:
                self._refused(batch, error)
            else:
                if self._replace(batch, [], accepted=True):
                    batch.share(receipt)

    def _append(self, report: Json) -> Future[Receipt]:
        future: Future[Receipt] = Future()
        future.set_running_or_notify_cancel()
        if not self._batches or not self._batches[-1].takes(report):
            self._batches.append(_Batch())
        self._batches[-1].reports.append((report, future))
        self._batches[-1].entries += _entries(report)
        return future

    def _next(self) -> _Batch | None:
        with self._lock:
            if time.monotonic() >= self._renew_at:
                self._renew_at = time.monotonic() + RENEW_PLAYERS_AFTER
                self._renew_players()
            if not self._batches:
                return None
            batch = self._batches[0]
            batch.key = batch.key or new_key()
            return batch

    def _renew_players(self) -> None:
        # A count that waits in the queue is newer than the one that the server accepted last.
        waiting = {scene for batch in self._batches for scene in batch.body().get("players", ())}
        for scene, count in self._players.items():
            if count and scene not in waiting:
                self._append({"players": {scene: count}})

    def _refused(self, batch: _Batch, error: ClientError) -> None:
        # A report is all or nothing, so one bad entry is singled out and the others still count.
        if isinstance(error, Invalid | Conflict) and len(batch.reports) > 1:
            self._replace(batch, batch.halves())
        elif self._replace(batch, []):
            log.error("A report to %s was refused: %s", self._instance.name, error)
            for _, future in batch.reports:
                future.set_exception(error)

    def _replace(self, batch: _Batch, parts: list[_Batch], *, accepted: bool = False) -> bool:
        """Take the batch off the queue. False if another flush has done so already."""
        with self._lock:
            if not self._batches or self._batches[0] is not batch:
                return False
            self._batches.popleft()
            self._batches.extendleft(reversed(parts))
            if accepted:
                for report, _ in batch.reports:
                    self._players.update(report.get("players", ()))
            return True


def _checked_copy(report: Report) -> Json:
    """A copy that can be joined to others. A mistake is raised here, where its author sees it."""
    copy: Json = json.loads(to_json(report))
    for name, value in copy.items():
        expected = list if name in _LISTS else str if name == "by" else dict
        if name not in Report.__annotations__:
            raise ClientError(f"A report has no `{name}`.")
        if not isinstance(value, expected):
            raise ClientError(f"A report's `{name}` must be a {expected.__name__}.")
    if not all(isinstance(facts, dict) for facts in copy.get("scene_facts", {}).values()):
        raise ClientError("A report's `scene_facts` must hold a dict for each scene.")
    return copy


def _entries(report: Json) -> int:
    own = sum(len(value) for name, value in report.items() if name != "by")
    return own + sum(map(len, report.get("scene_facts", {}).values()))


def _ids(report: Json, *lists: str) -> dict[str, None]:
    entries = (entry for name in lists for entry in report.get(name, ()))
    return dict.fromkeys(
        str(entry["id"] if isinstance(entry, dict) else entry) for entry in entries
    )

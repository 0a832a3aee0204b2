"""What one game server has reported and heard. Every receipt and every event is checked here."""

import random
import time
from collections import deque

from tests.benchmarks.games import RESPAWN_SECONDS
from tests.benchmarks.harness.checks import WorkNotDone, require

_CLOCKS_DIFFER_BY = 0.05  # seconds. A server may round the time of a death down


class Ledger:
    def __init__(self, instance, ids, clock=time.monotonic):
        self.instance, self.living = instance, list(ids)
        self.delays = []  # of each death: when it was, and how long until its event came
        self._clock, self._random = clock, random.Random(instance)
        self._ever_seen = set(ids)
        self._unanswered = set()
        self._undelivered = {}  # the time of each death whose event has not come, oldest first
        self._owed = deque()  # the times of as many deaths as respawns are owed

    def kill(self, at):
        """Picks a mob that dies at that time. None if all are dead."""
        if not (living := self.living):
            return None
        index = self._random.randrange(len(living))
        living[index], living[-1] = living[-1], living[index]
        id = living.pop()
        self._unanswered.add(id)
        self._undelivered[id] = at
        self._owed.append(at)
        return id

    def answered(self, id, removals_won):
        require(removals_won, [id], "removals won")
        self._unanswered.remove(id)

    def hear(self, event):
        now = self._clock()
        if event["kind"] == "removed" and event["id"] in self._undelivered:
            at = self._undelivered.pop(event["id"])
            self.delays.append((at, now - at))
        elif event["kind"] == "spawned" and self._may_respawn(event["object"]["id"], now):
            self._owed.popleft()
            self._ever_seen.add(event["object"]["id"])
            self.living.append(event["object"]["id"])
        else:
            raise WorkNotDone(f"{self.instance} has an event that is not due: {event}")

    def waiting_since(self):
        """The time of the oldest death whose event has not come."""
        return next(iter(self._undelivered.values()), None)

    def respawn_overdue_by(self, now):
        return now - self._owed[0] - RESPAWN_SECONDS[1] if self._owed else 0

    @property
    def settled(self):
        return not (self._unanswered or self._undelivered or self._owed)

    def check_against(self, snapshot_ids):
        require(self.settled, True, f"{self.instance} has every receipt, event and respawn")
        differing = set(self.living) ^ set(snapshot_ids)
        require(differing, set(), f"mobs on which {self.instance}'s feed and snapshot differ")

    def _may_respawn(self, id, now):
        soonest = RESPAWN_SECONDS[0] - _CLOCKS_DIFFER_BY
        return id not in self._ever_seen and self._owed and now >= self._owed[0] + soonest

"""What a worker process does with a tick.

It leases one batch, works it, and goes straight on to the next while there is a backlog. So no
batch waits in a queue, where its leases would lapse or it would be stuck behind a slow one.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from spawnworker.operations.backend import Backend
from spawnworker.operations.running.due_work import BATCH_BUDGET, INSTANCE_BUDGET
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.operations.upkeep.meter import Meter
from spawnworker.store import redis_keys as keys
from spawnworker.store.pulse import Pulse
from spawnworker.worker.fair_queue import FairQueue
from spawnworker.worker.isolation import work_apart
from spawnworker.worker.leases import Leases

LARGEST_BATCH = 100
SMALLEST_SHARE = 25  # below this, a transaction of its own costs more than it saves

TURN_SECONDS = 1
_HOUSEKEEPING_INTERVAL = 1000


@dataclass(frozen=True)
class Crew:
    """The worker that a process belongs to."""

    name: str
    processes: int
    send_tick: Callable[[], object]
    stopping: Callable[[], bool]


class Checker:
    def __init__(self, backend: Backend, crew: Crew) -> None:
        self._backend = backend
        self._crew = crew
        self._leases = Leases(backend.redis)
        self._pulse = Pulse(backend.redis)
        self._meter = Meter(backend.redis)
        self._line = FairQueue(backend)
        self._fleet = crew.processes

    def check(self) -> None:
        """Works until nothing is due. After a turn, it leaves the rest to a new tick."""
        turn_ends = time.monotonic() + TURN_SECONDS
        self._line.start_turn()
        leased = self._leases.release()
        while not self._crew.stopping():
            leased, more = self._work_a_batch(leased)
            chores_left = self._keep_house()
            self._fleet = self._pulse.tick(self._crew.name, self._crew.processes)
            if not (more or chores_left):
                return
            if time.monotonic() > turn_ends:
                if not self._backend.redis.llen(keys.QUEUE):
                    self._crew.send_tick()
                return

    def _work_a_batch(self, leased: list[int]) -> tuple[list[int], bool]:
        """Returns the shards that others have leased by now, and whether more may be due."""
        # Wide enough to share out, and to hold a batch when others take theirs first.
        window = LARGEST_BATCH * min(self._fleet, 4) + 1
        candidates, large = self._line.next(window, leased)
        if not candidates:
            return leased, False
        share = batch_size(len(candidates), self._fleet, large=large)
        taken = self._leases.take(candidates, share)
        try:
            idle_needed = min(math.ceil(taken.left / share), self._fleet - 1)
            for _ in range(idle_needed - taken.ticks_waiting):
                self._crew.send_tick()
            if taken.shards:
                for part, outcome in work_apart(self._backend, taken.shards):
                    self._line.record(part, outcome)
                    self._meter.worked(outcome)
        finally:
            leased = self._leases.release(taken.shards)
        return leased, len(taken.shards) < len(candidates) or self._line.owes_work

    def _keep_house(self) -> bool:
        """Once a second in the whole fleet, and after any batch for as long as it is behind."""
        redis = self._backend.redis
        if not redis.set(keys.HOUSEKEEPING, "", px=_HOUSEKEEPING_INTERVAL, nx=True):
            return False
        # As many rows as a batch can write, so that work cannot outrun it.
        behind = keep_house(self._backend, rows=BATCH_BUDGET)
        if behind:
            redis.delete(keys.HOUSEKEEPING)
        return behind


def batch_size(waiting: int, processes: int, *, large: bool = False) -> int:
    """An even share. Batches shrink as a backlog ends, so that all processes finish together."""
    share = math.ceil(waiting / processes)
    if large:
        return min(BATCH_BUDGET // INSTANCE_BUDGET, share)
    return min(LARGEST_BATCH, max(SMALLEST_SHARE, share))

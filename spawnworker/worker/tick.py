"""A tick, from beat's timer to the last batch.

1. Ten times a second, `TickTimer` asks PostgreSQL whether any shard is due, or will be before the
   next time. If so it sends a tick at that moment, unless one is waiting.
2. The worker process that gets it runs `TickRunner`. That leases a batch of the due shards, sends
   ticks for idle processes if more are due, and works the batch in one transaction.
3. It goes straight on to the next batch while there is a backlog. So no batch waits in a queue,
   where its leases would lapse or it would be stuck behind a slow one.

At rest there are no ticks. Each worker then only answers the roll call that it sends itself.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spawnworker.engine.spawning.failures import RETRY_AFTER
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.due_work import BATCH_BUDGET, INSTANCE_BUDGET, Outcome, work
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.operations.upkeep.meter import Meter
from spawnworker.store import redis_keys as keys
from spawnworker.store import shards
from spawnworker.store.database import ask, transaction
from spawnworker.store.pulse import Pulse
from spawnworker.worker.app import TICK_SECONDS
from spawnworker.worker.fair_queue import FairQueue
from spawnworker.worker.leases import Leases

log = logging.getLogger(__name__)

LARGEST_BATCH = 100
SMALLEST_SHARE = 25  # below this, a transaction of its own costs more than it saves

LONGEST_TICK_SECONDS = 1
_PULSE_SECONDS = 1
_HOUSEKEEPING_INTERVAL = 1000


class TickTimer:
    """Beat. `send_tick` is given the key of a queue."""

    def __init__(self, backend: Backend, send_tick: Callable[[str], object]) -> None:
        self._backend = backend
        self._send_tick = send_tick
        self._pulse = Pulse(backend.redis)
        self._next_pulse_at = 0.0

    def run_once(self) -> float:
        """Returns when to run again, by the monotonic clock."""
        started = time.monotonic()
        if started >= self._next_pulse_at:
            self._pulse.beat()
            self._next_pulse_at = started + _PULSE_SECONDS
        wait = shards.time_until_due(self._backend.db)
        if wait is None or wait >= 1000 * TICK_SECONDS:
            return started + TICK_SECONDS
        if wait > 0:  # it falls due before the next look
            time.sleep(wait / 1000)
            started = time.monotonic()
        # One waiting tick does all that more would, so none pile up while workers are down.
        if queue := self._pulse.beat():
            self._send_tick(queue)
        return started + TICK_SECONDS


@dataclass(frozen=True)
class Worker:
    """The Celery worker that a process belongs to."""

    name: str
    processes: int
    send_tick: Callable[[], object]
    stopping: Callable[[], bool]


class TickRunner:
    """One worker process."""

    def __init__(self, backend: Backend, worker: Worker) -> None:
        self._backend = backend
        self._worker = worker
        self._leases = Leases(backend.redis)
        self._pulse = Pulse(backend.redis)
        self._meter = Meter(backend.redis)
        self._queue = FairQueue(backend)
        self._all_processes = worker.processes

    def run_once(self) -> None:
        """Works until nothing is due. If that takes long, it leaves the rest to a new tick."""
        ends = time.monotonic() + LONGEST_TICK_SECONDS
        self._queue.forget_locked()
        leased = self._leases.release()
        while not self._worker.stopping():
            leased, more = self._work_a_batch(leased)
            chores_left = self._keep_house()
            self._all_processes = self._pulse.tick(self._worker.name, self._worker.processes)
            if not (more or chores_left):
                return
            if time.monotonic() > ends:
                if not self._backend.redis.llen(self._backend.redis.key(keys.QUEUE)):
                    self._worker.send_tick()
                return

    def answer_roll_call(self) -> None:
        """Shows that this worker reaches both servers, and does the chores of a fleet at rest."""
        ask(self._backend.db, "SELECT")
        if self._keep_house():
            self._worker.send_tick()
        self._all_processes = self._pulse.tick(self._worker.name, self._worker.processes)

    def _work_a_batch(self, leased: list[int]) -> tuple[list[int], bool]:
        """Returns the shards that others have leased by now, and whether more may be due."""
        # Wide enough to share out, and to hold a batch when others take theirs first.
        window = LARGEST_BATCH * min(self._all_processes, 4) + 1
        candidates, large = self._queue.next(window, leased)
        if not candidates:
            return leased, False
        share = batch_size(len(candidates), self._all_processes, large=large)
        taken = self._leases.take(candidates, share)
        try:
            idle_needed = min(math.ceil(taken.left / share), self._all_processes - 1)
            for _ in range(idle_needed - taken.ticks_waiting):
                self._worker.send_tick()
            if taken.shards:
                for part, outcome in work_apart(self._backend, taken.shards):
                    self._queue.record(part, outcome)
                    self._meter.worked(outcome)
        finally:
            leased = self._leases.release(taken.shards)
        return leased, len(taken.shards) < len(candidates) or self._queue.owes_work

    def _keep_house(self) -> bool:
        """Once a second in the whole fleet, and after any batch for as long as it is behind."""
        redis = self._backend.redis
        key = redis.key(keys.HOUSEKEEPING)
        if not redis.set(key, "", px=_HOUSEKEEPING_INTERVAL, nx=True):
            return False
        # As many rows as a batch can write, so that work cannot outrun it.
        behind = keep_house(self._backend, rows=BATCH_BUDGET)
        if behind:
            redis.delete(key)
        return behind


def batch_size(waiting: int, processes: int, *, large: bool = False) -> int:
    """An even share. Batches shrink as a backlog ends, so that all processes finish together."""
    share = math.ceil(waiting / processes)
    if large:
        return min(BATCH_BUDGET // INSTANCE_BUDGET, share)
    return min(LARGEST_BATCH, max(SMALLEST_SHARE, share))


def work_apart(backend: Backend, batch: list[int]) -> Iterator[tuple[list[int], Outcome]]:
    """Yields each part with its outcome. A part that fails is halved, down to the culprit.

    `work` deals with what one instance raises. This is for what it cannot pin on one, such as a
    row that PostgreSQL refuses. That shard would stay the oldest, and so be in every batch.
    """
    parts = [batch]
    while parts:
        part = parts.pop()
        try:
            outcome = work(backend, part)
        except Unavailable:
            raise
        except Exception as error:
            if half := len(part) // 2:
                parts += [part[half:], part[:half]]
                continue
            log.exception("A shard's work failed, and is put off", extra={"shard": part[0]})
            with transaction(backend.db) as connection:
                errors = {part[0]: f"{type(error).__name__}: {error}"}
                shards.put_off(connection, errors, backend.now(connection) + RETRY_AFTER)
            outcome = Outcome(worked={*part}, failed_shards=1)
        yield part, outcome

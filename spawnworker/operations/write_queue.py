"""The writes that wait in one process, instance by instance, and the threads that commit them.

Each game has one thread, which commits together whatever has arrived since its last commit. It
never waits for a lock: an instance that another transaction holds is tried again with the next
group, and then given a thread of its own. However many callers wait for an instance, they take at
most one connection and delay no other instance.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

from spawnworker.operations.admission import Overloaded
from spawnworker.settings import Settings
from spawnworker.store.database import Locked

MOST_OF_AN_INSTANCE = 1_000
MOST_OF_A_GAME = 10_000
# In one transaction.
MOST_INSTANCES_TOGETHER = 100
MOST_WRITES_OF_EACH = 50
# A worker holds an instance for some milliseconds, which is not worth a connection.
RETRY_SECONDS = 0.005
OWN_THREAD_AFTER_SECONDS = 0.1

Request = TypeVar("Request")


@dataclass(slots=True, eq=False)
class Write(Generic[Request]):
    request: Request
    outcome: Future[Any] = field(default_factory=Future)


@dataclass(slots=True, eq=False)
class Turn(Generic[Request]):
    """An instance's first writes, in order. Those that get no outcome stay at the front."""

    instance: str
    writes: list[Write[Request]]
    # Set by the commit if another transaction holds the instance.
    held: bool = False

    def fail(self, error: BaseException) -> None:
        for write in self.writes:
            if not write.outcome.done():
                write.outcome.set_exception(error)


# Takes a game, turns of its instances, and whether to wait for their locks.
Commit = Callable[[str, Sequence[Turn[Request]], bool], None]


@dataclass(slots=True)
class _Line(Generic[Request]):
    writes: list[Write[Request]] = field(default_factory=list)
    held_since: float | None = None


@dataclass(slots=True)
class _Game(Generic[Request]):
    name: str
    commit: Commit[Request]
    lines: dict[str, _Line[Request]] = field(default_factory=dict)
    ready: dict[str, None] = field(default_factory=dict)  # the lines that no thread has in hand
    writes: int = 0
    has_thread: bool = False
    own_threads: int = 0


class WriteQueue(Generic[Request]):
    def __init__(self, settings: Settings) -> None:
        self._patience = settings.lock_timeout_seconds
        self._most_own_threads = max(1, settings.pool_size // 4)
        self._lock = threading.Lock()
        self._games: dict[str, _Game[Request]] = {}
        # Idle threads are used again, and the pool of connections bounds the busy ones' work.
        self._threads = ThreadPoolExecutor(1_000, "writes")

    def add(
        self, game: str, instance: str, request: Request, commit: Commit[Request]
    ) -> Future[Any]:
        write = Write(request)
        with self._lock:
            queue = self._games.get(game) or _Game(game, commit)
            line = queue.lines.get(instance) or _Line()
            if len(line.writes) >= MOST_OF_AN_INSTANCE or queue.writes >= MOST_OF_A_GAME:
                raise Overloaded("Too many calls are waiting their turn. Try again shortly.")
            self._games[game] = queue
            queue.writes += 1
            line.writes.append(write)
            if instance not in queue.lines:
                queue.lines[instance] = line
                self._make_ready(queue, instance)
        return write.outcome

    def _make_ready(self, queue: _Game[Request], instance: str) -> None:
        queue.ready[instance] = None
        if not queue.has_thread:
            queue.has_thread = True
            self._threads.submit(self._commit_groups, queue)

    def _commit_groups(self, queue: _Game[Request]) -> None:
        while turns := self._next_group(queue):
            self._commit(queue, turns, wait=False)
            if all(turn.held for turn in turns):
                time.sleep(RETRY_SECONDS)

    def _next_group(self, queue: _Game[Request]) -> list[Turn[Request]]:
        with self._lock:
            names = list(islice(queue.ready, MOST_INSTANCES_TOGETHER))
            for name in names:
                del queue.ready[name]
            queue.has_thread = bool(names)
            self._forget_if_idle(queue)
            return [_turn(queue, name) for name in names]

    def _commit_alone(self, queue: _Game[Request], turn: Turn[Request]) -> None:
        self._commit(queue, [turn], wait=True)
        with self._lock:
            queue.own_threads -= 1
            self._forget_if_idle(queue)

    def _commit(self, queue: _Game[Request], turns: list[Turn[Request]], *, wait: bool) -> None:
        try:
            queue.commit(queue.name, turns, wait)
        except BaseException as error:
            for turn in turns:
                turn.fail(error)
        now = time.monotonic()
        # Those that the group did not get to come first in the next.
        for turn in sorted(turns, key=lambda turn: turn.writes[0].outcome.done()):
            line = queue.lines[turn.instance]
            line.held_since = (line.held_since or now) if turn.held else None
            held_for = now - (line.held_since or now)
            if held_for > self._patience and queue.own_threads == self._most_own_threads:
                turn.fail(Locked("PostgreSQL is busy: other transactions hold many instances."))
                line.held_since = None
            self._hand_on(queue, turn, alone=held_for > OWN_THREAD_AFTER_SECONDS)

    def _hand_on(self, queue: _Game[Request], turn: Turn[Request], *, alone: bool) -> None:
        left = [write for write in turn.writes if not write.outcome.done()]
        with self._lock:
            line = queue.lines[turn.instance]
            line.writes[: len(turn.writes)] = left
            queue.writes -= len(turn.writes) - len(left)
            if not line.writes:
                del queue.lines[turn.instance]
            elif alone and queue.own_threads < self._most_own_threads:
                queue.own_threads += 1
                self._threads.submit(self._commit_alone, queue, _turn(queue, turn.instance))
            else:
                self._make_ready(queue, turn.instance)

    def _forget_if_idle(self, queue: _Game[Request]) -> None:
        if not (queue.has_thread or queue.own_threads):
            del self._games[queue.name]


def _turn(queue: _Game[Request], instance: str) -> Turn[Request]:
    return Turn(instance, queue.lines[instance].writes[:MOST_WRITES_OF_EACH])

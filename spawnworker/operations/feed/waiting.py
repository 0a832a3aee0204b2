"""Long polling. A waiter holds no database connection: it sleeps until it is told of news.

All the waiters of a process share one Redis subscription, for speed, and one poll a second,
which finds whatever the hints missed.
"""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import msgspec
from redis import RedisError

from spawnworker.errors import Unavailable
from spawnworker.operations.admission import Overloaded
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed import reading
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.readers import Readers
from spawnworker.operations.feed.reading import Ended, Page
from spawnworker.operations.upkeep.meter import Meter
from spawnworker.store.database import transaction
from spawnworker.store.feed import heads_by_id
from spawnworker.store.instances import touch
from spawnworker.store.redis_keys import HINTS

LONGEST_WAIT_SECONDS = 60
POLL_SECONDS = 1.0
_POLLED_AT_ONCE = 250  # instances; other calls get their turn in between

log = logging.getLogger(__name__)


class _Waiter:
    def __init__(self, cursors: Mapping[str, Cursor]) -> None:
        self.cursors = dict(cursors)
        self.news: set[str] = set()  # the instances that are worth reading
        self.woken = threading.Event()


class Waiters:
    """The feed readers of one process. Its two threads start when the first of them waits."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._most = backend.settings.most_waiters
        self._readers = Readers(backend)
        self._meter = Meter(backend.redis)
        self._lock = threading.Lock()
        self._watching: dict[int, set[tuple[_Waiter, str]]] = defaultdict(set)
        self._by_game: Counter[str] = Counter()
        self._threads: list[threading.Thread] = []
        self._closed = threading.Event()

    @property
    def waiting(self) -> int:
        with self._lock:
            return self._by_game.total()

    def follow(
        self,
        game: str,
        cursors: Mapping[str, Cursor],
        *,
        wait_seconds: float = 0,
        scene: str | None = None,
        limit: int = reading.DEFAULT_LIMIT,
    ) -> dict[str, Page | Ended]:
        """As `reading.read`, but if there is nothing to tell yet, waits that long for something."""

        def read(cursors: Mapping[str, Cursor]) -> dict[str, Page | Ended]:
            found = self._readers.read(game, cursors, scene=scene, limit=limit)
            if pages := [page.lines for page in found.values() if isinstance(page, Page)]:
                self._meter.delivered(pages)
            return found

        if not wait_seconds:
            return read(cursors)
        deadline = time.monotonic() + min(wait_seconds, LONGEST_WAIT_SECONDS)
        # Watch first: a commit between the read and the wait must not go unnoticed.
        with self._watch(game, cursors) as waiter:
            answers = read(cursors)
            while not any(map(_is_news, answers.values())):
                # Only other scenes had events, if any did.
                passed = {name: page for name, page in answers.items() if isinstance(page, Page)}
                waiter.cursors.update({name: page.cursor for name, page in passed.items()})
                names = [name for name, page in passed.items() if page.more]
                left = deadline - time.monotonic()
                if left <= 0 or not (names := names or self._await_news(waiter, left)):
                    break
                answers |= read({name: waiter.cursors[name] for name in names})
        return answers

    def close(self) -> None:
        """Answers everyone who is waiting, and ends the threads."""
        self._closed.set()
        with self._lock:
            for watchers in self._watching.values():
                for waiter, _ in watchers:
                    waiter.woken.set()

    def _await_news(self, waiter: _Waiter, seconds: float) -> list[str]:
        if not self._closed.is_set():
            waiter.woken.wait(seconds)
        with self._lock:
            names = list(waiter.news)
            waiter.news.clear()
            waiter.woken.clear()
        return names

    @contextmanager
    def _watch(self, game: str, cursors: Mapping[str, Cursor]) -> Iterator[_Waiter]:
        waiter = _Waiter(cursors)
        with self._lock:
            # A game may take four fifths of what the others leave, so some room always remains.
            if self._by_game[game] >= 4 * (self._most - self._by_game.total()):
                raise Overloaded("Too many calls are waiting for events. Try again shortly.")
            self._by_game[game] += 1
            for name, cursor in cursors.items():
                self._watching[cursor.instance_id].add((waiter, name))
            self._threads = self._threads or [self._repeat(self._listen), self._repeat(self._poll)]
        try:
            yield waiter
        finally:
            with self._lock:
                self._by_game[game] -= 1
                if not self._by_game[game]:
                    del self._by_game[game]
                for name, cursor in cursors.items():
                    watchers = self._watching[cursor.instance_id]
                    watchers.remove((waiter, name))
                    if not watchers:
                        del self._watching[cursor.instance_id]

    def _repeat(self, job: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            while not self._closed.is_set():
                try:
                    job()
                except (RedisError, Unavailable) as error:
                    log.debug("Waiting for events goes on without a server: %s", error)
                except Exception:
                    log.exception("Could not look for events")
                self._closed.wait(POLL_SECONDS)

        thread = threading.Thread(target=run, name=f"feed{job.__name__}", daemon=True)
        thread.start()
        return thread

    def _listen(self) -> None:
        with self._backend.redis.pubsub() as subscription:
            subscription.subscribe(HINTS)
            while not self._closed.is_set():
                message = subscription.get_message(timeout=POLL_SECONDS)
                if message is None:
                    continue
                if message["type"] == "subscribe":
                    self._poll()  # for the hints that were sent before this
                elif message["type"] == "message":
                    self._wake(msgspec.json.decode(message["data"], type=list[int]))

    def _wake(self, instance_ids: list[int]) -> None:
        with self._lock:
            for instance_id in instance_ids:
                for waiter, name in self._watching.get(instance_id, ()):
                    waiter.news.add(name)
                    waiter.woken.set()

    def _poll(self) -> None:
        with self._lock:
            instance_ids = list(self._watching)
        for start in range(0, len(instance_ids), _POLLED_AT_ONCE):
            self._compare(instance_ids[start : start + _POLLED_AT_ONCE])

    def _compare(self, instance_ids: list[int]) -> None:
        with transaction(self._backend.db) as connection:
            heads = heads_by_id(connection, instance_ids)
            if may_idle := [head.instance_id for head in heads.values() if head.may_idle]:
                touch(connection, may_idle)  # to wait on an instance is to call it
        with self._lock:
            for instance_id in instance_ids:
                head = heads.get(instance_id)
                for waiter, name in self._watching.get(instance_id, ()):
                    if head is None or head.marks != waiter.cursors[name].marks:
                        waiter.news.add(name)
                        waiter.woken.set()


def _is_news(answer: Page | Ended) -> bool:
    return not isinstance(answer, Page) or bool(answer.lines)

"""Following feeds. A follower holds no database connection: it sleeps until it is told of news.

All the followers of a process share one Redis subscription, which brings them most events, and
one poll a second, which finds whatever that missed.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from redis import RedisError

from spawnworker.errors import Unavailable
from spawnworker.operations import hints
from spawnworker.operations.admission import Overloaded
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import Ended, Page, Wanted
from spawnworker.operations.feed.readers import Readers
from spawnworker.operations.feed.tails import Tail
from spawnworker.operations.upkeep.meter import Meter
from spawnworker.store.database import transaction
from spawnworker.store.feed import News, ends_by_id
from spawnworker.store.instances import touch
from spawnworker.store.redis_keys import NEWS

LONGEST_WAIT_SECONDS = 60
POLL_SECONDS = 1.0
_POLLED_AT_ONCE = 250  # instances; other calls get their turn in between
_MOST_BYTES_FROM_MEMORY = 2**21  # in one answer

log = logging.getLogger(__name__)


class Follower:
    """A long poll or a stream: its place in the feed of each instance that it follows."""

    def __init__(self, game: str, wanted: Wanted) -> None:
        self.game, self.wanted = game, wanted
        self.cursors: dict[str, Cursor] = {}
        self.unread: set[str] = set()  # the instances that are worth reading
        self.woken = threading.Event()


class _Watched(Tail):
    def __init__(self) -> None:
        super().__init__()
        self.followers: set[tuple[Follower, str]] = set()
        # It outlives its followers by a poll, since a long poll comes straight back.
        self.followed_lately = True

    def wake(self) -> None:
        for follower, name in self.followers:
            follower.unread.add(name)
            if not follower.woken.is_set():
                follower.woken.set()


class Waiters:
    """The feed readers of one process. Its two threads start with the first of them."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._most = backend.settings.most_waiters
        self._readers = Readers(backend)
        self._meter = Meter(backend.redis)
        self._lock = threading.Lock()
        self._watched: dict[int, _Watched] = {}
        self._followers: set[Follower] = set()
        self._by_game: Counter[str] = Counter()
        self._threads: list[threading.Thread] = []
        self._closed = threading.Event()
        backend.hints.listeners.append(self._take)

    @property
    def waiting(self) -> int:
        return len(self._followers)

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def long_poll(
        self, game: str, cursors: Mapping[str, Cursor], wanted: Wanted, wait_seconds: float
    ) -> dict[str, Page | Ended]:
        """What follows the cursors. If there is nothing to tell yet, waits that long for it."""
        if not wait_seconds:
            return self._delivered(self._readers.read(game, cursors, wanted).answers)
        deadline = time.monotonic() + min(wait_seconds, LONGEST_WAIT_SECONDS)
        with self.follower(game, wanted) as follower:
            self.follow(follower, cursors)
            # A short wait could end before the poll has found what the news missed.
            answers = self.read(follower, from_memory=wait_seconds > 2 * POLL_SECONDS)
            while not any(map(is_news, answers.values())):
                left = deadline - time.monotonic()
                if left <= 0 or self.closed or not follower.woken.wait(left):
                    break
                answers |= self.read(follower)
        return answers

    @contextmanager
    def follower(self, game: str, wanted: Wanted) -> Iterator[Follower]:
        follower = Follower(game, wanted)
        with self._lock:
            # A game may take four fifths of what the others leave, so some room always remains.
            if self._by_game[game] >= 4 * (self._most - len(self._followers)):
                raise Overloaded("Too many calls are waiting for events. Try again shortly.")
            self._by_game[game] += 1
            self._followers.add(follower)
            self._threads = self._threads or [self._repeat(self._listen), self._repeat(self._poll)]
        try:
            yield follower
        finally:
            self.unfollow(follower, list(follower.cursors))
            with self._lock:
                self._followers.remove(follower)
                self._by_game[game] -= 1
                if not self._by_game[game]:
                    del self._by_game[game]

    def follow(self, follower: Follower, cursors: Mapping[str, Cursor]) -> None:
        """The next `read` begins at these cursors."""
        if follower.cursors:
            self.unfollow(follower, cursors)
        with self._lock:
            for name, cursor in cursors.items():
                watched = self._watched.get(cursor.instance_id)
                if watched is None:
                    watched = self._watched[cursor.instance_id] = _Watched()
                watched.followers.add((follower, name))
                watched.followed_lately = True
            follower.cursors |= cursors
            follower.unread.update(cursors)

    def unfollow(self, follower: Follower, names: Iterable[str]) -> None:
        with self._lock:
            for name in names:
                if cursor := follower.cursors.pop(name, None):
                    self._watched[cursor.instance_id].followers.remove((follower, name))
                    follower.unread.discard(name)

    def read(self, follower: Follower, *, from_memory: bool = True) -> dict[str, Page | Ended]:
        """The next page of each instance that has one. The follower moves on past it."""
        game, wanted = follower.game, follower.wanted
        answers: dict[str, Page | Ended] = {}
        unknown: dict[str, Cursor] = {}
        room = _MOST_BYTES_FROM_MEMORY
        with self._lock:
            follower.woken.clear()
            for name in follower.unread:
                cursor = follower.cursors[name]
                tail = self._watched[cursor.instance_id]
                if not from_memory or tail.address != (game, name):
                    unknown[name] = cursor
                elif tail.end == cursor.marks:
                    continue
                elif room > 0 and (page := tail.page_after(cursor, wanted)):
                    answers[name] = page
                    room -= len(page.lines)
                else:
                    unknown[name] = cursor
            follower.unread.clear()
        if unknown:
            answers |= self._read_database(follower, unknown)
        for name, answer in answers.items():
            if not isinstance(answer, Page):
                self.unfollow(follower, [name])
                continue
            follower.cursors[name] = answer.cursor
            if answer.more:
                with self._lock:
                    follower.unread.add(name)
                follower.woken.set()
        return self._delivered(answers)

    def close(self) -> None:
        """Wakes every follower, and ends the threads."""
        self._closed.set()
        with self._lock:
            for follower in self._followers:
                follower.woken.set()

    def _read_database(
        self, follower: Follower, cursors: dict[str, Cursor]
    ) -> dict[str, Page | Ended]:
        tails = {name: self._watched[cursor.instance_id] for name, cursor in cursors.items()}
        doubts = {name: tail.doubts for name, tail in tails.items()}
        answers, ends = self._readers.read(follower.game, cursors, follower.wanted)
        with self._lock:
            for name, end in ends.items():
                if end.instance_id == cursors[name].instance_id:
                    tails[name].settle((follower.game, name), end.marks, doubts[name])
        return answers

    def _delivered(self, answers: dict[str, Page | Ended]) -> dict[str, Page | Ended]:
        if pages := [page.lines for page in answers.values() if isinstance(page, Page)]:
            self._meter.delivered(pages)
        return answers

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
            subscription.subscribe(self._backend.redis.key(NEWS))
            while not self._closed.is_set():
                message = subscription.get_message(timeout=POLL_SECONDS)
                if message is None:
                    continue
                if message["type"] == "subscribe":
                    self._poll()  # for the news that was sent before this
                elif message["type"] == "message":
                    self._take(hints.decode(message["data"]))

    def _take(self, all_news: Sequence[News]) -> None:
        with self._lock:
            for news in all_news:
                watched = self._watched.get(news.instance_id)
                if watched is not None and watched.take(news):
                    watched.wake()

    def _poll(self) -> None:
        with self._lock:
            self._watched = {id: each for id, each in self._watched.items() if each.followed_lately}
            for watched in self._watched.values():
                watched.followed_lately = bool(watched.followers)
                watched.forget_old_commits()
            polled = list(self._watched.items())
        for start in range(0, len(polled), _POLLED_AT_ONCE):
            self._compare(dict(polled[start : start + _POLLED_AT_ONCE]))

    def _compare(self, polled: dict[int, _Watched]) -> None:
        with transaction(self._backend.db, by_key=True) as connection:
            ends = ends_by_id(connection, polled)
            if may_idle := [end.instance_id for end in ends.values() if end.may_idle]:
                touch(connection, may_idle)  # to follow an instance is to call it
        with self._lock:
            for id, watched in polled.items():
                end = ends.get(id)
                if end is None or not watched.has_passed(end.marks):
                    watched.doubt()
                    watched.wake()


def is_news(answer: Page | Ended) -> bool:
    """A page is none if only other scenes had events."""
    return not isinstance(answer, Page) or bool(answer.lines)

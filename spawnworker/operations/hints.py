"""Telling the feed readers of every process what has been committed.

Small news carries its events, so readers need not ask PostgreSQL for them. Readers poll too, so
any of it may be lost.
"""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec
from redis import RedisError

from spawnworker.store.feed import News
from spawnworker.store.redis_keys import NEWS, FleetRedis

# After a failed hint, so that batches do not each wait for a Redis that is down.
PAUSE_SECONDS = 3
# The calls that commit within this long after a hint share the next.
GAP_SECONDS = 0.01
# Of one instance's events, compressed. Every web process gets them, whether or not it has a reader.
MOST_BYTES_CARRIED = 2048

_encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(list[News]).decode


class Hints:
    def __init__(self, redis: FleetRedis) -> None:
        # The readers of this process, who are told at once and without Redis.
        self.listeners: list[Callable[[Sequence[News]], None]] = []
        self._redis = redis
        self._resume_at = 0.0
        self._lock = threading.Lock()
        self._unsent: list[News] = []
        self._sender = ThreadPoolExecutor(1, "hints")

    def send(self, instance_ids: Collection[int]) -> None:
        """Says only that these instances are worth reading again."""
        self.tell([News.bare(id) for id in instance_ids])

    def tell(self, news: Sequence[News]) -> None:
        self._publish(self._tell_listeners(news))

    def tell_soon(self, news: Sequence[News]) -> None:
        """Without keeping the caller waiting for Redis."""
        news = self._tell_listeners(news)
        with self._lock:
            if news and not self._unsent:
                self._sender.submit(self._publish_unsent)
            self._unsent += news

    def _tell_listeners(self, news: Sequence[News]) -> Sequence[News]:
        """Returns it as it was told: large news without its events."""
        news = [News.bare(each.instance_id) if _is_large(each) else each for each in news]
        for listener in self.listeners:
            listener(news)
        return news

    def _publish(self, news: Sequence[News]) -> None:
        if news and time.monotonic() >= self._resume_at:
            try:
                self._redis.publish(self._redis.key(NEWS), _encode(news))
            except RedisError:
                self._resume_at = time.monotonic() + PAUSE_SECONDS

    def _publish_unsent(self) -> None:
        with self._lock:
            news, self._unsent = self._unsent, []
        self._publish(news)
        time.sleep(GAP_SECONDS)


def _is_large(news: News) -> bool:
    return sum([len(row.body) for row in news.rows]) > MOST_BYTES_CARRIED

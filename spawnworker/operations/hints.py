"""Waking those who wait for instances' feeds. They poll too, so a hint may be lost."""

import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

import msgspec
from redis import Redis, RedisError

from spawnworker.store.redis_keys import HINTS

# After a failed hint, so that batches do not each wait for a Redis that is down.
PAUSE_SECONDS = 3
# The calls that commit within this long after a hint share the next.
GAP_SECONDS = 0.01


class Hints:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._resume_at = 0.0
        self._lock = threading.Lock()
        self._unsent: set[int] = set()
        self._sender = ThreadPoolExecutor(1, "hints")

    def send(self, instance_ids: Collection[int]) -> None:
        if instance_ids and time.monotonic() >= self._resume_at:
            try:
                self._redis.publish(HINTS, msgspec.json.encode(list(instance_ids)))
            except RedisError:
                self._resume_at = time.monotonic() + PAUSE_SECONDS

    def send_soon(self, instance_ids: Collection[int]) -> None:
        """Without keeping the caller's answer waiting."""
        with self._lock:
            if instance_ids and not self._unsent:
                self._sender.submit(self._send_unsent)
            self._unsent.update(instance_ids)

    def _send_unsent(self) -> None:
        with self._lock:
            instance_ids, self._unsent = self._unsent, set()
        self.send(instance_ids)
        time.sleep(GAP_SECONDS)

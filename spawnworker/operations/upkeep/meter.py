"""Counters for the whole fleet. Each process adds its own to one hash in Redis, once a second.

So any web process can tell all of them, however many hosts there are. Emptying Redis looks to
Prometheus like a restart, which it allows for.
"""

import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import cast

import msgspec
from redis import RedisError

from spawnworker.operations.running.due_work import Outcome
from spawnworker.store.redis_keys import COUNTS, FleetRedis

# The histograms' upper bounds, in milliseconds.
BOUNDS = (25, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 30_000, 120_000, float("inf"))
_FLUSH_SECONDS = 1


class _Event(msgspec.Struct):
    time: datetime


_decode_event = msgspec.json.Decoder(_Event).decode


class Meter:
    """Counting never waits for Redis, and what could not be sent goes with the next count."""

    def __init__(self, redis: FleetRedis) -> None:
        self._redis = redis
        self._lock = threading.Lock()
        self._unsent = Counter[str]()
        self._flush_is_planned = False

    def worked(self, outcome: Outcome) -> None:
        self._add(
            {
                "objects_spawned": outcome.spawned,
                "objects_removed": outcome.removed,
                "shard_failures": outcome.failed_shards,
                **{f"runs:{how}": count for how, count in outcome.runs.items()},
                **_histogram("lateness", outcome.lateness),
            }
        )

    def delivered(self, pages: Iterable[bytes]) -> None:
        """Notes the age of the first event on each page of JSON Lines."""
        firsts = [_decode_event(page[: page.index(b"\n")]) for page in pages if page]
        ages = [max(0, round(1000 * (time.time() - each.time.timestamp()))) for each in firsts]
        self._add(_histogram("feed_lag", ages))

    def answered(self, status: int) -> None:
        self._add({f"responses:{status}": 1})

    def flush(self) -> None:
        with self._lock:
            counts, self._unsent, self._flush_is_planned = self._unsent, Counter(), False
        try:
            with self._redis.pipeline() as together:
                for name, count in (+counts).items():
                    together.hincrby(self._redis.key(COUNTS), name, count)
                together.execute()
        except RedisError:
            with self._lock:
                self._unsent.update(counts)

    def _add(self, counts: Mapping[str, int]) -> None:
        with self._lock:
            self._unsent.update(counts)
            if not self._flush_is_planned:
                self._flush_is_planned = True
                timer = threading.Timer(_FLUSH_SECONDS, self.flush)
                timer.daemon = True
                timer.start()


def read_counts(redis: FleetRedis) -> Counter[str]:
    stored = cast("dict[bytes, bytes]", redis.hgetall(redis.key(COUNTS)))
    return Counter({name.decode(): int(count) for name, count in stored.items()})


def _histogram(name: str, values: list[int]) -> dict[str, int]:
    buckets = Counter(bisect_left(BOUNDS, value) for value in values)
    return {
        f"{name}:sum": sum(values),
        **{f"{name}:{BOUNDS[bucket]}": count for bucket, count in buckets.items()},
    }

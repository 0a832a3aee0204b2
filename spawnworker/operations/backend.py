"""What every operation works with: the servers, and the games parsed so far."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import msgspec
from redis import Redis, RedisError
from sqlalchemy import Connection

from spawnworker.engine.rulebook import Rulebook
from spawnworker.settings import Settings
from spawnworker.store import database
from spawnworker.store.games import GameCache
from spawnworker.store.instances import Found
from spawnworker.store.redis_keys import HINTS, connect_redis

# After a failed hint, so that calls do not each wait for a Redis that is down.
HINT_PAUSE_SECONDS = 3


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.db = database.connect(settings)
        self.games = GameCache()
        # A made-up clock, in place of the database's.
        self.clock: Callable[[], int] | None = None
        # Where the instances that were called lately were found, by game and name.
        self.addresses: dict[tuple[str, str], Found] = {}
        self._rulebooks: dict[int, Rulebook] = {}
        self._hints_resume = 0.0
        self._hinter = ThreadPoolExecutor(1, "hints")

    @cached_property
    def redis(self) -> Redis:
        return connect_redis(self.settings)

    def now(self, connection: Connection) -> int:
        return self.clock() if self.clock else database.now(connection)

    def rulebook(self, connection: Connection, game_id: int, revision: int, tag: int) -> Rulebook:
        """That revision of a game, or a later one, ready for the engine."""
        parsed = self.games.at_least(connection, game_id, revision, tag)
        known = self._rulebooks.get(game_id)
        if known is None or known.revision is not parsed:
            self._rulebooks = {id: each for id, each in self._rulebooks.items() if id in self.games}
            known = self._rulebooks[game_id] = Rulebook(parsed, known)
        return known

    def hint_soon(self, instance_ids: Collection[int]) -> None:
        """As `hint`, without keeping the caller's answer waiting."""
        if instance_ids:
            self._hinter.submit(self.hint, instance_ids)

    def hint(self, instance_ids: Collection[int]) -> None:
        """Wake those who wait for these instances' feeds. They poll too, so it may fail."""
        if instance_ids and time.monotonic() >= self._hints_resume:
            try:
                self.redis.publish(HINTS, msgspec.json.encode(list(instance_ids)))
            except RedisError:
                self._hints_resume = time.monotonic() + HINT_PAUSE_SECONDS

"""What every operation works with: the servers, and the games parsed so far."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.operations.hints import Hints
from spawnworker.operations.write_queue import WriteQueue
from spawnworker.settings import Settings
from spawnworker.store import database
from spawnworker.store.games import GameCache
from spawnworker.store.instances import Found
from spawnworker.store.redis_keys import FleetRedis, connect_redis


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.db = database.connect(settings)
        self.games = GameCache()
        # A made-up clock, in place of the database's.
        self.clock: Callable[[], int] | None = None
        # Where the instances that were called lately were found, by game and name.
        self.addresses: dict[tuple[str, str], Found] = {}
        self.writes: WriteQueue[Any] = WriteQueue(settings)
        self._rulebooks: dict[int, Rulebook] = {}

    @cached_property
    def redis(self) -> FleetRedis:
        return connect_redis(self.settings)

    @cached_property
    def hints(self) -> Hints:
        return Hints(self.redis)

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

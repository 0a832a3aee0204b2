"""Counts that several shards share. Each is one row, which is locked only by steps that use it."""

from typing import Protocol

from spawnworker.engine.model.state import GameCounts, InstanceCounts
from spawnworker.errors import SpawnworkerError


class CountsHeld(SpawnworkerError):
    """Another transaction holds shared counts that this step needs. Take it again later."""


class SharedCounts(Protocol):
    def of_instance(self) -> InstanceCounts: ...

    def of_game(self) -> GameCounts: ...


class CountsInMemory:
    def __init__(self) -> None:
        self.instance = InstanceCounts()
        self.game = GameCounts()

    def of_instance(self) -> InstanceCounts:
        return self.instance

    def of_game(self) -> GameCounts:
        return self.game

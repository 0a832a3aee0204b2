"""A spawner in one instance: its compiled definition, and the state that goes with it."""

from spawnworker.engine.model.state import Shard, SpawnerState
from spawnworker.engine.rules.blueprint import Blueprint


class LiveSpawner:
    __slots__ = ("blueprint", "definition", "id", "queued", "shard", "state")

    def __init__(self, blueprint: Blueprint, state: SpawnerState, shard: Shard) -> None:
        self.id = blueprint.saved.id
        self.blueprint = blueprint
        self.definition = blueprint.spawner
        self.state = state
        self.shard = shard
        # The time and phase under which this step last put it in the work queue.
        self.queued: tuple[int, int] | None = None

    @property
    def halted(self) -> bool:
        off = self.state.paused or not self.state.enabled
        return off or bool(self.blueprint.missing or self.blueprint.saved.deleted)

"""A spawner, or a copy, in one instance: its compiled definition and its state."""

from spawnworker.engine.model import copies
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.model.state import Shard, SpawnerState
from spawnworker.engine.rules.blueprint import Blueprint


class LiveSpawner:
    __slots__ = (
        "blueprint",
        "copy",
        "definition",
        "id",
        "queued",
        "ref",
        "shard",
        "state",
        "title",
    )

    def __init__(
        self, blueprint: Blueprint, state: SpawnerState, shard: Shard, copy: str | None = None
    ) -> None:
        self.id = blueprint.saved.id
        self.copy = copy
        self.ref: Ref = self.id if copy is None else (self.id, copy)
        # Its rolls and its turn within a moment follow from this.
        self.title = blueprint.name if copy is None else f"{blueprint.name} {copy}"
        self.blueprint = blueprint
        self.definition = blueprint.spawner
        self.state = state
        self.shard = shard
        # The time and phase under which this step last put it in the work queue.
        self.queued: tuple[int, int] | None = None

    @property
    def place(self) -> str | None:
        return copies.place_in(self.copy) if self.copy else None

    @property
    def player(self) -> str | None:
        return copies.player_in(self.copy) if self.copy else None

    @property
    def label(self) -> str | None:
        """What people call this copy. The scene is left out if the spawner names only one."""
        scene, own = self.blueprint.scene, self.place or self.player
        if self.copy is None or own is None:
            return self.copy and scene
        return own if self.definition.scenes == (scene,) else f"{scene}/{own}"

    @property
    def dormant(self) -> bool:
        """It has no work at all: it is deleted or retired, or its copies do the work."""
        blueprint = self.blueprint
        if self.copy is None:
            return blueprint.has_copies or bool(blueprint.saved.deleted)
        return self.state.retired or bool(blueprint.saved.deleted)

    @property
    def halted(self) -> bool:
        state = self.state
        off = state.paused or state.asleep or not state.enabled
        return off or bool(self.blueprint.missing) or self.dormant

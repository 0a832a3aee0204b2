"""The engine's answers to what conditions and schedules ask."""

from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from spawnworker.definition import calendar
from spawnworker.definition.model import All, Condition
from spawnworker.definition.model.conditions.base import Finding
from spawnworker.definition.model.conditions.logic import why_not
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.inputs import Player
from spawnworker.engine.spawning.references import meant


class Occasion(NamedTuple):
    """What came with the event or the command that started a run."""

    player: Player | None = None
    origin: dict[str, Any] | None = None


class AroundScene:
    """The `Surroundings` of a scene, at the context's time."""

    __slots__ = ("context", "occasion", "scene", "spawner")

    def __init__(
        self,
        context: StepContext,
        scene: str,
        occasion: Occasion | None = None,
        spawner: LiveSpawner | None = None,
    ) -> None:
        self.spawner = spawner
        self.context = context
        self.scene = scene
        self.occasion = occasion

    def examine(self, conditions: tuple[Condition, ...]) -> Finding:
        return All(conditions).examine(self)

    def why_not(self, finding: Finding) -> str:
        return why_not(self, finding)

    @property
    def time(self) -> int:
        return self.context.clock.time

    @property
    def zone(self) -> ZoneInfo:
        return self.context.clock.zone

    @property
    def started_at(self) -> int:
        return self.context.head.started_at

    def difficulties(self) -> tuple[str | None, tuple[str, ...]]:
        return self.context.head.difficulty, self.context.world.difficulties

    def has_occasion(self) -> bool:
        return self.occasion is not None

    def species(self) -> str | None:
        return self.occasion.player.species if self.occasion and self.occasion.player else None

    def fact(self, name: str, in_scene: bool) -> Any:
        return self.context.pages.facts(self.scene if in_scene else None).get(name)

    def players(self) -> int:
        return self.context.pages.scene(self.scene).player_count

    def is_player_near(self, within: float, stay: float) -> bool:
        if self.spawner is None:
            return self.context.pages.scene(self.scene).positioned > 0
        return (within, stay) in self.spawner.state.near

    def objects(self, type: str) -> int:
        if self.spawner is None:
            self.context.all_shards()  # a load may count any type, so no count may be loose
        return self.context.pages.scene(self.scene).counts.get(type, 0)

    def live(self, spawner: str) -> int:
        return sum(
            each.state.live for each in meant(self.context, spawner, self.scene, self.spawner)
        )

    def period_by_clock(self) -> tuple[str | None, int | None]:
        clock = self.context.world.clock
        return calendar.period(clock.day_length, clock.night, self.time) if clock else (None, None)

    def scene_title(self) -> str:
        return self.context.world.scene_title(self.scene)

    def type_title(self, type: str) -> str:
        return self.context.world.type_title(type)

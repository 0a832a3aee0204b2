"""What conditions and schedules can ask of a running instance. The engine answers."""

from collections.abc import Callable
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from spawnworker.definition.values import Span


class Surroundings(Protocol):
    """One scene at one moment. Each method that reads something changeable names its topic."""

    @property
    def time(self) -> int: ...

    @property
    def zone(self) -> ZoneInfo: ...

    @property
    def started_at(self) -> int: ...

    def difficulties(self) -> tuple[str | None, tuple[str, ...]]:
        """The one that the instance plays, and all of them, lowest first."""

    def has_occasion(self) -> bool:
        """Whether an event or a command is under way."""

    def species(self) -> str | None:
        """That of the occasion's player."""

    def fact(self, name: str, in_scene: bool) -> Any:
        """FactChange."""

    def players(self) -> int:
        """PlayerCount."""

    def is_player_near(self, within: float, stay: float) -> bool:
        """Nearness."""

    def objects(self, type: str) -> int:
        """ObjectCount."""

    def live(self, spawner: str) -> int:
        """Life."""

    def period_by_clock(self) -> tuple[str | None, int | None]:
        """Day or night, if the world has a clock, and when that changes."""

    def scene_title(self) -> str: ...

    def type_title(self, type: str) -> str: ...


class Progress(Protocol):
    """What a schedule that play sets off remembers between its runs."""

    kills: int
    cleared_at: int | None
    # The time of its last run.
    ran_at: int | None


class SpawnerSurroundings(Surroundings, Protocol):
    """The same, as one spawner sees it."""

    @property
    def name(self) -> str: ...

    @property
    def progress(self) -> Progress: ...

    def can_run(self) -> bool:
        """Whether it is neither paused nor disabled."""

    def is_waiting(self) -> bool:
        """Whether a run is due, and held back."""

    def rolled(self, span: Span) -> int:
        """The same roll each time that it is asked for before one run."""

    def wait_from(self, start: int, span: Span) -> int:
        """When a wait ends that is rolled so, and shortened for a crowd and for a rate."""

    def own_kind(self) -> int:
        """The scene's objects of the spawner's types, whoever placed them. FreedRoom."""

    def interval_from(self, start: int, roll: Callable[[], float]) -> int:
        """The spawner's interval, rolled, and shortened for a crowd and for a rate."""

"""When a spawner runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from spawnworker.definition.calendar import next_cron, next_daily
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.model.surroundings import SpawnerSurroundings
from spawnworker.definition.model.topics import FreedRoom, Topic
from spawnworker.definition.times import MINUTE
from spawnworker.definition.values import (
    CronLine,
    Duration,
    Interval,
    Name,
    Span,
    TimeOfDay,
    choice,
    whole,
)

# However a rate and a crowd shorten an interval.
SHORTEST_INTERVAL = 100

Roll = Callable[[], float]


class Idle(NamedTuple):
    """A schedule's own reason for not running."""

    code: Literal["full", "waiting_for_event"]
    text: str


class When(ABC):
    __slots__ = ()

    # It runs again and again by itself, whatever the scene holds.
    repeats: ClassVar[bool] = False
    # Its runs follow the local clock, and so move with the time zone.
    by_calendar: ClassVar[bool] = False
    # What `otherwise` is unless the spawner says.
    otherwise: ClassVar[Literal["skip", "wait"]] = "skip"
    # When a run is due, `idle` may call it off. The spawner then rests until a topic changes.
    may_rest: ClassVar[bool] = False

    @abstractmethod
    def first_run(self, around: SpawnerSurroundings) -> int | None:
        """For a spawner that is picked up now."""

    @abstractmethod
    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int | None:
        """The run that follows one that was due then. Those that were missed are left out."""

    @abstractmethod
    def topics(self, scene: str, types: Iterable[str]) -> Iterable[Topic]:
        """What it waits for, apart from the time, for a spawner of these types."""

    @abstractmethod
    def idle(self, around: SpawnerSurroundings) -> Idle | None: ...

    def pace(self, repopulate_every: int | None) -> Span | None:
        """The interval between runs, which rates and crowds shorten, given the scene's own."""
        return None


class _ByTimeAlone(When):
    __slots__ = ()

    def topics(self, scene: str, types: Iterable[str]) -> tuple[()]:
        return ()

    def idle(self, around: SpawnerSurroundings) -> None:
        return None


class _AtIntervals(_ByTimeAlone):
    __slots__ = ()
    repeats = True

    def first_run(self, around: SpawnerSurroundings) -> int:
        return around.time

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int:
        interval = max(around.interval_from(due, roll), SHORTEST_INTERVAL)
        return next_in_step(due, interval, around.time)


class _ByCalendar(_ByTimeAlone):
    __slots__ = ()
    repeats = by_calendar = True

    @abstractmethod
    def match_after(self, zone: ZoneInfo, time: int) -> int | None: ...

    def first_run(self, around: SpawnerSurroundings) -> int | None:
        return self.match_after(around.zone, around.time - 1)

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int | None:
        return self.match_after(around.zone, around.time)


@dataclass(frozen=True, slots=True)
class Start(_ByTimeAlone):
    """Once, when the instance picks the spawner up."""

    otherwise = "wait"

    def first_run(self, around: SpawnerSurroundings) -> int:
        return around.time

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> None:
        return None


@dataclass(frozen=True, slots=True)
class Repopulate(_AtIntervals):
    """At pick-up, then after each `repopulate_every` of the scene."""

    otherwise = "wait"

    def pace(self, repopulate_every: int | None) -> Span | None:
        return Span(repopulate_every, repopulate_every) if repopulate_every else None


@record
class Every(Record, _AtIntervals):
    """At pick-up, then after each interval."""

    interval: Interval = key(
        "The time between runs, as a duration or a range. At least 1s.", spelled="every"
    )

    def pace(self, repopulate_every: int | None) -> Span:
        return self.interval


@record
class Daily(Record, _ByCalendar):
    """Once a day, at a local time."""

    at: TimeOfDay = key("A local time of day.", spelled="daily")

    def match_after(self, zone: ZoneInfo, time: int) -> int:
        return next_daily(self.at, zone, time)


@record
class OnceAfter(Record, _ByTimeAlone):
    """Once, some time after the instance starts."""

    delay: Duration = key(
        "The time from the instance's start to the only run.", spelled="once_after"
    )

    def first_run(self, around: SpawnerSurroundings) -> int:
        return max(around.time, around.started_at + self.delay)

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> None:
        return None


@record
class FewerThan(Record, When):
    """Each minute in which the scene is short of the spawner's types."""

    threshold: Annotated[int, whole(1)] = key(
        "Runs each minute in which the scene holds fewer objects of its types than this.",
        spelled="fewer_than",
    )

    may_rest = True

    def first_run(self, around: SpawnerSurroundings) -> int:
        return around.time

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int:
        return next_in_step(due, MINUTE, around.time)

    def topics(self, scene: str, types: Iterable[str]) -> Iterator[Topic]:
        return (FreedRoom(scene, type) for type in types)

    def idle(self, around: SpawnerSurroundings) -> Idle | None:
        if (found := around.own_kind()) < self.threshold:
            return None
        text = f"{around.scene_title()} holds {found}, and it spawns below {self.threshold}."
        return Idle("full", text)


@record
class Cron(Record, _ByCalendar):
    """At each match of a cron line, in local time."""

    line: CronLine = key("Minute, hour, day, month and weekday, in local time.", spelled="cron")

    def match_after(self, zone: ZoneInfo, time: int) -> int | None:
        return next_cron(self.line, zone, time)


@record
class OnEvent(Record, When):
    """Each time the game sends an event."""

    name: Name = key("The name of an event that the game sends.", spelled="event")

    def first_run(self, around: SpawnerSurroundings) -> None:
        return None

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> None:
        return None

    def topics(self, scene: str, types: Iterable[str]) -> tuple[()]:
        return ()

    def idle(self, around: SpawnerSurroundings) -> Idle:
        return Idle("waiting_for_event", f"It waits for the event {self.name}.")


def next_in_step(start: int, interval: int, after: int) -> int:
    return start + ((after - start) // interval + 1) * interval


START = Start()
_WORDS = {"start": START, "repopulate": Repopulate()}
_Word = Annotated[
    str,
    choice("schedule", *_WORDS, or_else="a mapping such as {every: 10m} or {daily: 08:00}"),
    AfterValidator(lambda word: _WORDS[word]),
]
WhenValue = Annotated[
    When,
    Forms(
        "start, repopulate, or",
        lambda: {
            WORD: _Word,
            "every": Every,
            "daily": Daily,
            "once_after": OnceAfter,
            "fewer_than": FewerThan,
            "cron": Cron,
            "event": OnEvent,
        },
    ),
]

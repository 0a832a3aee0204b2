"""When a spawner runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from spawnworker.definition.calendar import next_cron, next_daily
from spawnworker.definition.model.caps import Subject, mentions_in, types_in
from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.model.surroundings import SpawnerSurroundings
from spawnworker.definition.model.tags import HasTags
from spawnworker.definition.model.topics import Clearing, FreedRoom, Kill, Topic
from spawnworker.definition.times import MINUTE, SECOND
from spawnworker.definition.values import (
    CronLine,
    Delay,
    Interval,
    Name,
    Span,
    TimeOfDay,
    choice,
    whole,
)
from spawnworker.definition.wording import counted

# However a rate and a crowd shorten an interval.
SHORTEST_INTERVAL = 100

# However quickly a spawner is cleared, so that a cycle of them cannot spin.
SHORTEST_CYCLE = SECOND

Roll = Callable[[], float]
Types = Mapping[str, HasTags]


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
    # It may run again although no run is due, when something happens in the game.
    awaits_play: ClassVar[bool] = False
    # A run that limits or space stop entirely is not used up, since no other would follow it.
    waits_for_room: ClassVar[bool] = False

    @abstractmethod
    def first_run(self, around: SpawnerSurroundings) -> int | None:
        """For a spawner that is picked up now."""

    @abstractmethod
    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int | None:
        """The run that follows one that was due then. Those that were missed are left out."""

    @abstractmethod
    def topics(self, scene: str, types: Iterable[str], known: Types) -> Iterable[Topic]:
        """What it waits for, apart from the time, for a spawner of these of the `known` types."""

    @abstractmethod
    def idle(self, around: SpawnerSurroundings) -> Idle | None: ...

    def mentions(self) -> Iterable[Mention]:
        """The names in it, for the checks."""
        return ()

    def pace(self, repopulate_every: int | None) -> Span | None:
        """The interval between runs, which rates and crowds shorten, given the scene's own."""
        return None


class Triggered(When):
    """Its topics set it off, rather than wake it."""

    __slots__ = ()
    awaits_play = True

    @abstractmethod
    def note(self, around: SpawnerSurroundings, topic: Topic, times: int) -> None:
        """Add to its progress."""

    @abstractmethod
    def due(self, around: SpawnerSurroundings) -> int | None:
        """The run that its progress has earned, if any."""


class _ByTimeAlone(When):
    __slots__ = ()

    def topics(self, scene: str, types: Iterable[str], known: Types) -> tuple[()]:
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

    delay: Delay = key(
        "The time from the instance's start to the only run, as a duration or a range.",
        spelled="once_after",
    )

    def first_run(self, around: SpawnerSurroundings) -> int:
        return max(around.time, around.started_at + around.rolled(self.delay))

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

    def topics(self, scene: str, types: Iterable[str], known: Types) -> Iterator[Topic]:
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

    awaits_play = True

    def first_run(self, around: SpawnerSurroundings) -> None:
        return None

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> None:
        return None

    def topics(self, scene: str, types: Iterable[str], known: Types) -> tuple[()]:
        return ()

    def idle(self, around: SpawnerSurroundings) -> Idle:
        return Idle("waiting_for_event", f"It waits for the event {self.name}.")


@record
class Cleared(Record, Triggered):
    """After the game removes a spawner's last live object, or that expires."""

    spawner: Name = key(
        "The spawner to wait for. One that names itself runs first at pick-up.", spelled="cleared"
    )
    after: Delay = key(
        "The time from then to the run, as a duration or a range.", default=Span(0, 0)
    )

    otherwise = "wait"
    waits_for_room = True

    def first_run(self, around: SpawnerSurroundings) -> int | None:
        is_first = self.spawner == around.name and around.progress.cleared_at is None
        return around.time if is_first and not around.live(self.spawner) else self.due(around)

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> None:
        around.progress.cleared_at, around.progress.ran_at = None, around.time

    def note(self, around: SpawnerSurroundings, topic: Topic, times: int) -> None:
        if around.progress.cleared_at is None:
            around.progress.cleared_at = around.time

    def due(self, around: SpawnerSurroundings) -> int | None:
        progress = around.progress
        if progress.cleared_at is None:
            return None
        soonest = around.time if progress.ran_at is None else progress.ran_at + SHORTEST_CYCLE
        return max(around.wait_from(progress.cleared_at, self.after), soonest, around.time)

    def topics(self, scene: str, types: Iterable[str], known: Types) -> Iterator[Topic]:
        yield Clearing(self.spawner)

    def mentions(self) -> Iterator[Mention]:
        yield Mention("any spawner", self.spawner, ("cleared",))

    def idle(self, around: SpawnerSurroundings) -> Idle | None:
        if self.due(around) is not None:
            return None
        live = counted(around.live(self.spawner), "live object")
        return Idle(
            "waiting_for_event", f"It waits for {self.spawner} to be cleared, which has {live}."
        )


@record
class Kills(Record, Triggered):
    """At every so many reported removals of some types in the scene."""

    number: Annotated[int, whole(1)] = key("How many removals set off one run.", spelled="kills")
    of: Subject = key("A type, a list of types, or {tagged: ...}.")

    def first_run(self, around: SpawnerSurroundings) -> int | None:
        return self.due(around)

    def run_after(self, around: SpawnerSurroundings, due: int, roll: Roll) -> int | None:
        around.progress.kills = max(0, around.progress.kills - self.number)
        return self.due(around)

    def note(self, around: SpawnerSurroundings, topic: Topic, times: int) -> None:
        # Kills cannot be saved up for a flood of runs.
        if around.can_run() and not around.is_waiting():
            around.progress.kills += times

    def due(self, around: SpawnerSurroundings) -> int | None:
        return around.time if around.progress.kills >= self.number else None

    def topics(self, scene: str, types: Iterable[str], known: Types) -> Iterator[Topic]:
        return (Kill(scene, type) for type in types_in(self.of, known))

    def mentions(self) -> Iterator[Mention]:
        return mentions_in(self.of)

    def idle(self, around: SpawnerSurroundings) -> Idle | None:
        if self.due(around) is not None:
            return None
        so_far = f"{around.progress.kills:,} of {self.number:,}"
        return Idle("waiting_for_event", f"It waits for kills in {around.scene_title()}: {so_far}.")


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
            "cleared": Cleared,
            "kills": Kills,
        },
    ),
]

"""When a spawner runs."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.values import (
    CronLine,
    Duration,
    Interval,
    Name,
    TimeOfDay,
    choice,
    whole,
)


@dataclass(frozen=True, slots=True)
class Start:
    """Once, when the instance picks the spawner up."""


@dataclass(frozen=True, slots=True)
class Repopulate:
    """At pick-up, then after each `repopulate_every` of the scene."""


@record
class Every(Record):
    """At pick-up, then after each interval."""

    interval: Interval = key(
        "The time between runs, as a duration or a range. At least 1s.", spelled="every"
    )


@record
class Daily(Record):
    """Once a day, at a local time."""

    at: TimeOfDay = key("A local time of day.", spelled="daily")


@record
class OnceAfter(Record):
    """Once, some time after the instance starts."""

    delay: Duration = key(
        "The time from the instance's start to the only run.", spelled="once_after"
    )


@record
class FewerThan(Record):
    """Each minute in which the scene is short of the spawner's types."""

    threshold: Annotated[int, whole(1)] = key(
        "Runs each minute in which the scene holds fewer objects of its types than this.",
        spelled="fewer_than",
    )


@record
class Cron(Record):
    """At each match of a cron line, in local time."""

    line: CronLine = key("Minute, hour, day, month and weekday, in local time.", spelled="cron")


@record
class OnEvent(Record):
    """Each time the game sends an event."""

    name: Name = key("The name of an event that the game sends.", spelled="event")


When = Start | Repopulate | Every | Daily | OnceAfter | FewerThan | Cron | OnEvent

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

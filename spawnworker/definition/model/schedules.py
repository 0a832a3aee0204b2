"""When a spawner runs."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator

from spawnworker.definition.model.record import WORD, Record, forms, key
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


@dataclass(frozen=True, slots=True)
class Every(Record):
    """At pick-up, then after each interval."""

    interval: Interval = field(metadata=key("every"))


@dataclass(frozen=True, slots=True)
class Daily(Record):
    """Once a day, at a local time."""

    at: TimeOfDay = field(metadata=key("daily"))


@dataclass(frozen=True, slots=True)
class OnceAfter(Record):
    """Once, some time after the instance starts."""

    delay: Duration = field(metadata=key("once_after"))


@dataclass(frozen=True, slots=True)
class FewerThan(Record):
    """Each minute in which the scene is short of the spawner's types."""

    threshold: Annotated[int, whole(1)] = field(metadata=key("fewer_than"))


@dataclass(frozen=True, slots=True)
class Cron(Record):
    """At each match of a cron line, in local time."""

    line: CronLine = field(metadata=key("cron"))


@dataclass(frozen=True, slots=True)
class OnEvent(Record):
    """Each time the game sends an event."""

    name: Name = field(metadata=key("event"))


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
    forms(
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

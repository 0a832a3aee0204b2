"""Conditions on the local time and date."""

from abc import abstractmethod
from dataclasses import dataclass
from datetime import datetime

from spawnworker.definition import calendar
from spawnworker.definition.model.conditions.base import Condition, Finding
from spawnworker.definition.model.record import Record, key, record
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.times import spell_duration, spell_window
from spawnworker.definition.values import (
    CronLine,
    FirstDate,
    LastDate,
    PositiveDuration,
    WindowValue,
)


class _ByTheClock(Condition):
    """Only time changes it, so its finding says when."""

    __slots__ = ()

    @abstractmethod
    def outlook(self, around: Surroundings) -> calendar.Outlook: ...

    def examine(self, around: Surroundings) -> Finding:
        holds, changes_at = self.outlook(around)
        return Finding(self, holds, None, changes_at)

    def topics(self, scene: str) -> tuple[()]:
        return ()

    def mentions(self) -> tuple[()]:
        return ()

    def found(self, around: Surroundings, finding: Finding) -> str:
        local = calendar.from_ms(around.time).astimezone(around.zone)
        return f"it is {local:%Y-%m-%d %H:%M} in {around.zone.key}"


@record
class TimeBetween(Record, _ByTheClock):
    """The local time is in a window."""

    window: WindowValue = key(
        "Two local times of day. The start is included and the end is not.", spelled="time_between"
    )

    def outlook(self, around: Surroundings) -> calendar.Outlook:
        return calendar.time_between(self.window, around.zone, around.time)

    def asked(self, around: Surroundings) -> str:
        return f"the time is {spell_window(self.window)}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"it is {calendar.local_time(around.zone, around.time)} in {around.zone.key}"


@dataclass(frozen=True, slots=True)
class Between(_ByTheClock):
    """From a local date and time up to, not including, another."""

    start: datetime | None
    end: datetime | None

    def outlook(self, around: Surroundings) -> calendar.Outlook:
        return calendar.between(self.start, self.end, around.zone, around.time)

    def asked(self, around: Surroundings) -> str:
        ends = {"from": self.start, "before": self.end}
        dates = (f"{word} {date:%Y-%m-%d %H:%M}" for word, date in ends.items() if date)
        return f"the date is {' and '.join(dates)}"


@dataclass(frozen=True, slots=True)
class Recurring(_ByTheClock):
    """For a length of time from each match of a cron line."""

    cron: str
    length: int

    def outlook(self, around: Surroundings) -> calendar.Outlook:
        return calendar.recurring(self.cron, self.length, around.zone, around.time)

    def asked(self, around: Surroundings) -> str:
        return f"it is within {spell_duration(self.length)} after “{self.cron}”"


# The records below are spellings only: each turns into one of the conditions above.


@record
class Dates(Record):
    """Two dates, or a cron line and a length of time."""

    start: FirstDate | None = key(
        "The first date, with or without a time.", spelled="from", default=None
    )
    until: LastDate | None = key(
        "The last date, which is included; or the date and time of the end.", default=None
    )
    cron: CronLine | None = key(
        "Minute, hour, day, month and weekday, in local time.", default=None
    )
    length: PositiveDuration | None = key(
        "How long it lasts after each match of cron.", spelled="for", default=None
    )


@record
class During(Record):
    """A calendar event is on."""

    during: Dates = key("Dates in the game's time zone, or a cron line and a length of time.")

    def meaning(self) -> Between | Recurring:
        dates = self.during
        if dates.cron and dates.length and not (dates.start or dates.until):
            return Recurring(dates.cron, dates.length)
        if dates.cron or dates.length or not (dates.start or dates.until):
            raise ValueError("during takes either from and until, or cron and for")
        if dates.start and dates.until and dates.until <= dates.start:
            raise ValueError("the dates are in the wrong order: from must come before until")
        return Between(dates.start, dates.until)

"""Durations, times of day and dates, read from text and spelled back. All in milliseconds."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from spawnworker.definition.limits import LONGEST_DURATION
from spawnworker.definition.wording import show, unknown

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

DASH = "[-\u2010-\u2015\u2212]"

_UNITS = {
    word: length
    for length, words in {
        1: "ms millisecond milliseconds",
        SECOND: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
    }.items()
    for word in words.split()
}
_AMOUNT = r"(?:[0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15})"
_PART = re.compile(rf"({_AMOUNT})\s*([a-z]+)\s*")
_PARTS = re.compile(rf"(?:{_PART.pattern}){{1,6}}")
_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-5][0-9]))?(?::([0-5][0-9]))?\s*(?:([ap])\.?m\.?)?")
_DATE = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[Tt\s](.+))?")


class Window(NamedTuple):
    """From `start` up to `end`, after midnight. It wraps round if `end` is the smaller."""

    start: int
    end: int


def read_duration(value: object) -> int:
    text = value.strip().lower() if isinstance(value, str) else show(value)
    if re.fullmatch(_AMOUNT, text):
        raise ValueError(f"{text} names no unit: write {text}s, {text}m, {text}h or {text}d")
    if not _PARTS.fullmatch(text):
        raise ValueError(f"expected a duration such as 45s, 10m or 1h30m, not {show(value)}")
    total = Decimal()
    for amount, unit in _PART.findall(text):
        if unit not in _UNITS:
            raise ValueError(unknown("unit", unit, ("seconds", "minutes", "hours", "days")))
        total += Decimal(amount) * _UNITS[unit]
    if total > LONGEST_DURATION:
        raise ValueError(f"{show(text)} is longer than 100 years")
    return round(total)


def read_duration_ends(value: object) -> tuple[int, int]:
    """Both ends of `30m-1h`, `30-60m` or `10m`."""
    ends = re.split(DASH, value, maxsplit=1) if isinstance(value, str) else []
    if len(ends) < 2 or not all(end.strip() for end in ends):
        return (length := read_duration(value)), length
    low, high = (end.strip().lower() for end in ends)
    if re.fullmatch(_AMOUNT, low) and (part := _PART.fullmatch(high)):
        low += part[2]
    return read_duration(low), read_duration(high)


def spell_duration(length: int) -> str:
    """`1h30m` for 5,400,000."""
    parts = []
    for unit in ("d", "h", "m", "s", "ms"):
        amount, length = divmod(length, _UNITS[unit])
        if amount:
            parts.append(f"{amount}{unit}")
    return "".join(parts) or "0s"


def read_time_of_day(value: object) -> int:
    return _since_midnight(value) % DAY


def _since_midnight(value: object) -> int:
    if isinstance(value, str) and (match := _CLOCK.fullmatch(value.strip().lower())):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        rest = minute * MINUTE + second * SECOND
        if match[4] and 1 <= hour <= 12:
            return (hour % 12 + (12 if match[4] == "p" else 0)) * HOUR + rest
        if not match[4] and match[2] and hour * HOUR + rest <= DAY:
            return hour * HOUR + rest
    raise ValueError(f"expected a time of day such as 08:00 or 8pm, not {show(value)}")


def spell_time_of_day(at: int) -> str:
    text = f"{at // HOUR:02}:{at % HOUR // MINUTE:02}"
    return f"{text}:{at % MINUTE // SECOND:02}" if at % MINUTE else text


def read_window(value: object) -> Window:
    ends = re.split(DASH, value, maxsplit=2) if isinstance(value, str) else []
    if len(ends) != 2:
        raise ValueError(f"expected two times of day such as 22:00-06:00, not {show(value)}")
    start, end = read_time_of_day(ends[0]), _since_midnight(ends[1])
    if start == end:
        raise ValueError(f"{show(value)} ends when it starts; the whole day is 00:00-24:00")
    return Window(start, end % DAY if start else end)


def spell_window(window: Window) -> str:
    return "-".join(map(spell_time_of_day, window))


def read_date(value: object, *, day_ends: bool = False) -> datetime:
    """A local date and time. A bare date means its start or, with `day_ends`, its end."""
    if isinstance(value, str) and (match := _DATE.fullmatch(value.strip())):
        with suppress(ValueError):
            day = date(*map(int, match.groups()[:3]))
            at = _since_midnight(match[4]) if match[4] else DAY * day_ends
            if 1900 <= day.year < 3000:
                return datetime.combine(day, time()) + timedelta(milliseconds=at)
    raise ValueError(
        "expected a date such as 2027-10-24 or 2027-10-24 18:00, in the game's time zone and "
        f"with no offset, not {show(value)}"
    )

"""L2J's `respawnPattern` to a cron line and back. Both raise ValueError with the reason.

They look alike, but a pattern needs its day and its weekday both to match where cron takes either,
may have alternatives parted by `|`, lets ranges wrap round, and reads `5/15` as just 5.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby, permutations
from typing import NamedTuple

from cronsim import CronSim

from spawnworker.definition.values import read_cron
from spawnworker.definition.wording import show

_LAST_DAY = 32
_MOST_ALTERNATIVES = 32
_ELEMENT = re.compile(r"(?:\*|(\w{1,4})(?:-(\w{1,4}))?)(?:/([0-9]{1,4}))?")


class _Times(NamedTuple):
    """The moments at which all five match."""

    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]


_RANGES = (range(60), range(24), range(1, 32), range(1, 13), range(7))
_ALWAYS = _Times(*map(frozenset, _RANGES))
_MONTHS, _WEEKDAYS = "janfebmaraprmayjunjulaugsepoctnovdec", "sunmontuewedthufrisat"
_WORDS: dict[str, dict[str, int]] = {
    "days": {"l": _LAST_DAY},
    "months": {_MONTHS[3 * at : 3 * at + 3]: at + 1 for at in range(12)},
    "weekdays": {_WEEKDAYS[3 * at : 3 * at + 3]: at for at in range(7)},
}
# The days on which each weekday comes for the first time in a month, the second time, and so on.
_WEEKS = {n: frozenset(range(7 * n - 6, min(7 * n, 31) + 1)) for n in range(1, 6)}


def to_cron(pattern: str) -> str:
    alternatives = list(filter(None, pattern.split("|")))
    if not 0 < len(alternatives) <= _MOST_ALTERNATIVES:
        raise ValueError(f"it must have from 1 to {_MOST_ALTERNATIVES} alternatives")
    first, *others = merged = _merged(set(map(_read, alternatives)))
    if any(
        (t.minutes, t.hours, t.months) != (first.minutes, first.hours, first.months) for t in others
    ):
        raise ValueError("its alternatives make no single cron line")
    days: set[int] = set()
    weekdays: set[int] = set()
    nth: set[str] = set()
    for times in merged:
        weeks = [n for n, week in _WEEKS.items() if week <= times.days]
        if times.weekdays == _ALWAYS.weekdays:
            days |= times.days
        elif times.days == _ALWAYS.days:
            weekdays |= times.weekdays
        elif times.days == frozenset[int]().union(*map(_WEEKS.__getitem__, weeks)):
            nth |= {f"{weekday}#{n}" for weekday in times.weekdays for n in weeks}
        else:
            raise ValueError("its day and its weekday must both match, where cron takes either")
    on_weekdays = ",".join([*([_spell(weekdays, "weekdays")] if weekdays else []), *sorted(nth)])
    if days >= _ALWAYS.days or weekdays == _ALWAYS.weekdays:
        days, on_weekdays = set(), ""
    minutes, hours, _, months, _ = map(_spell, first, _Times._fields)
    on_days = _spell(days, "days") if days else "*"
    return read_cron(f"{minutes} {hours} {on_days} {months} {on_weekdays or '*'}")


def to_pattern(line: str) -> str:
    cron = CronSim(line, datetime.fromisoformat("2000-01-01"))
    days = frozenset(_LAST_DAY if day == CronSim.LAST else day for day in cron.days)
    if not all(isinstance(day, int) and day > 0 for day in days):
        raise ValueError("the last working day of a month")
    by_weekday = []
    for weekday in cron.weekdays:
        number, n = weekday if isinstance(weekday, tuple) else (weekday, None)
        if n == CronSim.LAST:
            raise ValueError("the last of a weekday in a month")
        by_weekday.append((_WEEKS[n] if n else _ALWAYS.days, frozenset({number % 7})))
    if cron.day_and:
        dates = [(_both(days, some), weekdays) for some, weekdays in by_weekday]
    else:
        dates = [(days, _ALWAYS.weekdays), *by_weekday]
    minutes, hours, months = (_numbers(each) for each in (cron.minutes, cron.hours, cron.months))
    merged = _merged({_Times(minutes, hours, _whole(d), months, w) for d, w in dates if d})
    return "|".join(" ".join(map(_spell, times, _Times._fields)) for times in merged)


def _numbers(values: Iterable[object]) -> frozenset[int]:
    return frozenset(value for value in values if isinstance(value, int))


def _both(days: frozenset[int | tuple[int, int]], week: frozenset[int]) -> frozenset[int]:
    if week == _ALWAYS.days:
        return _numbers(days)
    if _LAST_DAY in days and max(week) >= 28:
        raise ValueError("a last day that must also be in a certain week")
    return week & days


def _whole(days: frozenset[int]) -> frozenset[int]:
    return _ALWAYS.days if days >= _ALWAYS.days else days


def _read(alternative: str) -> _Times:
    if len(fields := alternative.split()) != 5:
        raise ValueError(f"{show(alternative)} does not have five fields")
    times = _Times(*map(_read_field, fields, _Times._fields))
    return times._replace(days=_whole(times.days))


def _read_field(text: str, name: str) -> frozenset[int]:
    allowed = getattr(_ALWAYS, name)
    # L2J counts through an eighth weekday, which never comes.
    order = sorted(allowed) + [7] * (name == "weekdays")
    values: list[int] = []
    for element in text.lower().split(","):
        if not (found := _ELEMENT.fullmatch(element)) or not (step := int(found[3] or 1)):
            raise ValueError(f"{show(element)} is no number, range or step")
        if found[1] is None:
            values += order[::step]
            continue
        low, high = (_value(end, name, order) for end in (found[1], found[2] or found[1]))
        wrapped = [*range(low, order[-1] + 1), *range(order[0], high + 1)]
        values += (list(range(low, high + 1)) if low <= high else wrapped)[::step]
    return frozenset(value for value in values if value in allowed or value == _LAST_DAY)


def _value(text: str, name: str, order: list[int]) -> int:
    if text in (words := _WORDS.get(name, {})):
        return words[text]
    if not (text.isascii() and text.isdigit() and int(text) in order):
        raise ValueError(f"{show(text)} is not among the {name} from {order[0]} to {order[-1]}")
    return int(text) % 7 if name == "weekdays" else int(text)


def _merged(alternatives: set[_Times]) -> list[_Times]:
    """The same moments in fewer alternatives: two that differ in one field only are one."""
    ordered = sorted(alternatives, key=lambda times: list(map(sorted, times)))
    for one, other in permutations(ordered, 2):
        differences = sum(a != b for a, b in zip(one, other, strict=True))
        if differences == 1 or all(a <= b for a, b in zip(one, other, strict=True)):
            union = _Times(*(a | b for a, b in zip(one, other, strict=True)))
            return _merged(alternatives - {one, other} | {union._replace(days=_whole(union.days))})
    return ordered


def _spell(values: frozenset[int] | set[int], name: str) -> str:
    """Lists and plain ranges, which mean the same to both."""
    if values == getattr(_ALWAYS, name):
        return "*"
    has_last = name == "days" and _LAST_DAY in values
    numbers = sorted(values - {_LAST_DAY} if has_last else values)
    parts: list[str] = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        row = [number for _, number in run]
        parts += [f"{row[0]}-{row[-1]}"] if len(row) > 2 else map(str, row)
    return ",".join(parts + ["L"] * has_last)

"""Local times, daylight saving and the game's own clock. A moment is milliseconds since 1970.

A local time that daylight saving skips stands for the first moment after the gap, and one that
it repeats for the first of the two, except in a cron line for every hour.
"""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim

from spawnworker.definition.times import DAY, HOUR, MINUTE, SECOND
from spawnworker.definition.values import Window

Outlook = tuple[bool, int | None]
"""Whether something holds, and when that changes next, if ever."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LOCAL_EPOCH = _EPOCH.replace(tzinfo=None)
_MILLISECOND = timedelta(milliseconds=1)
_LAST_SECOND = 253_402_300_799  # of the year 9999
_QUARTER = 15 * MINUTE  # every zone's hours start on one
_MOST_OVERLAPS = 16


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def from_ms(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


@lru_cache(maxsize=4096)
def rfc3339(ms: int) -> str:
    second, rest = divmod(ms, SECOND)
    return f"{_spell_minute(min(second, _LAST_SECOND) // 60)}{second % 60:02}.{rest:03}Z"


def local_time(zone: ZoneInfo, now: int) -> str:
    return f"{from_ms(now).astimezone(zone):%H:%M}"


def from_local(local: datetime, zone: ZoneInfo) -> int:
    """The moment at which the zone's clocks first show this time, or have passed it."""
    first, second = (to_ms(local.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    return first if first <= second else _changeover(zone, second, first)


@lru_cache(maxsize=1024)
def next_daily(at: int, zone: ZoneInfo, after: int) -> int:
    wall = (after + _offset(zone, after)) // DAY * DAY + at
    while (moment := from_local(_as_local(wall), zone)) <= after:
        wall += DAY
    return moment


@lru_cache(maxsize=1024)
def next_cron(line: str, zone: ZoneInfo, after: int) -> int | None:
    # cronsim gets plain local times: its own handling of daylight saving depends on the line.
    offset = _offset(zone, after)
    matches = CronSim(line, _as_local(after + offset))
    if len(matches.hours) < 24:
        moments = (from_local(match, zone) for match in matches)
        return next((moment for moment in moments if moment > after), None)
    # A line for every hour also runs in one that is repeated.
    match = next(matches, None)
    if match is None:
        return None
    moment = (match - _LOCAL_EPOCH) // _MILLISECOND - offset
    if _offset(zone, moment) == offset:
        return moment
    change = _changeover(zone, after, moment)
    if _offset(zone, change) > offset:
        return from_local(match, zone)
    match = next(CronSim(line, _as_local(change + _offset(zone, change) - SECOND)))
    return to_ms(match.replace(tzinfo=zone, fold=1))


def end_of_hour(zone: ZoneInfo, now: int) -> int:
    return _end_of_hour(zone, now - now % _QUARTER)


def end_of_day(zone: ZoneInfo, now: int) -> int:
    return next_daily(0, zone, now - now % _QUARTER)


@lru_cache(maxsize=1024)
def time_between(window: Window, zone: ZoneInfo, now: int) -> Outlook:
    """By the clock on the wall. The start is included and the end is not."""

    def outlook(moment: int) -> tuple[bool, int | None]:
        return _within(window.start, window.end, DAY, moment + _offset(zone, moment))

    moment = now
    holds, wait = outlook(now)
    while wait is not None:
        moment = _unless_clocks_change(zone, moment, moment + wait)
        holds_then, wait = outlook(moment)
        if holds_then != holds:
            return holds, moment
    return holds, None


def period(
    day_length: int, night_hours: Window, now: int
) -> tuple[Literal["day", "night"], int | None]:
    start, end = (-(-edge * day_length // DAY) for edge in (night_hours.start, night_hours.end))
    night, wait = _within(start, end, day_length, now)
    return "night" if night else "day", None if wait is None else now + wait


def between(first: datetime | None, last: datetime | None, zone: ZoneInfo, now: int) -> Outlook:
    start = None if first is None else from_local(first, zone)
    end = None if last is None else from_local(last, zone)
    if end is not None and now >= end:
        return False, None
    return (False, start) if start is not None and now < start else (True, end)


def recurring(line: str, length: int, zone: ZoneInfo, now: int) -> Outlook:
    """Openings that overlap make one. Of a very long chain, it gives a time to look again."""
    opening = next_cron(line, zone, now - length)
    if opening is None or opening > now:
        return False, opening
    return True, _closing(line, length, zone, opening)


@lru_cache(maxsize=1024)
def _closing(line: str, length: int, zone: ZoneInfo, opening: int) -> int:
    for _ in range(_MOST_OVERLAPS):
        end = opening + length
        # In a repeated hour, matches that are later on the clock have already happened.
        wall = end + max(_offset(zone, end), _offset(zone, end - 3 * HOUR))
        matches = CronSim(line, _as_local(wall + SECOND), reverse=True)
        moments = (from_local(match, zone) for match in matches)
        latest = next((moment for moment in moments if moment <= end), opening)
        if latest <= opening:
            break
        opening = latest
    return opening + length


def _within(start: int, end: int, cycle: int, time: int) -> tuple[bool, int | None]:
    """Whether a time is in a window that comes round each cycle, and for how long that stays."""
    length, into = (end - start) % cycle, (time - start) % cycle
    if length == 0:
        return True, None
    return (True, length - into) if into < length else (False, cycle - into)


@lru_cache(maxsize=1024)
def _end_of_hour(zone: ZoneInfo, now: int) -> int:
    return _unless_clocks_change(zone, now, now + HOUR - (now + _offset(zone, now)) % HOUR)


def _unless_clocks_change(zone: ZoneInfo, start: int, end: int) -> int:
    return end if _offset(zone, start) == _offset(zone, end) else _changeover(zone, start, end)


def _changeover(zone: ZoneInfo, before: int, after: int) -> int:
    """The moment between these two at which the clocks are changed."""
    moments, offset = range(before, after + 1), _offset(zone, before)
    return moments[bisect_left(moments, True, key=lambda moment: _offset(zone, moment) != offset)]


def _offset(zone: ZoneInfo, moment: int) -> int:
    offset = datetime.fromtimestamp(moment // SECOND, zone).utcoffset()
    return offset // _MILLISECOND if offset else 0


def _as_local(wall: int) -> datetime:
    return _LOCAL_EPOCH + wall * _MILLISECOND


@lru_cache(maxsize=4096)
def _spell_minute(minute: int) -> str:
    return from_ms(minute * MINUTE).isoformat()[:17]

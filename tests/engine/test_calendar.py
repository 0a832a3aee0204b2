from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.definition import calendar
from spawnworker.definition.model import Between, Clock, Recurring, Window
from spawnworker.definition.times import DAY, HOUR, MINUTE

VIENNA = ZoneInfo("Europe/Vienna")  # in 2027, skips 02:00-03:00 on 28 March, repeats it on 31 Oct


def at(text):
    return calendar.to_ms(datetime.fromisoformat(text))


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("2027-03-27T02:29:59.999+01", "2027-03-27T02:30+01"),
        ("2027-03-27T02:30+01", "2027-03-28T03:00+02"),
        ("2027-03-28T03:00+02", "2027-03-29T02:30+02"),
        ("2027-10-30T02:30+02", "2027-10-31T02:30+02"),
        ("2027-10-31T02:30+02", "2027-11-01T02:30+01"),
        ("2027-10-31T02:10+01", "2027-11-01T02:30+01"),
    ],
)
def test_a_skipped_time_runs_after_the_gap_and_a_repeated_one_once(after, expected):
    assert calendar.next_daily(2 * HOUR + 30 * MINUTE, VIENNA, at(after)) == at(expected)
    assert calendar.next_cron("30 2 * * *", VIENNA, at(after)) == at(expected)


def test_a_line_for_every_hour_runs_in_the_repeated_one_too():
    line = "30 * * * *"
    assert calendar.next_cron(line, VIENNA, at("2027-03-28T01:30+01")) == at("2027-03-28T03:00+02")
    assert calendar.next_cron(line, VIENNA, at("2027-10-31T02:30+02")) == at("2027-10-31T02:30+01")
    assert calendar.next_cron(line, VIENNA, at("2027-10-31T02:30+01")) == at("2027-10-31T03:30+01")
    assert calendar.next_cron("0 * * * *", VIENNA, at("2027-10-31T02:00+02")) == at(
        "2027-10-31T02:00+01"
    )


def test_a_line_that_never_matches_has_no_next_run():
    assert calendar.next_cron("0 0 */30 2 MON#2", VIENNA, 0) is None


@pytest.mark.parametrize(
    ("now", "holds", "change"),
    [
        ("2027-01-04T21:59+01", False, "2027-01-04T22:00+01"),
        ("2027-01-04T22:00+01", True, "2027-01-05T06:00+01"),
        ("2027-01-05T06:00+01", False, "2027-01-05T22:00+01"),
        ("2027-03-27T23:00+01", True, "2027-03-28T06:00+02"),
        ("2027-10-30T23:00+02", True, "2027-10-31T06:00+01"),
    ],
)
def test_a_window_includes_its_start_and_wraps_round_midnight(now, holds, change):
    night = Window(22 * HOUR, 6 * HOUR)
    assert calendar.time_between(night, VIENNA, at(now)) == (holds, at(change))


def test_a_window_of_the_whole_day_never_closes():
    assert calendar.time_between(Window(0, DAY), VIENNA, 5) == (True, None)


changeovers = st.sampled_from(
    [
        (VIENNA, "2027-03-28T01:00Z"),
        (VIENNA, "2027-10-31T01:00Z"),
        (ZoneInfo("America/Santiago"), "2027-09-05T04:00Z"),
        (ZoneInfo("Australia/Lord_Howe"), "2027-04-03T15:00Z"),
    ]
)
quarters = st.integers(0, 15).map(lambda quarter: quarter * 15 * MINUTE)


@settings(derandomize=True, deadline=None)
@given(changeovers, quarters, quarters, st.integers(-3 * HOUR, 3 * HOUR))
def test_a_window_follows_the_clock_on_the_wall(changeover, start, end, offset):
    zone, moment = changeover
    now = at(moment) + offset

    def shown(moment):
        hour, minute = map(int, calendar.local_time(zone, moment).split(":"))
        return (hour * HOUR + minute * MINUTE - start) % DAY < ((end - start) % DAY or DAY)

    step = 15 * MINUTE
    later = range(now - now % step + step, now + 3 * DAY, step)
    change = next((moment for moment in later if shown(moment) != shown(now)), None)
    assert calendar.time_between(Window(start, end), zone, now) == (shown(now), change)


def test_game_days_count_from_1970():
    clock = Clock(day_length=4 * HOUR, night=Window(0, 6 * HOUR))
    assert calendar.period(clock.day_length, clock.night, at("2027-01-04T08:00Z")) == (
        "night",
        at("2027-01-04T09:00Z"),
    )
    assert calendar.period(clock.day_length, clock.night, at("2027-01-04T09:00Z")) == (
        "day",
        at("2027-01-04T12:00Z"),
    )


def test_hours_and_days_are_those_of_the_zone():
    kathmandu, santiago = ZoneInfo("Asia/Kathmandu"), ZoneInfo("America/Santiago")
    assert calendar.end_of_hour(kathmandu, at("2027-01-04T08:00Z")) == at("2027-01-04T08:15Z")
    assert calendar.end_of_hour(VIENNA, at("2027-10-31T02:59+02")) == at("2027-10-31T02:00+01")
    assert calendar.end_of_day(VIENNA, at("2027-10-31T00:00+02")) == at("2027-11-01T00:00+01")
    assert calendar.end_of_day(santiago, at("2027-09-04T12:00-04")) == at("2027-09-05T01:00-03")


def test_dates_open_and_close_in_local_time():
    dates = Between(
        start=datetime.fromisoformat("2027-10-24"), end=datetime.fromisoformat("2027-11-02")
    )
    opens, closes = at("2027-10-24T00:00+02"), at("2027-11-02T00:00+01")
    assert calendar.between(dates.start, dates.end, VIENNA, opens - 1) == (False, opens)
    assert calendar.between(dates.start, dates.end, VIENNA, opens) == (True, closes)
    assert calendar.between(dates.start, dates.end, VIENNA, closes) == (False, None)


def test_a_recurring_event_lasts_from_each_match():
    weekend = Recurring(cron="0 20 * * FRI", length=2 * DAY)
    opens = at("2027-01-08T20:00+01")
    assert calendar.recurring(weekend.cron, weekend.length, VIENNA, opens - 1) == (False, opens)
    assert calendar.recurring(weekend.cron, weekend.length, VIENNA, opens) == (
        True,
        opens + 2 * DAY,
    )
    assert calendar.recurring(weekend.cron, weekend.length, VIENNA, opens + 2 * DAY) == (
        False,
        opens + 7 * DAY,
    )


def test_openings_that_overlap_are_one():
    now = at("2027-01-08T20:00+01")
    assert calendar.recurring("0 20 * * 5,6,7", DAY, VIENNA, now) == (
        True,
        now + 3 * DAY,
    )
    holds, change = calendar.recurring("* * * * *", DAY, VIENNA, now)
    assert holds and change > now + DAY


def test_times_are_written_to_the_millisecond():
    assert calendar.rfc3339(at("2027-01-04T09:00:07.045+01")) == "2027-01-04T08:00:07.045Z"
    assert calendar.rfc3339(10**18).startswith("9999-12-31")

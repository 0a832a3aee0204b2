from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.definition import InvalidGame, values
from spawnworker.definition.limits import LONGEST_DURATION
from spawnworker.definition.model import GeoPoint, Span, Window
from spawnworker.definition.parsing import parse
from spawnworker.definition.times import DAY, HOUR, MINUTE, read_duration, read_window


@pytest.mark.parametrize(
    ("kind", "written", "meant"),
    [
        ("Duration", "45s", 45_000),
        ("Duration", "1h30m", 90 * MINUTE),
        ("Duration", "1H 30 Min", 90 * MINUTE),
        ("Duration", "1.5 hours", 90 * MINUTE),
        ("Duration", "10\u00a0minutes", 10 * MINUTE),
        ("Duration", "0s", 0),
        ("Delay", "30m-1h", Span(30 * MINUTE, HOUR)),
        ("Delay", "30 – 60m", Span(30 * MINUTE, HOUR)),
        ("Delay", "1-2 days", Span(DAY, 2 * DAY)),
        ("Count", 3, Span(3, 3)),
        ("Count", 3.0, Span(3, 3)),
        ("Count", " 2 – 4", Span(2, 4)),
        ("Heading", "-90--0.5", Span(-90, -0.5)),
        ("Radius", 50, Span(0, 50)),
        ("Radius", "50", Span(0, 50)),
        ("Radius", "20-50", Span(20, 50)),
        ("TimeOfDay", "8:00", 8 * HOUR),
        ("TimeOfDay", "8pm", 20 * HOUR),
        ("TimeOfDay", "12:30 AM", 30 * MINUTE),
        ("TimeOfDay", "12pm", 12 * HOUR),
        ("WindowValue", "10pm – 6am", Window(22 * HOUR, 6 * HOUR)),
        ("WindowValue", "22:00-24:00", Window(22 * HOUR, 0)),
        ("WindowValue", "00:00-24:00", Window(0, DAY)),
        ("FirstDate", "2027-10-24", datetime.fromisoformat("2027-10-24")),
        ("FirstDate", "2027/10/24 6pm", datetime.fromisoformat("2027-10-24 18:00")),
        ("LastDate", "2027-12-31", datetime.fromisoformat("2028-01-01")),
        ("LastDate", "2027-12-31T00:00:00", datetime.fromisoformat("2027-12-31")),
        ("Name", 20432, "20432"),
        ("Name", "भेड़िया", "भेड़िया"),
        ("Name", "狼.2-a_b", "狼.2-a_b"),
        ("TimeZone", "europe/vienna", "Europe/Vienna"),
        ("CronLine", "0  20 * * SAT", "0 20 * * SAT"),
        ("PointValue", [1, 2.5, -3], (1, 2.5, -3)),
        ("PointValue", {"lon": 16, "lat": 48.2}, GeoPoint(48.2, 16)),
    ],
)
def test_spellings(kind, written, meant):
    assert repr(parse(getattr(values, kind), written)) == repr(meant)


@pytest.mark.parametrize(
    ("kind", "written", "cause"),
    [
        ("Duration", 10, "names no unit"),
        ("Duration", "10 mnutes", "did you mean 'minutes'"),
        ("Duration", "1,5h", "expected a duration"),
        ("Duration", "-5m", "expected a duration"),
        ("Duration", "99999d", "100 years"),
        ("Delay", "30-60", "names no unit"),
        ("Delay", "1h-30m", "runs backwards"),
        ("Interval", "500ms-2s", "1s or more"),
        ("Count", True, "expected a number"),
        ("Count", 1.5, "whole number"),
        ("Count", -1, "whole number"),
        ("Count", 10**400, "a huge number"),
        ("Amount", float("nan"), "expected a number"),
        ("Amount", 1e-320, "too close to 0"),
        ("TimeOfDay", 8, "time of day"),
        ("TimeOfDay", "25:00", "time of day"),
        ("TimeOfDay", "13pm", "time of day"),
        ("WindowValue", "08:00-8am", "ends when it starts"),
        ("FirstDate", "01/02/2027", "expected a date"),
        ("FirstDate", "2027-02-30", "expected a date"),
        ("FirstDate", "2027-02-01T10:00:00Z", "no offset"),
        ("Name", "two words", "not a name"),
        ("Name", "line\n", "not a name"),
        ("Name", "..", "not a name"),
        ("Name", "x" * 201, "at most 200"),
        ("Text", "a\0b", "U+0000"),
        ("TimeZone", "Europe/Viena", "did you mean 'Europe/Vienna'"),
        ("TimeZone", "localtime", "unknown time zone"),
        ("CronLine", "0 20 * *", "five fields"),
        ("CronLine", "61 * * * *", "bad minute"),
        ("CronLine", "0 0 31 2 *", "bad day-of-month"),
        ("PointValue", [1], "expected a point"),
        ("PointValue", {"lat": 1, "lng": 2}, "did you mean 'lon'"),
        ("PointValue", {"lat": 91, "lon": 2}, "-90 to 90"),
        ("Band", [5, 1], "lower height comes first"),
        ("Props", {"a": [float("inf")]}, "cannot be stored"),
        ("Props", {"a": 2**64}, "cannot be stored"),
        ("Props", {"\ud800": 1}, "U+D800"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_mistakes_are_named(kind, written, cause):
    with pytest.raises(InvalidGame) as caught:
        parse(getattr(values, kind), written)
    assert cause in str(caught.value)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, LONGEST_DURATION))
def test_a_spelled_duration_reads_back(length):
    assert read_duration(values.spell_duration(length)) == length


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 86_399), min_size=2, max_size=2, unique=True))
def test_a_spelled_window_reads_back(seconds):
    window = Window(*(second * 1000 for second in seconds))
    assert read_window(values.spell_window(window)) == window

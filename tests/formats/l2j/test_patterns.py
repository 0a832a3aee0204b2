from calendar import monthrange
from datetime import datetime, timedelta
from itertools import takewhile

import pytest
from cronsim import CronSim
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spawnworker.formats import export_l2j
from spawnworker.formats.l2j.patterns import to_cron, to_pattern
from tests.engine.harness import InMemory, moments
from tests.formats.packs import exported, l2j, problems, remarks, there_and_back

START, END = datetime.fromisoformat("2027-01-01"), datetime.fromisoformat("2029-01-01")
NOONS = [START + timedelta(days, hours=12) for days in range((END - START).days)]


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("30 21 * * *", "30 21 * * *"),
        ("0 20 * jan-MAR sat", "0 20 * 1-3 6"),
        ("0 22-1 * * fri-mon", "0 0,1,22,23 * * 0,1,5,6"),
        ("5/15 */12 L * *", "5 0,12 L * *"),
        ("32 0 * * 7", "32 0 * * 0"),
        ("0 0 * * 0-7", "0 0 * * 0"),
        ("0 18 * * *|0 21 * * *", "0 18,21 * * *"),
        ("0 18 * * 1|0 21 * * 1|0 18 * * 5|0 21 * * 5", "0 18,21 * * 1,5"),
        ("0 20 13 * *|0 20 * * fri", "0 20 13 * 5"),
        ("0 20 8-14 * sat", "0 20 * * 6#2"),
        ("0 20 1-31 * sat", "0 20 * * 6"),
    ],
)
def test_a_pattern_becomes_the_line_that_means_the_same(pattern, line):
    assert to_cron(pattern) == line
    assert to_cron(to_pattern(line)) == line


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("0 20 13 * fri", "must both match, where cron takes either"),
        ("0 18 * * *|30 21 * * *", "no single cron line"),
        ("~30:0 20 * * *", "'~30:0' is no number"),
        ("*/0 20 * * *", "is no number"),
        ("0 24 * * *", "not among the hours from 0 to 23"),
        ("0 20 * *", "five fields"),
        ("|", "alternatives"),
        ("0 0 30 2 *", "cron line"),
    ],
)
def test_a_pattern_that_cron_cannot_say(pattern, reason):
    with pytest.raises(ValueError, match=reason):
        to_cron(pattern)


@pytest.mark.parametrize("line", ["0 0 LW * *", "0 0 * * 5L"])
def test_a_line_that_a_pattern_cannot_say(line):
    with pytest.raises(ValueError, match="the last"):
        to_pattern(line)


def boss(attributes):
    return l2j(f'<spawn name="boss"><npc id="7" x="1" y="2" z="3" {attributes}/></spawn>')


def test_a_boss_returns_at_its_pattern_s_next_match_and_goes_back_with_it():
    imported = boss('respawnPattern="0 20 * * tue|0 20 9 * *" respawnTime="1hour" dbSave="true"')
    assert "passed over: respawnTime, beside a respawnPattern" in remarks(imported)
    game = InMemory(imported.document)  # on Monday the 4th, at 08:00
    for _ in range(3):
        game.kill()
        game.wait("3d")
    assert game.births() == moments("0s 1d12h 5d12h 8d12h")
    (data,) = exported(imported.document).values()
    assert b'respawnPattern="0 20 * * 2|0 20 9 * *"' in data
    assert there_and_back(imported.document) == imported.document
    (error,) = problems(export_l2j, boss('respawnPattern="0 20 * * *"').document, "flat")
    assert "by cron in the flat dialect" in error


def test_a_pattern_with_no_exact_line_is_refused_with_its_reason():
    (error,) = problems(boss, 'respawnPattern="0 20 13 * fri"')
    assert error.startswith(
        "a.xml:1: the respawnPattern '0 20 13 * fri' has no exact cron line: its"
    )


def by_cron(line):
    return list(takewhile(END.__gt__, CronSim(line, START)))


def by_l2j(pattern):
    """For patterns at noon that hold only lists and plain ranges."""

    def has(field, number, last=None):
        parts = [part.replace("L", str(last)).split("-") for part in field.split(",")]
        return field == "*" or any(int(ends[0]) <= number <= int(ends[-1]) for ends in parts)

    def matches(noon, day, month, weekday):
        on_day = has(day, noon.day, monthrange(noon.year, noon.month)[1])
        return on_day and has(month, noon.month) and has(weekday, noon.isoweekday() % 7)

    alternatives = [each.split()[2:] for each in pattern.split("|")]
    return [noon for noon in NOONS if any(matches(noon, *each) for each in alternatives)]


def noons(days, weekdays):
    fields = map(st.sampled_from, (days.split(), ["*", "2-4"], weekdays.split()))
    return st.builds("0 12 {} {} {}".format, *fields)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(noons("* 13 1-7 8-21 29-31 1-31 L 1,L", "* 0 1-5 0,6 0-6"), min_size=1, max_size=3))
def test_a_translated_pattern_matches_on_the_same_days(alternatives):
    try:
        line = to_cron(pattern := "|".join(alternatives))
    except ValueError:
        assume(False)
    assert by_cron(line) == by_l2j(pattern)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(noons("* 13 */2 1-31 5/10 L", "* 7 MON-FRI */2 6#1 1,2#5 0-6"))
def test_a_translated_line_matches_on_the_same_days(line):
    assert by_l2j(to_pattern(line)) == by_cron(line)

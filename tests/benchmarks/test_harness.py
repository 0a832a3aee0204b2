"""The benchmarks' figures count only if their checks can fail, and their verdicts are right."""

import pytest

from tests.benchmarks.harness.checks import Work, WorkNotDone
from tests.benchmarks.harness.figures import Figure
from tests.benchmarks.harness.publishing import (
    PAGE,
    RESULTS,
    sections_of,
    with_headlines,
    with_section,
)
from tests.benchmarks.live.ledger import Ledger
from tests.benchmarks.suites import BENCHMARKS

WORK = Work(instances=2, spawned=2, removed=1, live=1)
EVENTS = [("spawned", "a"), ("spawned", "b"), ("removed", "a")]


def test_whole_work_passes():
    WORK.check({"one": EVENTS, "two": EVENTS}, {"one": 1, "two": 1})


@pytest.mark.parametrize(
    ("events", "live", "complaint"),
    [
        (None, 1, "instances with events"),
        (EVENTS[1:], 1, "objects spawned in two"),
        (EVENTS[:2], 1, "objects removed in two"),
        ([*EVENTS, ("spawned", "c")], 1, "objects spawned in two"),
        ([EVENTS[0], EVENTS[0], EVENTS[2]], 1, "without repeats"),
        (EVENTS, 0, "live objects in two"),
    ],
)
def test_work_that_is_left_out_or_doubled_fails(events, live, complaint):
    feeds = {"one": EVENTS, "two": events} if events else {"one": EVENTS}
    with pytest.raises(WorkNotDone, match=complaint):
        WORK.check(feeds, {"one": 1, "two": live})


DEATH, RESPAWN = {"kind": "removed", "id": "a"}, {"kind": "spawned", "object": {"id": "b"}}


def play_one_death(won=("a",), events=(DEATH, RESPAWN), seconds=3, snapshot=("b",)):
    ledger = Ledger("one", ["a"], clock=lambda: seconds)
    ledger.answered(ledger.kill(at=0), list(won))
    for event in events:
        ledger.hear(event)
    ledger.check_against(snapshot)
    return ledger


def test_a_death_is_timed_until_its_event():
    assert play_one_death().delays == [(0, 3)]


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"won": []}, "removals won"),
        ({"events": [DEATH]}, "every receipt, event and respawn"),
        ({"events": [RESPAWN]}, "every receipt, event and respawn"),
        ({"events": [DEATH, DEATH, RESPAWN]}, "not due"),
        ({"events": [DEATH, RESPAWN, RESPAWN | {"object": {"id": "c"}}]}, "not due"),
        ({"events": [DEATH, RESPAWN | {"object": {"id": "a"}}]}, "not due"),
        ({"seconds": 1}, "not due"),
        ({"snapshot": ["b", "c"]}, "feed and snapshot differ"),
    ],
)
def test_live_play_that_loses_doubles_or_hurries_anything_fails(fault, complaint):
    with pytest.raises(WorkNotDone, match=complaint):
        play_one_death(**fault)


@pytest.mark.parametrize(
    ("target", "verdict"),
    [({"at_least": 2}, "met"), ({"at_least": 3}, "missed"), ({"at_most": 0}, "missed"), ({}, "")],
)
def test_the_median_is_held_to_the_target(target, verdict):
    assert Figure("speed", [0, 2, 90], **target).verdict == verdict


def test_publishing_replaces_only_the_section_of_the_benchmark_that_ran():
    results = ""
    for name in BENCHMARKS:
        results = with_section(results, name, [Figure("old", [1])], "commit a", "a slow one.")
    before, new = sections_of(results), Figure("new", [1, 2, 3], "so", at_least=10)
    results = with_section(results, "standard", [new, Figure("aside", [1])], "commit b", "another.")

    after = sections_of(results)
    assert [name for name in BENCHMARKS if after[name] != before[name]] == ["standard"]
    assert "| new | 2× | 1–3 | ≥ 10×: **missed** | so |" in after["standard"]
    page = with_headlines("Before.\n<!-- headline -->\nold\n<!-- end -->\nAfter.", results)
    assert page.startswith("Before.") and "old" not in page and "aside" not in page
    assert page.endswith("| new | 2× | ≥ 10×: **missed** | commit b |\n\n<!-- end -->\nAfter.")


def test_the_manuals_headline_figures_are_those_of_the_results():
    assert with_headlines(PAGE.read_text(), RESULTS.read_text()) == PAGE.read_text()

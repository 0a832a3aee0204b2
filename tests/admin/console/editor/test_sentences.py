"""The sentences say all of a spawner, and nothing is lost between them and the YAML."""

import json
import random
import re
from copy import deepcopy
from dataclasses import fields

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from spawnworker_admin.console.editor.edit import Edit, State, editable

from spawnworker.definition import check_document, load, parse_spawner
from spawnworker.definition.model import Entry, Spawner
from spawnworker.definition.revision import revise, same
from spawnworker.formats import gather, import_l2j
from tests.admin.console.editor.forms import (
    blanks_of,
    buttons_of,
    keys_in,
    keys_under,
    post,
    post_page,
    take,
)
from tests.admin.console.editor.spawners import REVISION, spawner
from tests.definition.games import EXAMPLES

seeded = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # shrinking one of these takes minutes
    suppress_health_check=list(HealthCheck),
)


def editing(document=None, **keys):
    document = document or {"scene": "park", "rules": [{"type": "coin"}]} | keys
    return Edit(REVISION, None, "new", State(deepcopy(document)))


def with_rule(**keys):
    return editing(rules=[{"type": "coin"} | keys])


def first_rule(edit):
    return edit.document["rules"][0]


def messages(edit):
    def within(line):
        yield from ((line.name, text) for text in line.errors)
        for inner in line.below:
            yield from within(inner)

    return dict(pair for section in edit.sheet.sections for pair in within(section))


def assert_survives_both_tabs(app, edit):
    written = json.dumps(edit.state.document)
    for tab in ("yaml", "form", ""):
        edit = post_page(app, edit, tab)
        assert (edit.tab, json.dumps(edit.state.document)) == (tab or "form", written)


def assert_blanks_read_what_they_show(edit):
    """An untouched blank writes nothing, so this makes each one write."""
    meant = parse_spawner(edit.state.document)
    for blank in blanks_of(edit):
        if not blank.is_wording and blank.text:
            blank.write(blank.text)
            assert same(parse_spawner(edit.state.document), meant), blank


def edits_of(checked, names=None):
    revision, _ = revise(None, checked.valid(), checked.document)
    for name in names or revision.named:
        yield Edit(revision, name, name, State(deepcopy(editable(revision.named[name]))))


@seeded
@given(spawner)
def test_any_spawner_survives_both_tabs(console, document):
    assert_survives_both_tabs(console, editing(document))
    assert_blanks_read_what_they_show(editing(document))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_survive_both_tabs(console, path):
    for edit in edits_of(load(path.read_bytes(), path.name)):
        assert_survives_both_tabs(console, edit)
        assert_blanks_read_what_they_show(edit)


def test_other_peoples_games_survive_both_tabs(console, shared):
    edits = [
        edit
        for path in sorted((shared / "examples").glob("*.yaml"))
        for edit in edits_of(load(path.read_bytes(), path.name))
    ]
    pack = check_document(import_l2j(gather([shared / "data/l2j-c4/spawns"]), "c4").document)
    edits += edits_of(pack, random.Random(1).sample(list(pack.game.spawners), 40))
    for edit in edits:
        assert_survives_both_tabs(console, edit)
        assert_blanks_read_what_they_show(edit)


def explore():
    """Presses each kind of button, chooses each sentence and fills in each kind of blank once."""
    edits, tried = [editing()], set()
    for edit in edits:
        steps = [(button.name, None) for button in buttons_of(edit)]
        steps += [(b.name, text) for b in blanks_of(edit) for text in b.options or ["2", "2-", ""]]
        for name, text in steps:
            if (kind := (*re.findall(r"[a-z_:-]+", name)[-2:], text)) not in tried:
                tried.add(kind)
                edits.append(post(edit, name) if text is None else post(edit, **{name: text}))
    return edits


def test_every_key_can_be_reached_and_no_step_hides_a_problem():
    reached = set()
    for edit in explore():
        reached |= keys_in(edit.document)
        assert bool(edit.problems) == bool(messages(edit) or edit.sheet.wanted), edit.problems
    assert keys_under("Spawner") - reached == {"renamed_from"}, "each other key needs a sentence"


def test_steps_that_were_taken_before_an_answer_came_keep_to_their_own_rules():
    edit = editing(rules=[{"type": "coin", "count": n} for n in (1, 2, 3, 4)])
    steps = ["rules.0:remove", ("rules.1.count", "50"), "rules.3:up", "rules.0:remove"]
    edit = take(edit, *steps, ("rules.2:verb", "keep"), "rules.1.count:range")
    assert edit.document["rules"] == [
        {"type": "coin", "count": "50-50"},
        {"type": "coin", "count": 4},
        {"type": "coin", "keep": 3},
    ]
    moved = edit.replayed.moved
    assert (moved["rules.0.count"], moved["rules.3.count"]) == (None, "rules.1.count")


@pytest.mark.parametrize("dates", [{"from": "2027-01-01"}, {"until": "2027-01-01"}])
def test_either_of_two_dates_is_enough(dates):
    edit = take(editing(), "only_while:add-during", do="review")
    assert messages(edit) == {"only_while.0": "Fill in the first date or the last date"}
    edit = take(edit, *((f"only_while.0.during.{key}", text) for key, text in dates.items()))
    assert (edit.problems, edit.document["only_while"]) == ([], [{"during": dates}])


@pytest.mark.parametrize("wrong", [None, 1, "text", [], [None, [1]], {}, {"at": {}, "0": 1}])
def test_yaml_of_the_wrong_shape_can_be_shown_and_edited(console, wrong):
    rule = dict.fromkeys((f.name for f in fields(Entry)), wrong)
    for document in (
        dict.fromkeys((f.name for f in fields(Spawner) if f.name != "renamed_from"), wrong),
        {"scene": "park", "rules": [rule, *[{"type": wrong, "where": wrong}] * 5]},
    ):
        assert_survives_both_tabs(console, edit := editing(document))
        assert edit.problems
        for button in buttons_of(edit):
            assert post(edit, button.name).sheet.sections
        for blank in blanks_of(edit):
            for text in list(blank.options or ["1"])[:4]:
                assert post(edit, **{blank.name: text}).sheet.sections


def test_the_switch_makes_a_range_and_takes_it_back():
    edit = post(with_rule(count=3), "rules.0.count:range")
    edit = post(edit, **{"rules.0.count:high": "5"})
    assert first_rule(edit)["count"] == "3-5"
    assert first_rule(post(edit, "rules.0.count:range"))["count"] == 5


def test_what_is_typed_goes_with_its_rule_when_that_moves():
    edit = editing(rules=[{"type": "coin"}, {"type": "007"}])
    edit = post(edit, "rules.0:down", **{"rules.0.count": "9"})
    assert edit.document["rules"] == [{"type": "007"}, {"type": "coin", "count": 9}]


def test_a_long_list_shows_one_rule_of_a_page_and_tells_of_problems_elsewhere():
    edit = editing(rules=[{"type": "coin", "count": n} for n in [1, -1, *range(1, 30), -1]])
    assert [b.name for b in blanks_of(edit) if b.label == "count"] == ["rules.0.count"]
    assert messages(edit).keys() == {"rules", "rules.1"}
    assert messages(edit)["rules"].startswith("Item 32, count: ")
    edit = post(post(edit, "rules:next"), "rules.16:unfold")
    assert [b.text for b in blanks_of(edit) if b.label == "count"] == ["15"]


def test_a_spawner_that_waits_for_itself_does_so_under_any_name():
    edit = post(editing(), **{"when:schedule": "cleared"})
    edit = post(edit, **{"when.cleared": "new"})
    for name in ("", "boss", "waves"):
        edit = take(edit, name=name)
    assert (edit.problems, edit.document["when"]) == ([], {"cleared": "waves"})


def test_props_keep_their_types():
    typed = 'level = 3\r\nname = Old Tom\r\ncode = "3"\r\nloot = [1, {"a": null}]'
    props = first_rule(post(with_rule(props={}), **{"rules.0.props": typed}))["props"]
    assert props == {"level": 3, "name": "Old Tom", "code": "3", "loot": [1, {"a": None}]}
    twice = post(with_rule(props={}), **{"rules.0.props": "a = 1\na = 2"})
    assert "once" in messages(twice)["rules.0.props"]


@pytest.mark.parametrize("typed", ["1,5 2,5", "1,000, 2,000", "1"])
def test_a_point_that_could_mean_two_things_is_refused(typed):
    edit = post(with_rule(where={"at": [0, 0]}), **{"rules.0.where.at": typed})
    assert messages(edit) == {"rules.0.where": "Write a point as x, y or x, y, z"}


@pytest.mark.parametrize(
    "typed",
    ["scene: [", "- 1", "", "scene: park\nscene: park", "renamed_from: boss", "lifetime: .nan"],
)
def test_yaml_that_cannot_be_taken_is_kept_and_so_is_its_tab(typed):
    edit = post(editing(), "form", yaml=typed)
    assert (edit.tab, edit.yaml, edit.document) == ("yaml", typed, editing().document)
    assert edit.problems

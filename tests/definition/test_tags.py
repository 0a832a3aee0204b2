import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.definition.model import Place, Tagged
from spawnworker.definition.model.tags import TagIndex
from spawnworker.definition.parsing import parse
from spawnworker.definition.schema import json_schema
from tests.definition.games import check, only_error

WORLD = """world: {types: {coin: {tags: money}}, scenes: {park: {places: {
    well: {tags: [loot, 007], name: Old Well, heading: 0-90, props: {depth: 3}, weight: 2.5},
    lawn: {tags: loot},
    pit: {tags: [loot, deep], weight: 0}}}}}"""


def selector(written):
    return parse(Tagged, {"tagged": written})


@pytest.mark.parametrize(
    ("tags", "matches"),
    [("weapons tier3", True), ("weapons tier4 old", True), ("weapons", False), ("tier3", False)],
)
def test_a_selector_wants_every_entry_and_any_of_an_inner_list(tags, matches):
    assert selector(["weapons", ["tier3", "tier4"]]).matches(frozenset(tags.split())) is matches


def test_the_order_of_writing_means_nothing():
    assert selector([["c", "b"], "a"]) == selector([["a"], ["b", "c"], "a"])
    assert selector("a") == selector(["a"])
    assert str(selector([["c", "b"], "a"])) == "tagged a and (b or c)"


TAGS = st.lists(st.sampled_from("abcd"), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(TAGS, max_size=8), st.lists(TAGS.filter(bool), min_size=1, max_size=3))
def test_the_index_finds_what_matches(places, wanted):
    named = {f"p{number}": Place(tags=frozenset(tags)) for number, tags in enumerate(places)}
    expected = [name for name, p in named.items() if all(p.tags & set(each) for each in wanted)]
    index = TagIndex(named)
    assert all(list(index.scan(selector(wanted))) == expected for _ in range(10))
    assert index.matching(selector(wanted)) == expected


def test_the_keys_of_a_place_are_read_and_fit_the_schema():
    checked = check("where: {spots: {tagged: [loot, [007, deep]]}}", WORLD)
    well = checked.valid().world.scenes["park"].places["well"]
    assert (well.tags, well.heading, well.weight) == ({"loot", "007"}, (0, 90), 2.5)
    assert checked.warnings == []
    jsonschema_rs.validate(json_schema(), checked.document)


@pytest.mark.parametrize(
    ("keys", "code", "text"),
    [
        ("where: {spots: {tagged: lot}}", "no_match", "is tagged lot. Did you mean 'loot'?"),
        ("where: {spots: {tagged: [deep, 007]}}", "no_match", "is tagged 007 and deep."),
        ("where: {spots: {tagged: deep}}", "no_location", "in the places tagged deep"),
        (
            "where: {spots: {tagged: loot}}, rules: [{type: coin, keep: 3}]",
            "too_few_spots",
            "2 spots",
        ),
    ],
)
def test_warnings_of_tagged_spots(keys, code, text):
    (warning,) = check(keys, WORLD).warnings
    assert warning.code == code
    assert text in warning.text


@pytest.mark.parametrize(
    ("spots", "cause"),
    [
        ("{tagged: []}", "must not be empty"),
        ("{tagged: [a, []]}", "nor hold an empty list"),
        ("{tagged: [[[a]]]}", "expected a name, not a list"),
        ("{tagged: two words}", "is not a name"),
        ("{taged: a}", "did you mean 'tagged'"),
        ("well", "expected a list, or a mapping with the key tagged"),
    ],
)
def test_a_broken_selector_is_one_error(spots, cause):
    assert cause in only_error(check(f"where: {{spots: {spots}}}"))

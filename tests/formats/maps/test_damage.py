import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.formats.maps.tiled_xml import read_tiled_xml
from tests.formats.maps.maps import MAPS, loaded

FILES = {name: (MAPS / name).read_text("utf-8") for name in ("village.tmx", "markers.csv")}
TREES = {
    "m.tmj": read_tiled_xml(FILES["village.tmx"].encode(), "m"),
    "m.geojson": json.loads((MAPS / "town.geojson").read_bytes()),
}
TEMPLATE = {"camp.tx": (MAPS / "camp.tx").read_bytes()}
ODD = [None, True, -1, 10**400, float("nan"), "", "\ud800", "\0", [], [[]], {}, {"a": [None]}]


def is_a_game_or_names_the_file(name, text, geo):
    checked = loaded(name, text, geo=geo, more=TEMPLATE)
    assert checked.game or {each.file for each in checked.errors} == {name}


@pytest.mark.parametrize("name", FILES)
@settings(derandomize=True, deadline=None, max_examples=100)
@given(at=st.integers(0, 3000), length=st.integers(0, 5), new=st.text('",;\n\0-9e.<x', max_size=3))
def test_damaged_text(name, at, length, new):
    text = FILES[name]
    at %= len(text)
    is_a_game_or_names_the_file(name, text[:at] + new + text[at + length :], False)


def with_each_value_as(odd, tree):
    yield odd
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from (tree | {key: each} for each in with_each_value_as(odd, value))
    elif isinstance(tree, list):
        for at, value in enumerate(tree):
            yield from (
                [*tree[:at], each, *tree[at + 1 :]] for each in with_each_value_as(odd, value)
            )


@pytest.mark.parametrize("name", TREES)
def test_any_value_may_be_of_the_wrong_kind(name):
    for odd in ODD:
        for tree in with_each_value_as(odd, TREES[name]):
            is_a_game_or_names_the_file(name, json.dumps(tree), name == "m.geojson")

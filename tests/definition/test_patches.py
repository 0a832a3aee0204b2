"""Edits of parts give the same game as editing the whole document and reading it again."""

import random
from copy import deepcopy

import pytest
from msgspec import UNSET

from spawnworker.definition import check_document
from spawnworker.definition.patches import outdated, parse_patched, patched, value_at, with_edit
from spawnworker.definition.problems import Findings

SAVED = {
    "game": "test",
    "world": {
        "types": {"a": None, "b": {"kind": "mob"}},
        "scenes": {"a": {"places": {"a": {}, "b": {"tags": ["x"]}}}, "b": None},
    },
    "kits": {"a": [{"type": "a"}]},
}


def any_change(dice, document):
    name, scene, text = dice.choice("abc"), dice.choice("abc"), {"name": dice.choice("xy")}
    changes = [
        (("world", "types", name), text),
        (("kits", name), [{"type": "a", "count": dice.randint(1, 2)}]),
        (("world", "scenes", scene), text | {"places": {name: text}}),
    ]
    if value_at(document, ("world", "scenes", scene)) is not UNSET:
        changes += [(("world", "scenes", scene, "name"), text["name"])]
        changes += [(("world", "scenes", scene, "places", name), text)] * 2
    keys, value = dice.choice(changes)
    return keys, UNSET if dice.random() < 0.3 and keys != ("world", "types", "a") else value


def change_in_place(document, keys, value):
    if value is UNSET and value_at(document, keys) is UNSET:
        return
    for key in keys[:-1]:
        document[key] = document.get(key) or {}
        document = document[key]
    document.pop(keys[-1]) if value is UNSET else document.update({keys[-1]: deepcopy(value)})


@pytest.mark.parametrize("seed", range(30))
def test_any_series_of_edits_comes_to_the_same_game(seed):
    dice, whole, edits = random.Random(seed), deepcopy(SAVED), []
    saved, game = deepcopy(SAVED), check_document(SAVED).valid()
    for _ in range(12):
        keys, value = any_change(dice, whole)
        change_in_place(whole, keys, value)
        edits = with_edit(edits, saved, keys, value)
        parsed = parse_patched(game, patched(saved, edits), edits, Findings())
        assert parsed == check_document(whole).valid()
        assert (outdated(edits, saved), saved) == ([], SAVED)


def test_only_an_edit_of_the_same_part_or_of_a_scene_that_is_gone_is_outdated():
    place, type = ("world", "scenes", "a", "places", "c"), ("world", "types", "b")
    mine = with_edit(with_edit([], SAVED, place, {}), SAVED, type, {})

    def after(keys, value):
        theirs = patched(SAVED, with_edit([], SAVED, keys, value))
        return [edit.keys for edit in outdated(mine, theirs)]

    assert after((*place[:-1], "d"), {}) == after(type, {}) == []
    assert after(type, {"name": "B"}) == [type]
    assert after(place[:3], UNSET) == [place]

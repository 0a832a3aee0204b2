"""Work grows with the game no faster than it must. It is counted, not timed."""

import sys
from unittest.mock import patch

import pytest

from spawnworker.engine.rules.placement import Ground
from spawnworker.engine.spawning.space import SPACING_TRIES
from tests.engine.harness import play


def lines_run(action):
    lines = 0

    def count(*_):
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        action()
    finally:
        sys.settrace(before)
    return lines


def test_a_full_area_is_not_searched_again_for_each_draw_and_entry():
    types = {f"herb{number}": {} for number in range(50)}
    rule = {"count": 100, "spacing": 200, "pick": [{"type": type} for type in types]}
    game = play(f"herbs: {{when: {{event: rain}}, rules: [{rule}]}}", f"world: {{types: {types}}}")
    game.send("rain")
    with patch.object(Ground, "draw", autospec=True, side_effect=Ground.draw) as draw:
        assert game.send("rain") == []
    assert SPACING_TRIES <= draw.call_count <= 3 * SPACING_TRIES


@pytest.mark.parametrize("how", ["removed", "moved"])
def test_emptying_a_container_takes_work_in_proportion(how):
    def work(number):
        inside = f"{{count: {number}, pick: [{{type: coin}}, {{type: gem}}]}}"
        game = play(f"a: {{rules: [{{type: chest, contains: [{inside}]}}]}}")
        ids = [each.id for each in game.live() if each.parent]
        entries = ids if how == "removed" else [{"id": id, "at": [1, 1]} for id in ids]
        return lines_run(lambda: game.report(**{how: entries}))

    assert work(1000) < 11 * work(100)

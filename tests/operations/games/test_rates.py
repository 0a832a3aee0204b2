"""Rates that start later, or bear on one type."""

import pytest

from spawnworker.definition.calendar import rfc3339
from spawnworker.engine.model.inputs import SetRate
from spawnworker.errors import Invalid
from spawnworker.operations import games
from tests.engine.harness import moments, ms

KEPT = "s: {rules: [{type: wolf, keep: 1, respawn: 1h}, {type: bat, keep: 1, respawn: 50m}]}"


def set_rate(game, rate, length, start=None, **keys):
    keys |= {"rate": rate, "for": length, "from": start and rfc3339(game.started_at + ms(start))}
    games.set_rate(game.backend, game.game, SetRate(**keys), "gm")
    game.work()


def listed(game):
    found = games.rates(game.backend, game.game)
    return [(r.rate, game.since_start(r.start), game.since_start(r.until)) for r in found]


@pytest.mark.parametrize("lost_first", [True, False])
def test_a_rate_for_a_type_leaves_the_other_rules_alone(start, lost_first):
    game = start(KEPT)
    if lost_first:
        game.kill()
    set_rate(game, 2, "1d", type="wolf")
    game.kill()
    game.wait("2h")
    assert (game.births("wolf"), game.births("bat")) == (moments("0s 30m"), moments("0s 50m"))


def test_a_rate_for_a_type_wins_over_one_for_a_scene_and_ends_alone(start):
    game = start(KEPT)
    set_rate(game, 4, "1d", type="wolf")
    set_rate(game, 2, "1d", scene="park")
    game.kill()
    assert game.timers("s") == moments("15m 25m")
    games.clear_rate(game.backend, game.game, "gm", type="wolf")
    game.work()
    assert game.timers("s") == moments("25m 30m")


def test_a_later_rate_bears_on_timers_and_runs_from_its_start(start):
    game = start(f"{KEPT}\ncoins: {{when: {{every: 30m}}, rules: [{{type: coin}}]}}")
    game.kill("wolf")
    set_rate(game, 2, "30m", start="40m")
    game.wait("100m")
    assert game.births("wolf") == moments("0s 50m")
    assert game.births("coin") == moments("0s 30m 50m 65m 90m")


def test_planned_rates_stand_side_by_side_and_cut_only_what_they_overlap(start):
    game = start(KEPT)
    set_rate(game, 2, "3h")
    set_rate(game, 4, "1h", start="9h")
    set_rate(game, 3, "2h", start="2h")
    assert listed(game) == [(2, 0, ms("2h")), (4, ms("9h"), ms("10h")), (3, ms("2h"), ms("4h"))]


def test_a_rate_that_is_over_or_names_no_type_is_refused(start):
    game = start(KEPT)
    game.wait("2h")
    with pytest.raises(Invalid, match="over already"):
        set_rate(game, 2, "1h", start="1m")
    with pytest.raises(Invalid, match="wolf"):
        set_rate(game, 2, "1h", type="wolff")

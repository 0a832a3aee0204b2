"""Crowds, rates, announcements, and a game master's hand on timers."""

import pytest

from spawnworker.errors import Invalid, NotFound
from tests.engine.harness import moments, ms, play

PACKS = """
s: {rules: [{type: wolf, keep: 1, respawn: 1h}]}
t: {scene: town, rules: [{type: bat, keep: 1, respawn: 1h}]}
"""


@pytest.mark.parametrize(
    ("players", "floor", "wait"),
    [(0, "20s", "2m"), (5, "20s", "2m"), (6, "20s", "100s"), (99, "20s", "20s"), (99, "9m", "2m")],
)
def test_a_crowd_shortens_delays_and_intervals_down_to_a_floor(players, floor, wait):
    game = play(
        f"""
        s:
          when: {{every: 2m}}
          crowd: {{players: 5, floor: {floor}}}
          rules: [{{type: wolf, keep: 1, respawn: 2m}}, {{type: coin}}]
        """,
        players={"park": players, "town": 1000},
    )
    game.kill("wolf")
    game.wait("2m")
    assert game.births("wolf")[1] == game.births("coin")[1] == ms(wait)


@pytest.mark.parametrize(
    ("rate", "length", "respawn"),
    [(2, "1d", "40m"), (2, "10m", "50m"), (0.5, "1d", "100m"), (0.5, "20m", "70m")],
)
def test_a_rate_changes_a_running_timer_for_the_stated_time(rate, length, respawn):
    game = play(PACKS)
    game.kill()
    game.wait("20m")
    game.set_rate(rate, length)
    game.wait("3h")
    assert game.births()[2:] == [ms(respawn)] * 2


def test_a_rate_shortens_intervals_while_it_lasts_and_leaves_lifetimes_and_calendars():
    game = play("""
        coins: {when: {every: 10m}, lifetime: 1h, rules: [{type: coin}]}
        gems: {when: {daily: 08:30}, rules: [{type: gem}]}
    """)
    game.set_rate(2, "15m")
    game.wait("65m")
    assert game.births("coin") == moments("0s 5m 10m 15m 25m 35m 45m 55m 65m")
    assert game.births("gem") == moments("30m")
    assert [time for time, _ in game.removals()] == moments("60m 65m")


@pytest.mark.parametrize("shards", [1, 2])
def test_a_scene_s_rate_beats_the_instance_s(shards):
    game = play(PACKS, f"shards: {shards}")
    game.set_rate(4, "1d", "town")
    game.set_rate(2, "1d")
    game.kill()
    assert (game.timers("s"), game.timers("t")) == (moments("30m"), moments("15m"))


def test_clearing_a_rate_gives_the_rest_of_a_timer_its_usual_pace():
    game = play(PACKS)
    game.set_rate(2, "1d")
    game.kill()
    game.wait("10m")
    game.clear_rate()
    assert game.timers("s") == moments("50m")


def test_limits_hold_under_a_rate():
    game = play("s: {when: {every: 10m}, limits: {per_hour: 8}, rules: [{type: coin}]}")
    game.set_rate(100, "1d")
    game.wait("59m")
    assert game.count() == 8


def test_a_rate_for_an_unknown_scene_is_refused():
    with pytest.raises(Invalid, match="did you mean 'park'"):
        play().set_rate(2, "1h", "prak")


def announced(game):
    """When each announcement came, and the time that it named."""
    return [(game.since_start(e.time), game.since_start(e.due_at)) for e in game.feed("announced")]


def pairs(text):
    return [tuple(moments(pair)) for pair in text.split(",") if pair]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("{every: 20m}", "15m 20m, 35m 40m"),
        ("{daily: 08:30}", "25m 30m"),
        ("{once_after: 2m}", "0s 2m"),
        ("start", ""),
    ],
)
def test_a_run_is_announced_that_long_before_or_at_once(when, expected):
    game = play(f"s: {{when: {when}, announce: 5m, rules: [{{type: coin}}]}}")
    game.wait("45m")
    assert announced(game) == pairs(expected)
    assert all((e.spawner, e.scene) == ("s", "park") for e in game.feed("announced"))


def test_runs_closer_than_the_notice_are_each_announced_once():
    game = play("s: {when: {every: 2m}, announce: 5m, rules: [{type: coin}]}")
    game.wait("5m")
    assert announced(game) == pairs("0s 2m, 2m 4m, 4m 6m")


@pytest.mark.parametrize(("notice", "expected"), [("5m", "55m 1h"), ("2h", "0s 1h")])
def test_a_respawn_is_announced_once_whatever_happens_meanwhile(notice, expected):
    game = play(PACKS)
    game.edit(f"s: {{announce: {notice}}}")
    game.kill()
    game.wait("57m")
    game.edit("s: {notes: soon}")
    game.pause("s")
    game.resume("s")
    game.wait("1h")
    assert announced(game) == pairs(expected)


def test_a_paused_spawner_announces_nothing():
    game = play("s: {when: {every: 20m}, announce: 5m, rules: [{type: coin}]}")
    game.pause("s")
    game.wait("17m")
    game.resume("s")
    assert announced(game) == pairs("17m 20m")


@pytest.mark.parametrize(("to", "respawn"), [("20m", "20m"), ("5h", "5h"), ("1m", "10m")])
def test_a_timer_can_be_moved_but_not_into_the_past(to, respawn):
    game = play(PACKS)
    game.kill()
    game.wait("10m")
    game.move_timer("s", game.detail("s").timers[0].id, to)
    game.wait("1d")
    assert (game.births("wolf")[1:], game.births("bat")[1:]) == (moments(respawn), moments("1h"))


def test_a_moved_timer_is_announced_anew():
    game = play(PACKS)
    game.edit("s: {announce: 5m}")
    game.kill()
    game.wait("56m")
    game.move_timer("s", game.detail("s").timers[0].id, "2h")
    game.wait("2h")
    assert announced(game) == pairs("55m 1h, 115m 2h")


def test_the_next_run_can_be_moved():
    game = play("s: {when: {every: 1h}, rules: [{type: coin}]}")
    game.move_timer("s", "run", "10m")
    game.wait("2h")
    assert game.births() == moments("0s 10m 70m")


def test_a_timer_that_has_ended_cannot_be_moved():
    game = play(PACKS)
    game.kill()
    timer = game.detail("s").timers[0].id
    game.wait("1h")
    game.kill()
    with pytest.raises(NotFound, match="may have ended"):
        game.move_timer("s", timer, "2h")


@pytest.mark.parametrize(
    ("which", "names"),
    [
        ({}, "a b c"),
        ({"scene": "park"}, "a b"),
        ({"type": "coin"}, "b c"),
        ({"scene": "town", "type": "coin"}, "c"),
    ],
)
def test_everything_of_a_scene_or_type_is_paused_and_resumed_at_once(which, names):
    game = play(
        """
        a: {when: {event: e}, rules: [{type: gem}]}
        b: {when: {event: e}, rules: [{kit: k}]}
        c: {when: {event: e}, scene: town, rules: [{pick: [{type: coin}]}]}
        """,
        "kits: {k: [{type: coin}]}",
    )
    assert game.pause(**which) == names.split()
    assert {each.spawner for each in game.send("e")} == set("abc") - set(names.split())
    assert game.resume() == names.split()
    assert len(game.send("e")) == 3

from collections import Counter
from itertools import pairwise

import pytest

from spawnworker.definition import InvalidGame
from tests.engine.harness import moments, ms, play
from tests.frequencies import assert_even

BUSY = """
coins: {when: {every: 1m-3m}, lifetime: 5m-9m, rules: [{type: coin, count: 1-5, heading: 0-359}]}
wolves: {rules: [{type: wolf, keep: 4, respawn: 1m-2m}]}
"""


def hunted(game):
    for _ in range(5):
        game.kill("wolf", 2)
        game.wait("4m")
    return game


def without_ids(objects):
    return [each | {"id": None} for each in objects]


def test_a_start_has_its_initial_objects_and_first_runs_in_place():
    game = play(
        """
        coins: {rules: [{type: coin, count: 3}]}
        off: {enabled: false, rules: [{type: wolf}]}
        """,
        "world: {scenes: {town: {initial: [{type: gem, count: 2}]}}}",
    )
    assert Counter((o.type, o.scene, o.created_by, o.spawner) for o in game.live()) == {
        ("gem", "town", "initial", None): 2,
        ("coin", "park", "spawner", "coins"): 3,
    }
    assert {each.spawned_at for each in game.live()} == {"2027-01-04T08:00:00.000Z"}


def test_rules_are_placed_in_order_so_the_first_gets_the_room():
    rules = "[{type: gem, count: 2}, {type: wolf, keep: 2}, {type: coin, count: 2}]"
    game = play(f"s: {{limits: {{total: 5}}, rules: {rules}}}")
    assert [each.type for each in game.spawned()] == ["gem", "gem", "wolf", "wolf", "coin"]


def test_a_count_is_rolled_evenly_at_each_run_with_both_ends():
    game = play("s: {when: {every: 1s}, lifetime: 1s, rules: [{type: coin, count: 2-4}]}")
    game.wait("10m")
    counts = Counter(game.births()).values()
    assert set(counts) == {2, 3, 4}
    assert_even(counts, 3)


def test_an_interval_is_rolled_evenly_at_each_run_with_both_ends():
    game = play("s: {when: {every: 1000ms-1003ms}, lifetime: 1s, rules: [{type: coin}]}")
    game.wait("10m")
    births = game.births()
    intervals = [later - earlier for earlier, later in pairwise(births)]
    assert set(intervals) == {1000, 1001, 1002, 1003}
    assert_even(intervals, 4)


def test_lifetimes_and_respawn_delays_are_rolled_for_each_object():
    game = play(
        "s: {lifetime: 5000ms-5002ms, rules: [{type: coin, keep: 400, respawn: 1000ms-1003ms}]}"
    )
    lifetimes = [game.since_start(each.expires_at) for each in game.live()]
    assert set(lifetimes) == {5000, 5001, 5002}
    assert_even(lifetimes, 3)
    game.kill()
    assert set(game.timers("s")) == {1000, 1001, 1002, 1003}
    assert_even(game.timers("s"), 4)


def test_a_heading_is_rolled_for_each_object():
    game = play("s: {rules: [{type: wolf, count: 300, heading: 0-3}, {type: bat, heading: 0}]}")
    assert_even([each.heading for each in game.live("wolf")], 4)
    assert game.live("bat")[0].heading == 0


def test_work_is_done_in_order_of_due_time_whatever_the_names():
    game = play("""
        a: {when: {once_after: 3s}, rules: [{type: coin}]}
        b: {when: {once_after: 1s}, rules: [{type: gem}]}
        c: {lifetime: 2s, rules: [{type: bat}]}
    """)
    game.stall("4s")
    game.work()
    assert [(game.since_start(e.time), e.kind) for e in game.events[1:]] == [
        (1000, "spawned"),
        (2000, "removed"),
        (3000, "spawned"),
    ]


def test_one_moment_has_expiries_and_despawns_then_respawns_then_runs_each_by_name():
    game = play("""
        b: {when: {once_after: 1m}, rules: [{type: coin}]}
        a: {when: {once_after: 1m}, scene: town, rules: [{type: coin}]}
        d: {rules: [{type: wolf, keep: 1, respawn: 1m}]}
        c: {scene: town, rules: [{type: wolf, keep: 1, respawn: 1m}]}
        f: {lifetime: 1m, rules: [{type: gem}]}
        e: {lifetime: 1m, scene: town, rules: [{type: gem}]}
        g: {only_while: [{time_between: 08:00-08:01}], otherwise: despawn, rules: [{type: bat}]}
    """)
    owners = {each.id: each.spawner for each in game.live()}
    game.kill("wolf")
    game.events.clear()
    game.wait("1m")
    assert [owners.get(e.id) or e.object.spawner for e in game.events] == list("efgcdab")


def test_room_that_an_expiry_frees_is_there_for_the_run_of_that_moment():
    game = play(
        "s: {when: {every: 5m}, lifetime: 5m, limits: {in_scene: 1}, rules: [{type: coin}]}"
    )
    game.wait("15m")
    assert game.births() == moments("0s 5m 10m 15m")


@pytest.mark.parametrize(("worked", "stamped"), [("66s", "60s"), ("66001ms", "66001ms")])
def test_work_is_stamped_with_its_due_time_unless_it_is_over_six_seconds_late(worked, stamped):
    game = play("""
        coins: {when: {once_after: 1m}, lifetime: 1h, rules: [{type: coin}]}
        gems: {lifetime: 1m, rules: [{type: gem}]}
    """)
    game.stall(worked)
    game.work()
    assert game.births("coin") == [ms(stamped)]
    assert game.removals() == [(ms(stamped), "expired")]
    assert game.since_start(game.live("coin")[0].expires_at) == ms(stamped) + ms("1h")


def test_the_same_seed_and_history_give_the_same_objects():
    first, again, other = (hunted(play(BUSY, seed=seed)).spawned() for seed in (7, 7, 8))
    assert without_ids(first) == without_ids(again) != without_ids(other)


def test_rolls_do_not_depend_on_other_spawners_or_on_the_instance_name():
    alone = hunted(play(BUSY))
    crowded = hunted(play(BUSY + "a: {when: {every: 1m}, rules: [{type: gem}]}", name="two"))
    for type in ("coin", "wolf"):
        assert without_ids(alone.spawned(type)) == without_ids(crowded.spawned(type))


def test_spawners_that_are_alike_roll_differently():
    game = play("{a: &same {rules: [{type: coin}, {type: wolf, keep: 1}]}, b: *same}")
    assert len({tuple(each.at) for each in game.live()}) == 4


@pytest.mark.parametrize(
    ("rule", "addition", "lacking"),
    [
        ("{type: ruby}", "types: {ruby: {}}", "type ruby"),
        ("{type: gem, where: {place: well}}", "scenes: {park: {places: {well: {}}}}", "place well"),
        (
            "{type: gem, keep: 1, where: {path: way}}",
            "scenes: {park: {places: {well: {}}, paths: {way: [well]}}}",
            "path way",
        ),
    ],
)
def test_a_rule_that_the_played_version_cannot_serve_says_so_and_stops_no_other(
    rule, addition, lacking
):
    game = play()
    game.edit(f"s: {{rules: [{rule}, {{type: coin}}]}}", f"world: {{{addition}}}")
    assert game.census() == {"coin": 1}
    code, text, _ = game.why("s")
    assert (code, text.replace("'", "")) == ("missing", f"Version 1 of the world has no {lacking}.")


def test_a_spawner_whose_scene_is_missing_starts_with_the_upgrade():
    game = play()
    game.edit(
        "s: {scene: cave, rules: [{type: bat, keep: 2}]}",
        "world: {scenes: {cave: {area: {at: [0, 0]}}}}",
    )
    game.wait("1m")
    assert game.why("s")[:2] == ("missing", "Version 1 of the world has no scene cave.")
    game.upgrade()
    assert game.births("bat") == moments("1m 1m")


def test_missing_contents_leave_the_parent_and_the_other_contents():
    game = play()
    game.edit(
        "s: {rules: [{type: chest, contains: [{type: ruby}, {type: coin}]}]}",
        "world: {types: {ruby: {}}}",
    )
    assert game.census() == {"chest": 1, "coin": 1}
    assert game.why("s")[0] == "missing"


@pytest.mark.parametrize(
    ("world", "cause"),
    [("types: {coin: {payload: true}}", "payload"), ("scenes: {park: {universe: true}}", "univ")],
)
def test_payloads_and_universes_are_refused(world, cause):
    with pytest.raises(InvalidGame, match=cause):
        play("s: {rules: [{type: coin}]}", f"world: {{{world}}}")


def test_a_type_that_needs_approval_is_spawned_approved():
    game = play(
        "s: {rules: [{type: gem}, {type: coin}]}", "world: {types: {gem: {needs_approval: true}}}"
    )
    assert [bool(each.approved) for each in game.live()] == [True, False]

import pytest

from spawnworker.errors import Invalid, NotFound
from tests.engine.harness import moments, ms, play

PACK = "s: {rules: [{type: wolf, keep: 3, respawn: 10m}]}"


def test_only_a_rule_s_own_objects_fill_its_seats():
    game = play("a: {rules: [{type: wolf, count: 2}]}")
    game.add("wolf", 2)
    game.load(type="wolf", count=2, scene="park")
    game.edit("s: {rules: [{type: wolf, count: 2}, {type: wolf, keep: 3}, {type: wolf, keep: 1}]}")
    assert game.count("wolf") == 12
    assert game.seats("s") == (3, 0, 0, 0)


LOSSES = {
    "removed": lambda game, id: game.report(removed=[id]),
    "expired": lambda game, id: game.wait("1s"),
    "moved": lambda game, id: game.report(moved=[{"id": id, "at": [1, 1]}]),
    "despawned": lambda game, id: game.despawn("s"),
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("respawn", "seats"), [("1m", (0, 1, 0, 0)), ("null", (0, 0, 0, 1))])
def test_a_loss_makes_a_seat_timed_or_empty(loss, respawn, seats):
    game = play(f"s: {{lifetime: 1s, rules: [{{type: coin, keep: 1, respawn: {respawn}}}]}}")
    LOSSES[loss](game, game.live()[0].id)
    assert game.seats("s") == seats


def test_each_loss_has_its_own_timer():
    game = play(PACK)
    for _ in range(3):
        game.wait("1m")
        game.kill("wolf", 1)
    game.wait("1h")
    assert game.births()[3:] == moments("11m 12m 13m")


def test_a_respawn_of_no_time_is_no_wait():
    game = play("s: {rules: [{type: wolf, keep: 1, respawn: 0s}]}")
    game.wait("1m")
    game.kill()
    assert game.births() == moments("0s 1m")


def test_a_run_fills_empty_seats_and_never_jumps_a_timer():
    game = play("""
        s:
          when: {every: 5m}
          rules: [{type: wolf, keep: 1, respawn: 12m}, {type: coin, keep: 1}]
    """)
    game.kill()
    game.wait("1h")
    assert game.births("wolf") == moments("0s 12m")
    assert game.births("coin") == moments("0s 5m")


def test_an_empty_seat_stays_empty_without_another_run():
    game = play("s: {rules: [{type: gem, keep: 1}, {type: wolf, keep: 1, respawn: 1m}]}")
    game.kill()
    game.wait("30d")
    assert game.census() == {"wolf": 1}


def test_seats_are_not_filled_before_the_first_run():
    game = play("s: {when: {once_after: 1h}, rules: [{type: wolf, keep: 2, respawn: 1m}]}")
    game.wait("2h")
    assert game.births() == moments("1h 1h")


def test_a_respawn_lands_at_a_newly_rolled_position():
    game = play(PACK)
    for _ in range(5):
        game.kill()
        game.wait("10m")
    assert len({tuple(each.at) for each in game.spawned()}) == 18


@pytest.mark.parametrize("otherwise", ["skip", "wait"])
def test_an_owed_seat_is_filled_the_moment_the_conditions_hold(otherwise):
    game = play(PACK, facts={"open": True})
    game.edit(f"s: {{only_while: [{{fact: open}}], otherwise: {otherwise}}}")
    game.kill("wolf", 2)
    game.report(facts={"open": False})
    game.wait("9d")
    assert game.seats("s") == (1, 0, 2, 0)
    game.report(facts={"open": True})
    assert game.births()[3:] == moments("9d 9d")


def test_an_owed_seat_waits_for_its_rule_s_own_condition():
    game = play("s: {rules: [{type: wolf, keep: 1, only_if: [{time_between: 09:00-10:00}]}]}")
    game.wait("1d")
    assert game.births() == moments("1h")


@pytest.mark.parametrize(("limit", "scene"), [("in_scene", "park"), ("in_instance", "town")])
@pytest.mark.parametrize("shards", [1, 2])
def test_an_owed_seat_is_filled_the_moment_there_is_room(limit, scene, shards):
    game = play(rest=f"shards: {shards}")
    strays = game.add("wolf", 2, scene)
    game.edit(f"s: {{limits: {{{limit}: 3}}, rules: [{{type: wolf, keep: 3}}]}}")
    game.wait("1h")
    assert game.seats("s") == (1, 0, 2, 0)
    game.report(removed=strays[:1])
    assert game.seats("s") == (2, 0, 1, 0)


def test_owed_seats_are_filled_as_each_hour_s_quota_comes():
    game = play("s: {limits: {per_hour: 2}, rules: [{type: wolf, keep: 5}]}")
    game.wait("1d")
    assert game.births() == moments("0s 0s 1h 1h 2h")


def test_an_owed_seat_is_filled_when_an_edit_lifts_the_limit():
    game = play("s: {limits: {total: 1}, rules: [{type: wolf, keep: 3}]}")
    game.edit("s: {limits: null}")
    assert game.count() == 3


@pytest.mark.parametrize("shards", [1, 2])
def test_a_moved_mob_keeps_its_seat_in_any_scene(shards):
    game = play(PACK, f"shards: {shards}")
    game.report(moved=[{"id": game.live()[0].id, "scene": "town", "at": [1, 2]}])
    game.wait("1h")
    assert (game.count(), game.seats("s")) == (3, (3, 0, 0, 0))
    game.kill(scene="town")
    game.wait("10m")
    assert game.count(scene="park") == 3


def test_a_moved_item_leaves_its_spawner_and_keeps_only_its_expiry():
    game = play("s: {lifetime: 1h, rules: [{type: coin, keep: 1, respawn: 50m}]}")
    game.report(moved=[{"id": game.live()[0].id, "scene": "town"}])
    game.despawn("s")
    assert (game.count(), game.detail("s").live) == (1, 0)
    game.wait("1h")
    assert game.removals() == [(ms("1h"), "expired")]
    assert game.seats("s") == (1, 0, 0, 0)


MIXED = """
s:
  when: {every: 1h}
  rules: [{type: wolf, keep: 2, respawn: 10m}, {type: gem, keep: 1}, {type: coin}]
other: {scene: town, rules: [{type: bat, keep: 1}]}
"""


@pytest.mark.parametrize(
    ("command", "target", "placed"),
    [("repopulate", "park", "wolf wolf gem"), ("run", "s", "wolf wolf gem coin")],
)
def test_a_command_fills_empty_and_timed_seats_and_leaves_the_schedule(command, target, placed):
    game = play(MIXED)
    game.kill()
    game.wait("1m")
    assert [each.type for each in getattr(game, command)(target)] == placed.split()
    game.wait("59m")
    assert game.births("coin")[-1] == ms("1h")
    assert (game.count("wolf"), game.count("bat")) == (2, 0)


@pytest.mark.parametrize("when", ["{once_after: 1h}", "{event: bell}", "{daily: 03:00}"])
def test_repopulate_fills_seats_whatever_the_schedule(when):
    game = play(f"s: {{when: {when}, rules: [{{type: wolf, keep: 2}}]}}")
    assert len(game.repopulate()) == 2
    game.wait("1d")
    assert len(game.spawned()) == 2


@pytest.mark.parametrize(("command", "target"), [("repopulate", "park"), ("run", "s")])
@pytest.mark.parametrize("obstacle", ["enabled: false", "only_while: [{fact: open}]", None])
def test_commands_pass_over_a_spawner_that_is_off(command, target, obstacle):
    game = play(MIXED)
    game.kill()
    if obstacle:
        game.edit(f"s: {{{obstacle}}}")
    else:
        game.pause("s")
    assert getattr(game, command)(target) == []
    assert game.timers("s") == moments("10m 10m")


@pytest.mark.parametrize(("command", "target"), [("repopulate", "park"), ("run", "s")])
def test_commands_obey_limits(command, target):
    game = play(MIXED)
    game.kill()
    game.edit("s: {limits: {total: 5}}")
    assert len(getattr(game, command)(target)) == 1
    assert game.seats("s") == (1, 0, 1, 0)


def test_commands_name_what_they_cannot_find():
    game = play(PACK)
    with pytest.raises(NotFound, match="did you mean 'park'"):
        game.repopulate("prak")
    with pytest.raises(NotFound, match="unknown spawner 'x'"):
        game.run("x")


def test_despawn_removes_a_spawner_s_objects_each_as_a_loss():
    game = play(MIXED)
    game.despawn("s")
    assert game.removals() == [(0, "despawned")] * 4
    game.wait("10m")
    assert game.census() == {"bat": 1, "wolf": 2}


def test_loaded_objects_belong_to_no_spawner():
    game = play(rest="kits: {loot: [{type: chest, contains: [{type: gem}]}]}")
    chests = game.load(kit="loot", count=2, scene="castle", where={"place": "vault"})
    assert [(c.place, c.contents[0].type) for c in chests] == [("vault", "gem")] * 2
    assert {(each.created_by, each.spawner) for each in game.live()} == {("manual", None)}


def test_each_load_rolls_afresh():
    game = play()
    assert game.load(type="coin", scene="park")[0].at != game.load(type="coin", scene="park")[0].at


def test_a_load_for_a_player_is_given_and_not_kept():
    game = play()
    assert [each.type for each in game.load(type="gem", player="ann")] == ["gem"]
    assert [(event.kind, event.player) for event in game.events] == [("given", "ann")]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"type": "coin", "keep": 1}, "not keep"),
        ({"type": "cion"}, "did you mean 'coin'"),
        ({"type": "coin", "scene": "prak"}, "did you mean 'park'"),
        ({"type": "coin", "where": {"place": "gate"}}, "unknown place"),
        ({"type": "coin", "cuont": 1}, "did you mean 'count'"),
    ],
)
def test_a_wrong_load_is_refused(rule, cause):
    with pytest.raises(Invalid, match=cause):
        play().load(**{"scene": "park"} | rule)


def test_a_load_for_a_player_that_would_lie_in_no_scene_is_refused():
    game = play(rest="kits: {loot: [{type: coin, where: {at: [1, 1]}}]}")
    with pytest.raises(Invalid, match="needs a scene"):
        game.load(kit="loot", player="ann")


def test_an_object_whose_kit_has_been_deleted_is_lost_when_rejected():
    game = play(rest="kits: {loot: [{type: coin}]}")
    game.load(kit="loot", scene="park")
    game.edit(rest="kits: {loot: null}", prune=True)
    reject(game, "coin")
    assert game.count() == 0


def reject(game, type):
    return game.report(rejected=[game.live(type)[0].id])


def test_a_rejected_object_is_placed_again_five_times_and_then_lost():
    game = play("s: {limits: {total: 2}, rules: [{type: wolf, keep: 1, respawn: 1m}]}")
    for _ in range(5):
        reject(game, "wolf")
        assert (game.count(), game.detail("s").counters.total) == (1, 1)
    assert len({tuple(each.at) for each in game.spawned()}) == 6
    reject(game, "wolf")
    assert game.removals() == [(0, "rejected")] * 6
    assert game.seats("s") == (0, 1, 0, 0)
    game.wait("1m")
    reject(game, "wolf")
    assert game.count() == 1


def test_a_rejected_object_costs_no_quota_and_comes_back_with_its_contents():
    game = play("""
        s:
          limits: {per_hour: 1, per_day: 1, total: 1, in_scene: 1}
          rules: [{type: chest, contains: [{type: coin, count: 2}]}]
    """)
    reject(game, "chest")
    (chest,) = game.live("chest")
    assert [each.parent for each in game.live("coin")] == [chest.id] * 2
    assert game.detail("s").counters == {"this_hour": 1, "today": 1, "total": 1, "runs": 1}


def test_initial_loaded_and_event_objects_are_placed_again_in_their_own_areas():
    game = play(
        "s: {when: {event: drop}, rules: [{type: bat, where: {origin: inside}}]}",
        "world: {scenes: {park: {initial: [{type: gem, where: {at: [200, 0], radius: 1}}]}}}",
    )
    game.load(type="coin", scene="park", where={"at": [300, 0], "radius": 1})
    game.send("drop", origin={"at": [400, 0], "radius": 1})
    for type, x in {"gem": 200, "coin": 300, "bat": 400}.items():
        reject(game, type)
        first, second = game.spawned(type)
        assert first.at != second.at
        assert abs(second.at[0] - x) <= 1


def test_objects_that_are_rejected_together_each_roll_their_own_new_position():
    game = play("s: {scene: castle, rules: [{type: coin, count: 60}]}")
    game.report(rejected=[each.id for each in game.live()])
    assert {each.place for each in game.live()} == {"gate", "yard", "chapel"}


def test_a_rejection_while_paused_leaves_the_seat_owed():
    game = play("s: {limits: {total: 1}, rules: [{type: wolf, keep: 1}]}")
    game.pause("s")
    reject(game, "wolf")
    assert game.count() == 0
    game.resume("s")
    assert game.count() == 1


def test_a_seat_takes_another_entry_when_the_loose_contents_of_one_pass_a_limit():
    game = play(
        """
        s:
          limits: {in_scene: 20}
          rules:
            - keep: 20
              pick:
                - {type: wolf, weight: 1}
                - {type: crate, weight: 1, contains: [{type: gem, count: 25}]}
        """,
        "world: {types: {crate: {slots: [{id: top}]}}}",
    )
    assert game.census() == {"wolf": 20}

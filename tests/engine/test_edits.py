from collections import Counter

import pytest

from spawnworker.definition import parse_rule
from spawnworker.definition.identity import rule_keys
from spawnworker.definition.model.areas import digest_of
from spawnworker.errors import Invalid
from tests.engine.harness import game_file, moments, ms, play, yaml

PACK = "s: {rules: [{type: wolf, keep: 3, respawn: 10m}]}"
ONCE = "s: {rules: [{type: coin}]}"


def rules(*written):
    return f"s: {{rules: [{', '.join(written)}]}}"


def test_applying_the_same_file_ten_times_changes_nothing():
    game = play(
        "s: {when: {every: 1h-2h}, rules: [{type: wolf, keep: 3, respawn: 9m-1h}, {type: coin}]}",
        "world: {scenes: {park: {initial: [{type: gem}]}}}",
    )
    game.kill("wolf", 1)
    before = len(game.events), game.detail("s")
    for _ in range(10):
        game.apply(game.document, prune=True, upgrade=True)
    assert (len(game.events), game.detail("s")) == before


def test_a_change_to_a_kit_reaches_its_spawners_without_restarting_them():
    game = play("s: {when: {every: 1m}, rules: [{kit: k}]}", "kits: {k: [{type: coin}]}")
    game.edit(rest="kits: {k: [{type: gem}]}")
    game.wait("1m")
    assert (game.births("coin"), game.births("gem")) == (moments("0s"), moments("1m"))


@pytest.mark.parametrize(
    ("edits", "births"),
    [
        (["when: {once_after: 0s}"], "0s 1m"),
        (["when: {every: 5m}"], "0s 1m 6m"),
        (["enabled: false", "enabled: true"], "0s 1m"),
        (["when: {daily: 03:00}", "when: start"], "0s 1m"),
        (["when: start"], "0s"),
        (["notes: hello"], "0s"),
        (["lifetime: 1h, limits: {total: 9}"], "0s"),
        (["scene: town"], "0s"),
        (["rules: [{type: coin, count: 5}]"], "0s"),
        (["only_while: [{fact: a}]", "only_while: null"], "0s"),
    ],
)
@pytest.mark.parametrize("seen_one_by_one", [True, False])
def test_only_a_new_schedule_or_enabling_restarts_a_spawner(edits, births, seen_one_by_one):
    game = play(ONCE)
    game.wait("1m")
    for edit in edits:
        game.edit(f"s: {{{edit}}}", work=seen_one_by_one or edit == edits[-1])
    game.wait("6m")
    assert game.births() == moments(births)


SWITCHES = {
    "pause": (lambda game: game.pause("s"), lambda game: game.resume("s")),
    "disable": (lambda g: g.edit("s: {enabled: false}"), lambda g: g.edit("s: {enabled: true}")),
}


@pytest.mark.parametrize("switch", SWITCHES)
def test_while_a_spawner_is_off_nothing_spawns_and_all_else_carries_on(switch):
    off, on = SWITCHES[switch]
    game = play("""
        s: {when: {event: e}, lifetime: 15m, rules: [{type: wolf, keep: 3, respawn: 10m}]}
    """)
    game.send("e")
    game.kill("wolf", 1)
    off(game)
    assert game.send("e") == []
    game.wait("20m")
    assert (game.seats("s"), game.detail("s").counters.total) == ((0, 2, 1, 0), 3)
    on(game)
    game.wait("5m")
    assert game.births()[3:] == moments("20m 25m 25m")


@pytest.mark.parametrize(
    ("when", "births"),
    [
        ("start", "0s"),
        ("{every: 10m}", "0s 35m 40m"),
        ("{every: 40m}", "0s 40m"),
        ("{once_after: 5m}", "35m"),
        ("{cron: '*/10 * * * *'}", "0s 35m 40m"),
    ],
)
def test_resuming_restarts_nothing_and_makes_the_missed_runs_one(when, births):
    game = play(f"s: {{when: {when}, rules: [{{type: coin}}]}}")
    game.pause("s")
    game.wait("35m")
    game.resume("s")
    game.wait("10m")
    assert game.births() == moments(births)


def test_a_pause_outlasts_edits():
    game = play(ONCE)
    game.pause("s")
    game.edit("s: {when: {every: 1m}}")
    game.wait("5m")
    assert (game.count(), game.why("s")[0]) == (1, "paused")


@pytest.mark.parametrize(
    "edits",
    [
        ["when: {every: 1m}"],
        ["enabled: false", "enabled: true"],
        ["rules: [{type: wolf, keep: 3, respawn: 1s}]"],
        ["rules: [{type: wolf, keep: 3}]"],
        ["crowd: {players: 1, floor: 1s}"],
    ],
)
def test_no_edit_cuts_a_timer_short(edits):
    game = play(PACK, players={"park": 50})
    game.kill("wolf", 1)
    for edit in edits:
        game.edit(f"s: {{{edit}}}")
    game.wait("1h")
    assert game.births()[3:] == moments("10m")


def test_a_deleted_spawner_s_objects_stay_and_no_longer_expire():
    game = play(PACK.replace("rules", "lifetime: 1h, rules"))
    game.kill("wolf", 1)
    game.edit("s: null", prune=True)
    game.wait("1d")
    assert game.count() == 2
    game.kill()
    game.wait("1d")
    assert game.count() == 0


def test_a_delete_may_despawn():
    game = play("s: {rules: [{type: chest, keep: 1, respawn: 0s, contains: [{type: coin}]}]}")
    game.edit("s: null", prune=True, despawn=True)
    assert game.removals() == [(0, "despawned"), (0, "parent")]
    assert game.count() == 0


def test_a_spawner_left_out_of_a_file_runs_on_unless_it_is_pruned():
    game = play("s: {when: {every: 1m}, rules: [{type: coin}]}")
    game.edit("s: null")
    game.wait("1m")
    assert game.count() == 2


@pytest.mark.parametrize("despawn", [False, True])
@pytest.mark.parametrize("seen", [False, True])
def test_a_spawner_that_comes_back_has_its_objects_timers_and_counters(despawn, seen):
    spawner = "s: {limits: {total: 4}, rules: [{type: wolf, keep: 3, respawn: 10m}]}"
    game = play(spawner)
    game.kill("wolf", 1)
    game.edit("s: null", prune=True, despawn=despawn, work=seen)
    game.edit(spawner)
    detail = game.detail("s")
    assert (game.count(), detail.live, detail.counters.total) == (2, 2, 3)
    assert game.timers("s") == moments("10m")


def test_a_loss_while_its_spawner_is_deleted_starts_its_timer():
    game = play(PACK)
    game.edit("s: null", prune=True)
    game.kill("wolf", 1)
    game.wait("8m")
    game.kill("wolf", 1)
    game.wait("4m")
    game.edit(PACK)
    game.wait("1h")
    assert game.births()[3:] == moments("12m 18m")


@pytest.mark.parametrize("comes_back", [True, False])
def test_objects_that_release_0_1_0_disowned_are_taken_back_or_despawned(comes_back):
    spawner = rules(WOLVES, "{type: chest, contains: [{type: coin}]}")
    game = play(spawner)
    game.edit("s: null", prune=True)
    for page in game._shards[0].pages.values():  # as that release left a deleted spawner
        getattr(page, "spawners", {}).clear()
        for thing in getattr(page, "things", ()):
            thing.spawner, thing.seated = None, False
    game.edit(spawner, work=comes_back)
    if comes_back:
        assert (game.count(), game.detail("s").live, game.seats("s")) == (4, 3, (2, 0, 0, 0))
    else:
        game.edit("s: null", prune=True, despawn=True)
        assert game.count() == 0


@pytest.mark.parametrize(("away", "end"), [("10m", "1h"), ("2h", "2h")])
def test_objects_that_are_taken_back_expire_again(away, end):
    spawner = ONCE.replace("rules", "lifetime: 1h, rules")
    game = play(spawner)
    game.edit("s: null", prune=True)
    game.wait(away)
    game.edit(spawner)
    game.wait("1d")
    assert (game.births(), game.removals()) == ([0], [(ms(end), "expired")])


@pytest.mark.parametrize("despawn", [False, True])
def test_a_once_only_spawner_that_comes_back_has_one_set_of_objects(despawn):
    game = play(ONCE)
    game.edit("s: null", prune=True, despawn=despawn)
    game.edit(ONCE)
    assert game.count() == 1


def test_despawned_objects_come_back_at_no_cost_and_those_that_were_taken_do_not():
    spawner = "s: {limits: {total: 3}, rules: [{type: coin, count: 3}]}"
    game = play(spawner)
    game.kill("coin", 1)
    game.edit("s: null", prune=True, despawn=True)
    game.edit(spawner)
    assert (game.count(), game.detail("s").counters.total) == (2, 3)


def test_a_once_only_spawner_that_comes_back_with_other_rules_runs_them():
    game = play(ONCE)
    game.edit("s: null", prune=True, despawn=True)
    game.edit(ONCE.replace("coin", "gem"))
    assert game.census() == {"gem": 1}


@pytest.mark.parametrize(
    "files",
    [
        ["", "t: {renamed_from: s,"],
        ["t: {renamed_from: s,", "s: {"],
        ["t: {renamed_from: s,", "", "s: {"],
    ],
)
def test_renames_and_deletions_together_double_nothing(files):
    game = play(PACK)
    for start in files:
        game.apply(game_file(start and PACK.replace("s: {", start, 1)), prune=True)
    assert (game.count(), game.detail(files[-1][0]).live) == (3, 3)


@pytest.mark.parametrize("prune", [False, True])
def test_a_rename_carries_objects_timers_and_counters_over(prune):
    game = play(PACK)
    game.kill("wolf", 1)
    renamed = game_file(PACK.replace("s: {", "t: {renamed_from: s, ", 1))
    for _ in range(2):
        game.apply(renamed, prune=prune, despawn=prune)
    assert (game.count(), game.timers("t")) == (2, moments("10m"))
    game.wait("10m")
    assert (game.detail("t").counters.total, game.live()[-1].spawner) == (4, "t")
    game.despawn("t")
    assert game.count() == 0


WOLVES, BATS = "{type: wolf, keep: 2}", "{type: bat, keep: 1}"
HERE = "{type: wolf, keep: 1, where: {at: [1, 1]}}"
ALPHA = "{type: wolf, keep: 1, respawn: 7d, props: {rank: alpha}}"


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ([WOLVES, BATS, HERE], [HERE, BATS, WOLVES], {}, {}),
        ([WOLVES], [BATS, HERE, WOLVES], {}, {"bat": 1, "wolf": 1}),
        ([BATS, HERE, WOLVES], [WOLVES], {"bat": 1, "wolf": 1}, {}),
        ([WOLVES], [WOLVES, WOLVES], {}, {"wolf": 2}),
        ([WOLVES, BATS, WOLVES], [BATS, WOLVES], {"wolf": 2}, {}),
        ([WOLVES], ["{type: wolf, keep: 2, respawn: 1m, heading: 3, props: {a: 1}}"], {}, {}),
        ([HERE], ["{type: wolf, keep: 1, where: {at: [1.0, 1.0]}}"], {}, {}),
        ([HERE], ["{type: wolf, keep: 1, where: {at: [2, 2]}}"], {"wolf": 1}, {"wolf": 1}),
        ([WOLVES, ALPHA], [ALPHA], {"wolf": 2}, {}),
        ([ALPHA], [WOLVES, ALPHA], {}, {"wolf": 2}),
        ([WOLVES], ["{id: a, type: wolf, keep: 2}"], {}, {}),
        (["{id: a, type: wolf, keep: 2}"], [WOLVES], {}, {}),
        (["{id: a, type: wolf, keep: 2}"], ["{id: b, type: wolf, keep: 2}"], {}, {}),
        ([HERE], ["{type: wolf, count: 1}"], {"wolf": 1}, {}),
        ([BATS], ["{keep: 1, pick: [{type: gem}, {type: bat}]}"], {}, {}),
        (
            ["{keep: 2, pick: [{type: bat}, {type: coin, weight: 0}]}"],
            ["{keep: 2, pick: [{type: gem}, {type: coin, weight: 0}]}"],
            {"bat": 2},
            {"gem": 2},
        ),
        ([BATS], ["{type: gem, keep: 1}"], {"bat": 1}, {"gem": 1}),
        (
            ["{id: a, type: bat, keep: 1}"],
            ["{id: a, type: gem, keep: 1, where: {at: [0, 0]}}"],
            {},
            {},
        ),
        (["{type: coin, count: 2}", BATS], [BATS], {}, {}),
        (["{type: wolf, count: 2}"], [WOLVES], {}, {}),
        (
            ["{keep: 2, pick: [{type: coin}, {type: gem}]}"],
            ["{keep: 2, pick: [{type: gem, weight: 9}, {type: coin}]}"],
            {},
            {},
        ),
    ],
)
def test_an_edit_touches_only_the_objects_of_the_rules_that_it_changes(
    before, after, removed, added
):
    game = play(rules(*before))
    old = dict(game.objects)
    game.edit(rules(*after))
    assert Counter(old[event.id].type for event in game.feed("removed")) == removed
    assert {event.reason for event in game.feed("removed")} <= {"edited"}
    assert Counter(each.type for each in game.live() if each.id not in old) == added


MOVED = ALPHA.replace("keep", "where: {at: [9, 9]}, keep")


@pytest.mark.parametrize(
    "edits",
    [
        [[WOLVES, ALPHA]],
        [[WOLVES, ALPHA], [ALPHA], [ALPHA, WOLVES]],
        [[ALPHA.replace("keep", "id: a, keep")], [WOLVES, ALPHA]],
        [[WOLVES, MOVED]],
        [[WOLVES, ALPHA.replace("7d", "1s")]],
        [[WOLVES, MOVED.replace("7d", "1s")]],
    ],
)
def test_a_timer_stays_with_its_rule_among_look_alikes(edits):
    game = play(rules(ALPHA))
    game.kill()
    for edit in edits:
        game.edit(rules(*edit))
    game.wait("1d")
    assert (game.timers("s"), game.count(props={"rank": "alpha"})) == (moments("7d"), 0)


def test_objects_follow_a_new_where_at_no_cost_and_timers_hold():
    game = play(PACK.replace("rules", "limits: {total: 3}, rules"))
    game.kill("wolf", 1)
    game.edit("s: {where: {at: [7, 7]}}")
    assert ([each.at for each in game.live()], game.timers("s")) == ([[7, 7]] * 2, moments("10m"))


NEAR, FAR = "{type: coin, where: {at: [1, 1], radius: 1}}", "{type: gem, where: {at: [90, 90]}}"


@pytest.mark.parametrize(
    ("spawner", "kits"),
    [
        ("{kit: k}", "kits: {k: [RULES]}"),
        ("{pick: [RULES]}", ""),
        ("{pick: [{pick: [RULES]}]}", ""),
    ],
)
def test_an_object_of_a_kit_or_table_stays_with_its_own_line(spawner, kits):
    def file(*lines):
        return [text.replace("RULES", ", ".join(lines)) for text in (rules(spawner), kits)]

    game = play(*file(NEAR))
    game.edit(*file(FAR, NEAR))
    game.report(rejected=[game.live()[0].id])
    (coin,) = game.live()
    assert max(coin.at) <= 2


@pytest.mark.parametrize("shards", [1, 2])
def test_a_spawner_that_changes_scene_takes_its_population_there(shards):
    game = play(PACK, f"shards: {shards}")
    game.kill("wolf", 1)
    game.edit("s: {scene: town}")
    game.wait("1h")
    assert [each.scene for each in game.live()] == ["town"] * 3


@pytest.mark.parametrize(
    ("keep", "seats", "timers"),
    [
        (6, (2, 2, 2, 0), "11m 12m"),
        (5, (2, 2, 1, 0), "11m 12m"),
        (3, (2, 1, 0, 0), "11m"),
        (1, (1, 0, 0, 0), ""),
    ],
)
def test_lowering_keep_drops_empty_seats_owed_ones_the_latest_timers_and_the_newest_objects(
    keep, seats, timers
):
    game = play("s: {limits: {total: 5}, rules: [{type: wolf, keep: 7}]}")
    game.kill("wolf", 1)
    game.edit(rules("{type: wolf, keep: 7, respawn: 10m}"))
    for _ in range(2):
        game.wait("1m")
        game.kill("wolf", 1)
    assert game.seats("s") == (2, 2, 2, 1)
    survivors = game.live()[: seats[0]]
    game.edit(rules(f"{{type: wolf, keep: {keep}, respawn: 10m}}"))
    assert (game.seats("s"), game.timers("s"), game.live()) == (seats, moments(timers), survivors)


def test_new_seats_are_owed_at_once_only_if_the_spawner_has_run():
    game = play("s: {when: {once_after: 1h}, rules: [{type: wolf, keep: 1}]}")
    game.edit(rules("{type: wolf, keep: 2}"))
    game.wait("2h")
    game.edit(rules("{type: wolf, keep: 3}"))
    assert game.births() == moments("1h 1h 2h")


def test_seats_added_during_a_despawn_wait_for_the_conditions():
    game = play(PACK)
    game.edit("s: {only_while: [{fact: a}], otherwise: despawn}")
    game.edit(rules("{type: wolf, keep: 5}"))
    assert game.count() == 0
    game.report(facts={"a": True})
    assert game.count() == 5


def initial(*written):
    return f"world: {{scenes: {{park: {{initial: [{', '.join(written)}]}}}}}}"


def test_an_upgrade_changes_initial_objects_by_the_difference_and_only_when_asked():
    game = play(PACK, initial("{type: coin, count: 3}", "{type: gem}", "{type: chest, count: 2}"))
    game.kill("chest", 1)
    game.add("gem")
    kept = game.live("coin") + game.live("chest") + game.live("wolf")
    game.edit(rest=initial("{type: bat}", "{type: chest, count: 2}", "{type: coin, count: 4}"))
    assert (game.describe().version, game.count("bat")) == (1, 0)
    game.upgrade()
    assert game.census() == {"coin": 4, "chest": 1, "gem": 1, "wolf": 3, "bat": 1}
    assert game.live("gem")[0].created_by == "game"
    assert all(each.id in game.objects for each in kept)
    game.upgrade(1)
    assert game.census() == {"coin": 3, "chest": 1, "gem": 2, "wolf": 3}


def test_an_upgrade_tells_initial_look_alikes_apart_and_minds_no_id():
    plain, gold = "{type: chest, count: 1-9}", "{type: chest, props: {gold: 1}}"
    game = play(rest=initial(plain, gold))
    game.edit(rest=initial(plain.replace("type", "id: a, type"), gold), upgrade=True)
    assert game.removals() == []
    (kept,) = game.live(props={"gold": 1})
    game.edit(rest=initial(gold), upgrade=True)
    assert game.live() == [kept]


def test_an_upgrade_leaves_a_rolled_number_of_initial_objects_alone():
    game = play(rest=initial("{type: coin, count: 1-400}"))
    game.events.clear()
    game.edit(rest="world: {types: {ruby: {}}}", upgrade=True)
    assert (game.describe().version, game.events) == (2, [])


def test_an_instance_keeps_the_types_and_areas_of_its_version():
    game = play("s: {when: {every: 1m}, rules: [{type: coin}]}")
    game.edit(rest="world: {scenes: {park: {area: {at: [-5, -5]}}}}")
    game.wait("1m")
    game.upgrade()
    game.wait("1m")
    assert [each.at == [-5, -5] for each in game.live()] == [False, False, True]


def test_an_unknown_version_is_refused():
    with pytest.raises(Invalid, match="no world version 2"):
        play().upgrade(2)


@pytest.mark.parametrize(("name", "count"), [("test-1", 1), ("eu", 1), ("eu-2", 0), ("TEST-1", 0)])
def test_a_spawner_can_be_tried_on_some_instances_first(name, count):
    game = play("s: {only_instances: ['test-*', eu], rules: [{type: coin}]}", name=name)
    assert game.count() == count
    game.wait("1m")
    game.edit("s: {only_instances: null}")
    assert game.births() == [0 if count else ms("1m")]


# Stored with every object and timer: other keys would replace every running population.
STORED_KEYS = {
    "{type: wolf}": "f3d359e7c3",
    "{type: wolf, id: alpha}": "8c5bb616a0",
    "{kit: camp}": "e3fe3fc0d4",
    "{pick: [{type: gem}, {kit: camp}, {nothing: true}]}": "a4fef7dabe",
    "{type: wolf, where: {at: [1, 2, 3]}}": "392c94e322",
    "{type: wolf, where: {at: {lat: 1.5, lon: 2}, radius: 3-4}}": "f815cd32d6",
    "{type: wolf, where: {box: [[0, 0], [1, 1]], z: [0, 9], except: [{at: [0, 0]}]}}": "1b3f5f9874",
    "{type: wolf, where: {one_of: [{polygon: [[0, 0], [1, 0], [0, 1]]}]}}": "f0120fc51b",
    "{type: wolf, where: {place: gate}}": "542c5d2dd3",
    "{type: wolf, where: {path: round}}": "fb1d9ee58b",
    "{type: wolf, where: {origin: edge}}": "aa0e6a4d8d",
    "{type: wolf, where: {spots: [gate, {at: [1, 2]}]}}": "83d96f586c",
    "{type: wolf, where: player}": "4e7f71e90f",
}


def test_the_keys_that_rules_and_spots_are_stored_under_never_change():
    parsed = [parse_rule(yaml(rule)) for rule in STORED_KEYS]
    first = STORED_KEYS["{type: wolf}"]
    assert rule_keys(parsed + parsed[:1], "park", None) == [*STORED_KEYS.values(), f"{first}1"]
    assert [digest_of(spot) for spot in parsed[-2].where.spots] == [
        "1d8f030b9739611f",
        "821315d52385b989",
    ]

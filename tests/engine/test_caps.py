"""Caps: several types counted together, whoever placed them."""

import pytest

from tests.engine.harness import moments, ms, play

TAGS = "world: {types: {wolf: {tags: hostile}, bat: {tags: hostile}}}\n"
PACKS = """
wolves: {rules: [{type: wolf, keep: 5, respawn: 1m}]}
bats: {scene: town, rules: [{type: bat, keep: 5, respawn: 1m}]}
"""


def test_one_cap_holds_over_all_hostile_types_in_each_scene():
    spawners = PACKS + "more: {rules: [{type: bat, keep: 5}]}"
    game = play(spawners, TAGS + "caps: {hostile: {of: {tagged: hostile}, in_scene: 7}}")
    assert (game.count(scene="park"), game.count(scene="town")) == (7, 5)
    assert game.why("wolves")[:2] == (
        "limit",
        "Park holds 7 under the cap hostile, which allows 7 (in_scene).",
    )
    game.kill("bat", 2, scene="park")
    assert game.count("wolf") == 4


@pytest.mark.parametrize("shards", [1, 3])
def test_a_cap_over_the_instance_wakes_those_that_it_holds_back(shards):
    game = play(PACKS, f"shards: {shards}\ncaps: {{few: {{of: [wolf, bat], in_instance: 6}}}}")
    assert game.census() == {"bat": 5, "wolf": 1}
    game.kill("bat", 3)
    assert game.census() == {"bat": 2, "wolf": 4}
    assert [(g.cap, g.limit, g.found, g.most) for g in game.describe().caps] == [
        ("few", "in_instance", 6, 6)
    ]


def test_an_item_is_counted_in_chests_and_out_whoever_placed_it():
    chest = "{type: chest, contains: [{type: gem, count: 2}, {type: coin}]}"
    game = play(
        f"s: {{when: {{every: 1m}}, rules: [{chest}]}}", "caps: {gems: {of: gem, in_instance: 4}}"
    )
    game.add("gem", scene="town")
    game.wait("3m")
    assert game.census() == {"chest": 4, "coin": 4, "gem": 4}
    first, second = game.live("gem", scene="park")[:2]
    game.report(moved=[{"id": first.id, "scene": "town"}], removed=[second.id])
    game.wait("3m")
    assert game.count("gem") == 4
    assert len(game.spawned("gem")) == 5


def test_a_cap_makes_no_rare_drop_common():
    table = "{pick: [{type: coin, weight: 999}, {type: gem}]}"
    game = play(
        f"s: {{when: {{every: 1m}}, rules: [{table}, {{type: chest, contains: [{table}]}}]}}",
        "caps: {coins: {of: coin, in_scene: 5}}",
    )
    game.wait("4h")
    assert game.count("coin") == 5
    assert game.count("gem") <= 3


def test_prizes_that_are_placed_or_given_stop_until_the_game_s_next_day():
    game = play(
        """
        placed: {rules: [{type: gem, keep: 1, respawn: 0s}]}
        given: {when: {event: win}, where: player, rules: [{type: gem}]}
        """,
        "time_zone: Asia/Tokyo\ncaps: {prizes: {of: gem, in_game: {per_day: 3, total: 5}}}",
        time_zone="UTC",
    )
    assert len(game.send("win", player={"id": "ann"})) == 1
    game.kill()
    game.kill()
    assert game.send("win", player={"id": "ann"}) == []
    assert game.why("placed") == (
        "limit",
        "All instances have spawned 3 today under the cap prizes, "
        "which allows 3 (in_game, per_day).",
        ms("7h"),
    )
    for _ in range(4):
        game.wait("1d")
        game.kill()
    assert game.births() == moments("0s 0s 7h 1d")


def test_renaming_or_restoring_a_cap_starts_no_total_afresh():
    cap = "{of: gem, in_game: {total: 2}}"
    game = play("s: {when: {every: 1m}, rules: [{type: gem}]}", f"caps: {{one: {cap}}}")
    game.wait("5m")
    game.edit(rest=f"caps: {{one: null, two: {cap}}}", prune=True)
    game.wait("5m")
    assert game.count() == 2


def test_editing_a_cap_takes_effect_at_once_and_a_file_without_it_leaves_it():
    game = play(PACKS, "caps: {few: {of: wolf, in_scene: 1}}")
    game.edit(rest="caps: {few: {in_scene: 3}}")
    assert game.count("wolf") == 3
    game.edit(rest="caps: null")
    assert game.count("wolf") == 3
    game.edit(prune=True)
    assert game.count("wolf") == 5


def test_objects_that_come_back_obey_standing_caps_and_cost_no_prize():
    game = play(
        """
        s: {only_while: [{not: {fact: shut}}], otherwise: despawn, rules: [{type: gem, count: 3}]}
        """,
        "caps: {gems: {of: gem, in_scene: 3, in_game: {total: 3}}}",
    )
    game.report(facts={"shut": True})
    (own,) = game.add("gem")
    game.report(facts={"shut": False})
    assert game.count(spawner="s") == 2
    game.report(removed=[own])
    assert game.count(spawner="s") == 3

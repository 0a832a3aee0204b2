"""Waves, kill counts, growth, cooldowns, and respawns by the clock."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.engine.harness import InMemory, moments, ms, play, yaml

ROOT = Path(__file__).parents[2]
CRYPT = yaml((ROOT / "examples" / "sunken-crypt.yaml").read_text())
TAGS = "world: {types: {wolf: {tags: hostile}, bat: {tags: hostile}}}"
WAVES = """
one: {rules: [{type: wolf, count: 2}]}
two: {when: {cleared: one, after: 10s}, rules: [{type: bat, count: 3}]}
"""


def test_a_wave_comes_that_long_after_the_last_of_the_one_before():
    game = play(WAVES)
    game.kill("wolf", 1)
    game.wait("1m")
    assert game.why("two")[:2] == (
        "waiting_for_event",
        "It waits for one to be cleared, which has 1 live object.",
    )
    game.kill("wolf")
    game.wait("1h")
    assert game.births("bat") == moments("70s 70s 70s")


@pytest.mark.parametrize(
    ("end", "bats"),
    [
        (lambda game: game.wait("5m"), 3),
        (lambda game: game.despawn("one"), 0),
        (lambda game: game.report(rejected=list(game.objects)), 0),
        (lambda game: game.report(facts={"shut": True}), 0),
    ],
)
def test_only_play_and_expiry_clear_a_spawner(end, bats):
    game = play(WAVES)
    game.edit("one: {lifetime: 5m, only_while: [{not: {fact: shut}}], otherwise: despawn}")
    game = InMemory(game.document)
    end(game)
    game.wait("1m")
    assert game.count("bat") == bats


def test_a_wave_is_not_cleared_while_a_cap_holds_back_the_rest_of_it():
    game = play(WAVES.replace("count: 2", "keep: 5"), "caps: {few: {of: wolf, in_scene: 3}}")
    game.kill("wolf")
    game.wait("1m")
    assert game.census() == {"wolf": 2}
    game.kill("wolf")
    game.wait("1m")
    assert game.census() == {"bat": 3}


def test_a_wave_that_a_cap_stops_comes_when_there_is_room():
    game = play(WAVES, "caps: {few: {of: [bat, gem], in_scene: 3}}")
    game.add("gem", 3)
    game.kill("wolf")
    game.wait("1h")
    assert game.why("two")[0] == "limit"
    game.kill("gem")
    assert game.census() == {"bat": 3}
    assert game.detail("two").counters.runs == 1


def test_renaming_a_wave_does_not_break_the_chain():
    game = play(WAVES)
    game.kill("wolf")
    game.wait("4s")
    game.edit(
        """
        one: null
        first: {renamed_from: one, rules: [{type: wolf, count: 2}]}
        two: {when: {cleared: first, after: 10s}}
        """
    )
    game.wait("1m")
    assert game.births("bat") == moments("10s 10s 10s")


def test_a_pack_returns_together_some_time_after_its_last_death():
    game = play("pack: {when: {cleared: pack, after: 5m}, rules: [{type: wolf, keep: 3}]}")
    for _ in range(3):
        game.wait("10m")
        game.kill("wolf", 1)
    game.wait("1h")
    assert game.births() == moments("0s 0s 0s 35m 35m 35m")


def test_one_of_several_groups_is_there_at_a_time():
    game = play(
        "camp: {when: {cleared: camp, after: 1m}, rules: [{pick: [{kit: wolves}, {kit: bats}]}]}",
        "kits: {wolves: [{type: wolf, count: 2}], bats: [{type: bat, count: 3}]}",
    )
    seen = []
    for _ in range(20):
        seen.append(dict(game.census()))
        game.kill()
        game.wait("2m")
    assert {tuple(group.items()) for group in seen} == {(("wolf", 2),), (("bat", 3),)}


def test_endless_waves_grow_and_scale_with_the_party():
    rule = "{type: wolf, count: 2, more: {per_run: 2, per_player: 0.5, up_to: 9}}"
    game = play(f"s: {{when: {{cleared: s, after: 10s}}, rules: [{rule}]}}", players={"park": 3})
    sizes = []
    for _ in range(5):
        sizes.append(game.count())
        game.kill()
        game.wait("10s")
    assert sizes == [3, 5, 7, 9, 9]


@pytest.mark.parametrize(
    "stop",
    [lambda game: game.despawn("s"), lambda game: game.edit("s: {rules: [{type: bat, keep: 1}]}")],
)
def test_a_spawner_that_follows_itself_goes_on_after_a_command_or_an_edit(stop):
    game = play("s: {when: {cleared: s, after: 1m}, rules: [{type: wolf, keep: 1}]}")
    stop(game)
    game.wait("2m")
    assert game.count() == 1


def test_a_spawner_that_follows_itself_goes_on_after_drawing_nothing():
    table = "{pick: [{nothing: true, weight: 9}, {type: wolf}]}"
    game = play(f"s: {{when: {{cleared: s, after: 1m}}, rules: [{table}]}}")
    game.wait("3h")
    assert game.count() == 1


def test_a_cycle_with_no_delay_runs_each_spawner_once_a_second():
    game = play("""
        a: {when: {cleared: a}, lifetime: 1ms, rules: [{type: wolf}]}
        b: {when: {cleared: a}, lifetime: 1ms, rules: [{type: bat}]}
    """)
    game.wait("10s")
    assert (len(game.spawned("wolf")), len(game.spawned("bat"))) == (11, 10)


@pytest.mark.parametrize("subject", ["{tagged: hostile}", "[wolf, bat]"])
def test_a_boss_comes_at_every_so_many_kills_in_its_scene(subject):
    game = play(f"boss: {{when: {{kills: 4, of: {subject}}}, rules: [{{type: gem}}]}}", TAGS)
    for type, number, scene in [("wolf", 2, "park"), ("coin", 9, "park"), ("bat", 9, "town")]:
        game.report(removed=game.add(type, number, scene))
    assert game.why("boss")[1] == "It waits for kills in Park: 2 of 4."
    game.report(removed=game.add("bat", 11))
    assert game.count("gem") == 3
    assert game.why("boss")[1] == "It waits for kills in Park: 1 of 4."


def test_only_reported_removals_are_kills():
    game = play("""
        wolves: {when: {every: 1m}, lifetime: 30s, rules: [{type: wolf}]}
        boss: {when: {kills: 1, of: wolf}, rules: [{type: gem}]}
    """)
    game.wait("5m")
    game.report(rejected=[each.id for each in game.live("wolf")])
    game.despawn("wolves")
    assert game.count("gem") == 0


def test_kills_cannot_be_saved_up_while_a_run_waits():
    game = play("""
        boss:
          when: {kills: 2, of: wolf}
          only_while: [{fact: a}]
          otherwise: wait
          rules: [{type: gem}]
    """)
    for _ in range(10):
        game.report(removed=game.add("wolf", 2))
    game.report(facts={"a": True})
    assert game.count("gem") == 1


def test_kills_that_feed_themselves_need_a_report_each():
    game = play("s: {when: {kills: 1, of: wolf}, lifetime: 1s, rules: [{type: wolf, count: 2}]}")
    game.report(removed=game.add("wolf"))
    game.wait("1h")
    assert len(game.spawned()) == 3


@pytest.mark.parametrize(
    "rule",
    [
        "{keep: 3, respawn: 1m, pick: TABLE}",
        "{keep: 3, respawn: 1m, type: chest, contains: [{count: 4, pick: TABLE}]}",
    ],
)
def test_a_rare_does_not_come_while_it_lives_or_soon_after(rule):
    table = "[{type: wolf, weight: 2}, {type: bat, cooldown: 30m}]"
    game = play(f"s: {{rules: [{rule.replace('TABLE', table)}]}}")
    for _ in range(200):
        assert game.count(parent=None) == 3
        assert game.count("bat") <= 1
        game.kill(parent=None)
        game.wait("1m")
    births = game.births("bat")
    gaps = [later - earlier for earlier, later in pairwise(births)]
    assert len(gaps) >= 4
    assert min(gaps) >= ms("30m")


def test_a_cooldown_makes_no_rarer_entry_likelier():
    table = "[{type: bat, weight: 999, cooldown: 1d}, {type: gem}]"
    game = play(f"s: {{when: {{every: 1m}}, lifetime: 1s, rules: [{{pick: {table}}}]}}")
    game.wait("5h")
    assert len(game.spawned("bat")) == 1
    assert len(game.spawned("gem")) <= 3
    assert "cooldown" in game.why("s")[1]


def test_the_innermost_lifetime_holds():
    table = "[{type: gem, lifetime: 1m}]"
    rules = f"[{{type: coin}}, {{type: wolf, lifetime: 2m}}, {{lifetime: 9m, pick: {table}}}]"
    game = play(f"s: {{lifetime: 3m, rules: {rules}}}")
    assert {o.type: game.since_start(o.expires_at) for o in game.live()} == {
        "coin": ms("3m"),
        "wolf": ms("2m"),
        "gem": ms("1m"),
    }


def test_a_first_spawn_comes_somewhere_in_its_window():
    births = []
    for seed in range(12):
        game = play("s: {when: {once_after: 21h-24h}, rules: [{type: wolf}]}", seed=seed)
        game.wait("2d")
        births += game.births()
    assert len(set(births)) == 12
    assert ms("21h") <= min(births) < max(births) <= ms("24h")


def test_a_respawn_by_cron_is_the_first_match_after_the_loss_whatever_the_rate():
    game = play("s: {rules: [{type: wolf, keep: 1, respawn: {cron: '0 20 * * *'}}]}")
    game.wait("13h")
    game.kill()
    game.set_rate(10, "1d")
    game.wait("2d")
    assert game.births() == moments("0s 36h")


def test_leaving_the_crypt_s_arena_neither_wins_a_wave_nor_shrinks_it():
    game = InMemory(CRYPT, players={"pit": 4})
    game.kill("skeleton", 2, scene="pit")
    for _ in range(5):
        game.report(players={"pit": 0})
        game.wait("1m")
        game.report(players={"pit": 1})
    assert game.count(scene="pit") == 4
    assert game.detail("arena").counters.runs == 1


def test_farming_the_crypt_yields_no_more_crowns_than_the_day_allows():
    game = InMemory(CRYPT, players={"pit": 4})
    for _ in range(80):
        game.kill(scene="pit", parent=None)
        game.report(players={"pit": 4})
        game.wait("15s")
    assert len(game.spawned("lich")) > 30
    assert len(game.spawned("crown")) == 20


def test_the_manual_s_recipes_play():
    page = (ROOT / "docs" / "encounters.md").read_text()
    caps, recipes = map(yaml, re.findall(r"```yaml\n(.*?)```", page, re.DOTALL))
    types = {"rifle": {}, "carbine": {}, "golden-ticket": {}}
    world = {
        "types": CRYPT["world"]["types"] | types,
        "scenes": {"crypt": {"area": {"at": [0, 0], "radius": 9}}},
    }
    game = InMemory(CRYPT | {"world": world} | caps | recipes)
    for _ in range(25):
        game.kill()
        game.wait("1h")
    assert {each.spawner for each in game.spawned()} == set(recipes["spawners"])

import pytest

from spawnworker.definition import check_spawner
from tests.definition.games import check

KITS = "kits: {coin: [{type: coin}], poster: [{type: coin, contains: [{type: poster}]}]}"
COVERED = "{at: [0, 0], radius: 5, except: [{box: [[-9, -9], [9, 9]]}]}"

WARNINGS = {
    "": [],
    "when: {every: 1m}": ["piles_up"],
    "when: {daily: 08:00}, limits: {per_day: 5}": ["piles_up"],
    "when: {cron: 0 * * * *}, limits: {total: 5}": [],
    "when: {every: 1m}, lifetime: 1h": [],
    "when: {every: 1m}, rules: [{type: coin, keep: 3}]": [],
    "when: {every: 1m}, rules: [{kit: coin, lifetime: 1h}]": [],
    "when: {every: 1m}, rules: [{pick: [{type: coin, lifetime: 1h}, {type: wolf}]}]": ["piles_up"],
    "when: {every: 1m}, rules: [{pick: [{nothing: true}, {type: wolf, cooldown: 1h}]}]": [],
    "when: {fewer_than: 3}": [],
    "when: {cleared: s}": [],
    "when: {every: 1m}, limits: {per_player: 1}, rules: [{type: coin, count: 3}]": [],
    "scene: [park, 'frost-*']": ["no_match"],
    "scene: [bare, park]": ["no_location"],
    "scene: [park, dot], rules: [{type: coin, count: 2}]": ["same_spot"],
    "scene: [dot, keep], where: {spots: {tagged: ore}}": ["no_match", "no_match"],
    "for_each: {tagged: camp}": ["no_match"],
    "for_each: player, where: {near_players: 5-9}, rules: [{type: coin, count: 2}]": [],
    "when: {kills: 3, of: {tagged: hostile}}": ["no_match"],
    "rules: [{type: statue, lifetime: 1d}], limits: {in_scene: 5}": [],
    "scene: dot": [],
    "scene: dot, rules: [{type: coin, count: 1-2}]": ["same_spot"],
    "scene: dot, rules: [{type: coin, count: 2, scatter: 5}]": [],
    "rules: [{kit: coin, count: 2, where: {place: well}}]": ["same_spot"],
    "rules: [{type: coin, keep: 2, where: {place: lawn}}]": [],
    "rules: [{type: coin, count: 3-9}], limits: {per_hour: 2}": ["limit_below_count"],
    "rules: [{type: coin, count: 3-9}], limits: {in_scene: 3}": [],
    "rules: [{type: coin, keep: 3}], limits: {in_scene: 2, per_hour: 1}": ["limit_below_count"],
    "rules: [{type: statue}], limits: {in_scene: 5}": ["never_frees"],
    "rules: [{type: statue}], limits: {in_scene: 5}, lifetime: 1d": [],
    "rules: [{kit: poster}]": ["skips_approval"],
    "scene: bare": ["no_location"],
    "scene: keep": [],
    "scene: keep, rules: [{pick: [{type: wolf}]}]": ["no_location"],
    "scene: keep, where: {path: wet}": ["no_location"],
    "scene: keep, where: {path: wet}, rules: [{type: wolf}]": [],
    f"where: {COVERED}": ["no_location"],
    f"where: {{one_of: [{COVERED}, {{at: [50, 50]}}]}}": [],
    "when: {once_after: 1h}, only_while: [{fact: storm}]": ["once_may_skip"],
    "when: {once_after: 1h}, only_while: [{fact: storm}], otherwise: skip": [],
    "rules: [{type: coin, only_if: [not fact_check strom x]}]": ["unknown_fact"],
    "only_while: [{period: night}]": ["unknown_fact"],
    "only_while: [{scene_fact: door}]": [],
}


@pytest.mark.parametrize(("keys", "codes"), WARNINGS.items(), ids=list(WARNINGS))
def test_warnings(keys, codes):
    checked = check(keys, KITS)
    assert [(each.code, each.spawner) for each in checked.warnings] == [(c, "s") for c in codes]
    alone = check_spawner("s", checked.document["spawners"]["s"], checked.valid())
    assert alone.warnings == checked.warnings


def test_a_world_that_lists_no_facts_accepts_any():
    assert check("only_while: [{fact: strom}]", "world: {facts: null}").warnings == []
    assert "Did you mean 'storm'?" in check("only_while: [{fact: strom}]").warnings[0].text


@pytest.mark.parametrize(
    ("type", "cap", "found"),
    [
        ("coin", "of: coin, in_scene: 5", []),
        ("coin", "of: [coin, wolf], in_game: {total: 5}", []),
        ("coin", "of: coin, in_game: {per_day: 5}", [("piles_up", "s")]),
        ("coin", "of: {tagged: money}, in_scene: 5", [("piles_up", "s"), ("no_match", "caps.c")]),
        ("statue", "of: statue, in_instance: 5", [("never_frees", "s")]),
    ],
)
def test_a_cap_is_a_limit_too(type, cap, found):
    checked = check(f"when: {{every: 1m}}, rules: [{{type: {type}}}]", f"caps: {{c: {{{cap}}}}}")
    assert [(each.code, each.spawner) for each in checked.warnings] == found


def test_a_ring_of_cleared_never_starts():
    others = {
        name: {"scene": "park", "when": {"cleared": "s"}, "rules": [{"type": "coin"}]}
        for name in ("next", "aside")
    }
    checked = check("when: {cleared: next}", f"spawners: {others}")
    assert [(each.code, each.spawner) for each in checked.warnings] == [
        ("never_starts", "s"),
        ("never_starts", "next"),
    ]


@pytest.mark.parametrize(("radius", "codes"), [("", ["same_spot"]), (", radius: 5", [])])
def test_several_round_one_object_need_a_radius(radius, codes):
    keys = f"rules: [{{type: wolf, count: 2, where: {{around: heli{radius}}}}}]"
    checked = check(keys, "spawners: {heli: {scene: park, rules: [{type: coin}]}}")
    assert [each.code for each in checked.warnings] == codes

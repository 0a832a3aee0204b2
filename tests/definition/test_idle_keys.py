import re

import pytest

from spawnworker.definition import check_spawner
from tests.definition.games import check

AT = "where: {at: [1, 1], radius: 5}"
KITS = f"""
world: {{types: {{rack: {{slots: []}}}}}}
kits: {{plain: [{{type: coin}}], placed: [{{type: coin, {AT}}}]}}
"""
GIFT = "when: {event: e}, where: player"

IDLE = {
    f"rules: [{{type: coin, {AT}, scatter: 1, spacing: 1, heading: 1}}]": [],
    f"rules: [{{type: coin, contains: [{{type: coin, {AT}, scatter: 1, spacing: 0}}]}}]": [
        "rules[0].contains[0].where",
        "rules[0].contains[0].scatter",
        "rules[0].contains[0].spacing",
    ],
    "rules: [{type: coin, contains: [{type: coin, heading: 1, slot: {index: 0}}]}]": [],
    "rules: [{type: coin, contains: [{pick: [{type: coin, scatter: 1}]}]}]": [
        "rules[0].contains[0].pick[0].scatter"
    ],
    "rules: [{type: coin, contains: [{kit: placed}]}]": ["kits.placed[0].where"],
    "rules: [{type: coin, contains: [{kit: placed}]}, {kit: placed}]": [],
    "rules: [{type: coin, slot: {index: 0}}]": ["rules[0].slot"],
    f"rules: [{{kit: plain, {AT}}}]": [],
    f"rules: [{{kit: placed, {AT}}}]": ["rules[0].where"],
    f"{AT}, rules: [{{kit: placed}}]": ["where"],
    f"{AT}, rules: [{{kit: placed}}, {{type: coin}}]": [],
    "rules: [{heading: 1, pick: [{type: coin, heading: 2}, {nothing: true}]}]": [
        "rules[0].heading"
    ],
    "rules: [{pick: [{type: coin}, {nothing: true, count: 2, props: {a: 1}}]}]": [
        "rules[0].pick[1].props",
        "rules[0].pick[1].count",
    ],
    "rules: [{id: a, pick: [{type: coin, weight: 5, id: b}]}]": [
        "rules[0].pick[0].id",
        "rules[0].pick[0].weight",
    ],
    "rules: [{type: coin, keep: 1, spacing: 5}]": ["rules[0].spacing"],
    "scene: keep, rules: [{type: coin, scatter: 5}]": ["rules[0].scatter"],
    f"scene: keep, rules: [{{type: coin, scatter: 5, {AT}}}]": [],
    f"{GIFT}, lifetime: 1h, limits: {{in_scene: 1}}, rules: [{{type: coin, scatter: 1}}]": [
        "rules[0].scatter",
        "lifetime",
        "limits.in_scene",
    ],
    f"{GIFT}, lifetime: 1h, rules: [{{type: coin}}, {{kit: placed}}]": [],
    "rules: [{type: coin, contains: [{type: coin, lifetime: 1h}]}]": [
        "rules[0].contains[0].lifetime"
    ],
    "rules: [{type: rack, contains: [{type: coin, lifetime: 1h}]}]": [],
    f"{GIFT}, rules: [{{type: coin, lifetime: 1h}}]": ["rules[0].lifetime"],
    "lifetime: 1h, rules: [{type: coin, lifetime: 2h}]": ["lifetime"],
    "rules: [{pick: [{type: coin}, {nothing: true, cooldown: 1h}]}]": ["rules[0].pick[1].cooldown"],
    "crowd: {players: 2}, announce: 1m, when: {cleared: s}": ["crowd", "announce"],
    "crowd: {players: 2}, announce: 1m, when: {cleared: s, after: 5m}": [],
    "crowd: {players: 2}, announce: 1m, when: {kills: 2, of: wolf}": ["crowd", "announce"],
    "crowd: {players: 2}, rules: [{type: coin, keep: 1, respawn: {cron: 0 0 * * *}}]": ["crowd"],
    f"{GIFT}, away_from_players: 5, limits: {{per_player: 1}}": [
        "limits.per_player",
        "away_from_players",
    ],
    "scene: keep, away_from_players: 5": ["away_from_players"],
    "scene: [keep, park], away_from_players: 5": [],
    "otherwise: despawn": ["otherwise"],
    "when: {event: e}, only_while: [{fact: storm}], otherwise: wait": ["otherwise"],
    "crowd: {players: 2}, announce: 1m, renamed_from: s": ["renamed_from", "crowd", "announce"],
    "crowd: {players: 2}, announce: 1m, rules: [{type: coin, keep: 1, respawn: 1h}]": [],
    "crowd: {players: 2}, announce: 1m, when: {every: 1h}, lifetime: 1h": [],
    "crowd: {players: 2}, announce: 1m, when: {once_after: 1h}": ["crowd"],
}


def idle(checked):
    found = [each for each in checked.warnings if each.code == "no_effect"]
    return [(each.spawner, re.match("`(.*)` has no effect", each.text)[1]) for each in found]


@pytest.mark.parametrize(("keys", "paths"), IDLE.items(), ids=list(IDLE))
def test_a_key_that_nothing_reads_is_named(keys, paths):
    checked = check(keys, KITS)
    assert idle(checked) == [("s", path) for path in paths]
    alone = check_spawner("s", checked.document["spawners"]["s"], checked.valid())
    assert alone.warnings == checked.warnings


def test_initial_rules_and_unused_kits_are_looked_at_too():
    rule = "[{type: coin, contains: [{type: coin, scatter: 1}]}]"
    checked = check(
        "", f"{{world: {{scenes: {{park: {{initial: {rule}}}}}}}, kits: {{k: {rule}}}}}"
    )
    assert idle(checked) == [
        ("world.scenes.park", "initial[0].contains[0].scatter"),
        ("kits.k", "kits.k[0].contains[0].scatter"),
    ]


def test_initial_rules_have_no_spawner_to_remember_for_them():
    rule = "{more: {per_run: 1}, pick: [{type: coin, cooldown: 1h}, {type: wolf}]}"
    checked = check("", f"world: {{scenes: {{park: {{initial: [{rule}]}}}}}}")
    paths = [path for _, path in idle(checked)]
    assert paths == ["initial[0].pick[0].cooldown", "initial[0].more.per_run"]

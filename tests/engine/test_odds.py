"""The odds and the start-screen tree of a spawner, which come from the rules that are rolled."""

from collections import Counter

import pytest

from spawnworker.engine.queries.contents import contents
from spawnworker.engine.queries.odds import odds
from tests.engine.harness import checked, game_file, play

KITS = "kits: {camp: [{type: wolf, count: 2}, {pick: [{type: bat}, {nothing: true, weight: 3}]}]}"
LOOT = """
s:
  rules:
    - count: 1-3
      contains: [{type: gem, count: 0-1}]
      pick:
        - {type: coin, count: 2-4, weight: 5}
        - {type: chest, weight: 0}
        - {nothing: true}
        - {weight: 4, pick: [{kit: camp}, {type: chest, weight: 3, contains: [{type: coin}]}]}
"""
# Each kit names the next eight times.
DEEP = "kits:\n  k7: [{type: coin}]\n" + "".join(
    f"  k{n}: [{{pick: {[{'kit': f'k{n + 1}'}] * 8}}}]\n" for n in range(7)
)


def game(spawners, rest=""):
    return checked(game_file(spawners, rest)).game


def test_nested_tables_are_multiplied_out_and_a_kit_s_table_stands_apart():
    own, of_kit = odds(game(LOOT, KITS), "s").tables
    assert [(each.label, round(each.chance, 9), each.count) for each in own.outcomes] == [
        ("coin", 0.5, (2, 4)),
        ("nothing", 0.1, (1, 1)),
        ("kit camp", 0.1, (1, 1)),
        ("chest", 0.3, (1, 1)),
    ]
    assert (of_kit.rule, [each.chance for each in of_kit.outcomes]) == (
        "kits.camp[1]",
        [0.25, 0.75],
    )


def test_the_expected_yield_is_what_runs_give_on_average():
    expected = odds(game(LOOT, KITS), "s").expected
    assert expected == pytest.approx(
        {"coin": 3.6, "chest": 0.6, "wolf": 0.4, "bat": 0.05, "gem": 2.025}
    )
    played = play(LOOT + "  when: {every: 1s}\n  lifetime: 1s", KITS)
    played.wait("1499s")
    means = {type: n / 1500 for type, n in Counter(o.type for o in played.spawned()).items()}
    assert means == pytest.approx(expected, rel=0.1, abs=0.1)


def test_a_keep_rule_yields_its_seats_and_conditional_entries_are_marked():
    table = "[{type: coin, weight: 3}, {type: gem, only_if: [{fact: rich}]}]"
    found = odds(game(f"s: {{rules: [{{keep: 8, pick: {table}}}]}}"), "s")
    assert found.expected == {"coin": 6, "gem": 2}
    assert [each.conditional for each in found.tables[0].outcomes] == [False, True]


def outline(items):
    return [(item.name, item.count, item.chance, outline(item.contents)) for item in items]


def test_the_tree_replaces_kits_by_their_items_and_gives_tables_their_chances():
    rules = "[{type: chest, props: {name: Locker}, contains: [{kit: camp, count: 1-2}]}]"
    table = [("bat", (1, 1), 0.25, []), ("Nothing", (1, 1), 0.75, [])]
    assert outline(contents(game(f"s: {{rules: {rules}}}", KITS), "s").items) == [
        ("Locker", (1, 1), None, [("wolf", (2, 4), None, []), ("One of", (1, 2), None, table)])
    ]


def test_the_tree_honours_the_start_screen_flags():
    tree = contents(
        game("""
        s:
          rules:
            - {type: chest, props: {hide_in_start_screen: true}, contains: [{type: gem}]}
            - {type: wolf, props: {expand_in_start_screen: true}}
            - {type: bat, props: {show_deep_start_screen_tooltip: true}, only_if: [{fact: a}]}
            - {type: coin, count: 0}
        """),
        "s",
    )
    assert [(each.type, each.expanded, each.tooltip, each.conditional) for each in tree.items] == [
        ("wolf", True, False, False),
        ("bat", False, True, True),
    ]


def test_millions_of_ways_through_kits_are_averaged_whole_and_listed_in_part():
    deep = game("s: {rules: [{kit: k0}]}", DEEP)
    assert odds(deep, "s").expected == {"coin": 1}
    assert contents(deep, "s").truncated


def test_rules_that_may_exclude_each_other_are_not_added_up():
    kits = "kits: {pack: [{type: chest, contains: [{type: gem, only_if: [{fact: rich}]}]}]}"
    rules = """[
        {type: coin},
        {kit: pack, count: 2, only_if: [{period: day}]},
        {type: chest, only_if: [{period: night}]}]"""
    found = odds(game(f"s: {{rules: {' '.join(rules.split())}}}", kits), "s")
    assert found.expected == {"coin": 1}
    assert {each.condition: each.expected for each in found.only_if} == {
        "it is day": {"chest": 2},
        "it is day and the fact rich is true": {"gem": 2},
        "it is night": {"chest": 1},
    }

"""Contents, slots, props, kits, tables and gifts."""

from collections import Counter

import pytest

from spawnworker.definition import InvalidGame
from tests.engine.harness import ms, play
from tests.frequencies import assert_frequencies

SLOTS = """
world:
  types:
    chest: {slots: [{id: lid, class: jewel}, {id: left}, {id: purse, class: money}]}
    coin: {slot_class: money}
"""
NESTED = "[{type: chest, contains: [{type: gem, contains: [{type: coin}]}]}]"


def test_contents_are_made_for_each_new_parent_and_never_refilled():
    game = play("""
        s:
          when: {every: 1m}
          rules: [{type: wolf, keep: 2, contains: [{type: coin, count: 3}]}]
    """)
    first, second = game.live("wolf")
    assert Counter(each.parent for each in game.live("coin")) == {first.id: 3, second.id: 3}
    game.kill("coin")
    game.kill("wolf", 1)
    game.wait("1m")
    assert [each.parent for each in game.live("coin")] == [game.live("wolf")[1].id] * 3


def test_contents_are_rolled_for_each_parent():
    game = play("s: {rules: [{type: chest, count: 50, contains: [{type: coin, count: 1-2}]}]}")
    assert set(Counter(each.parent for each in game.live("coin")).values()) == {1, 2}


@pytest.mark.parametrize(
    ("end", "reason"),
    [
        (lambda game: game.kill("chest"), "reported"),
        (lambda game: game.wait("1h"), "expired"),
        (lambda game: game.despawn("s"), "despawned"),
    ],
)
def test_contents_go_with_their_parent(end, reason):
    game = play(f"s: {{lifetime: 1h, rules: {NESTED}}}")
    end(game)
    assert [reason for _, reason in game.removals()] == [reason, "parent", "parent"]


def test_contents_that_were_moved_out_stay_and_those_moved_in_go():
    game = play(f"s: {{lifetime: 1h, rules: {NESTED}}}")
    chest, gem, _ = game.live()
    (bat,) = game.add("bat")
    game.report(moved=[{"id": gem.id, "at": [1, 1]}, {"id": bat, "parent": chest.id}])
    game.kill("chest")
    assert game.census() == {"gem": 1, "coin": 1}


@pytest.mark.parametrize(
    ("children", "slots"),
    [
        ("{type: gem, slot: {index: 2, id: lid, class: jewel}}", [2]),
        ("{type: gem, slot: {id: left, class: jewel}}", [1]),
        ("{type: gem, slot: {class: money}}", [2]),
        ("{type: gem, slot: {index: 0}, count: 2}", [0, "loose"]),
        ("{type: gem, slot: {index: 9, id: left}}", ["loose"]),
        ("{type: gem, slot: {id: none, class: jewel}}", ["loose"]),
        ("{type: gem, count: 2}", [1, "loose"]),
        ("{type: coin, count: 3}", [1, 2, "loose"]),
    ],
)
def test_a_child_takes_its_slot_or_lies_loose_beside_the_parent(children, slots):
    chest, *others = play(f"s: {{rules: [{{type: chest, contains: [{children}]}}]}}", SLOTS).live()
    assert [each.slot if each.parent else "loose" for each in others] == slots
    assert all(each.parent == chest.id or each.at == chest.at for each in others)


def test_a_parent_that_lists_no_slots_passes_the_request_on():
    game = play("s: {rules: [{type: wolf, contains: [{type: gem, slot: {id: paw, index: 0}}]}]}")
    wolf, gem = game.live()
    assert (gem.parent, gem.slot) == (wolf.id, {"index": 0, "id": "paw"})


def test_a_loose_child_belongs_to_the_spawner_and_holds_no_seat():
    rule = "{type: chest, keep: 1, respawn: 1m, contains: [{type: gem, count: 2}]}"
    game = play(f"s: {{rules: [{rule}]}}", SLOTS)
    assert game.detail("s").live == game.detail("s").counters.total == 2
    game.kill("chest")
    assert [(each.type, each.spawner) for each in game.live()] == [("gem", "s")]
    game.kill("gem")
    assert game.seats("s") == (0, 1, 0, 0)


def test_a_parent_is_placed_only_if_its_loose_children_fit_under_the_ceiling():
    game = play("s: {rules: [{type: chest, count: 200, contains: [{type: gem, count: 3}]}]}", SLOTS)
    assert (game.count("chest"), game.count(parent=None)) == (166, 498)


def test_a_seat_held_back_by_a_limit_on_its_loose_child_is_filled_when_there_is_room():
    game = play(rest=SLOTS)
    game.add("gem")
    rule = "{type: chest, keep: 1, contains: [{type: gem, count: 2}]}"
    game.edit(f"s: {{limits: {{in_scene: 1}}, rules: [{rule}]}}")
    assert (game.count("chest"), game.why("s")[0]) == (0, "limit")
    game.kill("gem")
    assert game.count("chest") == 1


def test_an_object_keeps_the_props_that_it_was_spawned_with():
    game = play(
        "s: {when: {every: 1m}, rules: [{type: wolf, props: {level: 2, ai: {shy: true}}}]}",
        "world: {types: {wolf: {props: {level: 1, fur: grey}}}}",
    )
    game.edit("s: {rules: [{type: wolf}]}", "world: {types: {wolf: {props: {}}}}", upgrade=True)
    game.wait("1m")
    old, new = game.live()
    game.report(updated=[{"id": old.id, "props": {"hp": 1}}])
    assert old.props == {"level": 2, "fur": "grey", "ai": {"shy": True}, "hp": 1}
    assert not new.props


def test_spawned_events_carry_their_type_s_commands_and_parents_come_first():
    game = play(f"s: {{rules: {NESTED}}}", "world: {types: {gem: {on_spawn: [shine, hum]}}}")
    assert [(event.object.type, event.on_spawn or []) for event in game.events] == [
        ("chest", []),
        ("gem", ["shine", "hum"]),
        ("coin", []),
    ]


def test_a_kit_stands_for_its_rules_count_times_and_gives_them_its_where():
    game = play(
        "s: {rules: [{kit: camp, count: 2, where: {at: [1, 1]}}]}",
        """
        kits:
          camp: [{type: wolf, where: {at: [2, 2]}}, {kit: purse}]
          purse: [{type: coin, count: 3}, {type: gem, only_if: [{fact: rich}]}]
        """,
    )
    assert Counter((each.type, *each.at) for each in game.live()) == {
        ("wolf", 2, 2): 2,
        ("coin", 1, 1): 6,
    }


def drawn(table, keys="", rest="", runs=6):
    rule = f"{{count: 500, pick: {table}}}"
    game = play(f"s: {{when: {{every: 1s}}, lifetime: 1s, rules: [{rule}], {keys}}}", rest)
    game.wait(f"{runs - 1}s")
    return Counter(each.type for each in game.spawned())


def test_a_table_is_drawn_by_weight_and_never_draws_a_zero():
    counts = drawn("""[
        {type: bat, weight: 0}, {type: coin, weight: 5}, {nothing: true, weight: 2.5},
        {type: gem}, {type: wolf, weight: 1.5}, {type: chest, weight: 0}]""")
    counts["nothing"] = 3000 - counts.total()
    assert_frequencies(counts, {"coin": 5, "nothing": 2.5, "gem": 1, "wolf": 1.5})


def test_tables_nest_and_draw_kits():
    table = "[{type: coin}, {pick: [{type: gem, weight: 3}, {kit: lone}]}]"
    counts = drawn(table, rest="kits: {lone: [{type: wolf}]}")
    assert_frequencies(counts, {"coin": 4, "gem": 3, "wolf": 1})


def test_entries_whose_condition_fails_leave_the_draw_first():
    counts = drawn(
        "[{type: bat, weight: 50, only_if: [{fact: a}]}, {type: coin, weight: 3}, {type: gem}]"
    )
    assert counts.total() == 3000
    assert_frequencies(counts, {"coin": 3, "gem": 1})


def test_an_entry_at_its_limit_gives_way_only_to_those_at_least_as_likely():
    limit = "limits: {in_scene: 300}"
    rare = drawn("[{type: coin, weight: 1000}, {type: gem}]", limit, runs=1)
    assert rare["coin"] == 300
    assert rare["gem"] <= 4
    assert drawn("[{type: coin}, {type: gem}]", "limits: {in_scene: 250}", runs=1) == {
        "coin": 250,
        "gem": 250,
    }


def test_each_seat_of_a_table_is_drawn_afresh_when_it_respawns():
    game = play(
        "s: {rules: [{keep: 200, respawn: 0s, pick: [{type: coin, weight: 3}, {type: gem}]}]}"
    )
    game.kill("gem")
    game.kill()
    assert game.count() == 200
    assert_frequencies(game.census(), {"coin": 3, "gem": 1})


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("{pick: [{type: coin, weight: 0}, {nothing: true, weight: 0}]}", "every weight is 0"),
        ("{keep: 1, pick: [{type: coin}, {nothing: true}]}", "one object of a type"),
    ],
)
def test_a_table_that_could_leave_a_draw_or_a_seat_without_an_answer_is_refused(rule, cause):
    with pytest.raises(InvalidGame, match=cause):
        play(f"s: {{rules: [{rule}]}}")


WELCOME = """
s:
  when: {event: join}
  where: player
  rules:
    - {type: chest, slot: {id: back}, contains: [{type: gem, contains: [{type: coin}]}]}
    - {type: bat, only_if: [{species: vampire}]}
"""


def test_a_gift_is_one_event_with_its_slot_and_contents_and_is_not_kept():
    game = play(WELCOME)
    (chest,) = game.send("join", player={"id": "ann", "species": "human"})
    (event,) = game.events
    assert (event.kind, event.player, event.object) == ("given", "ann", chest)
    assert (chest.slot, chest.contents[0].contents[0].type) == ({"id": "back"}, "coin")
    assert game.describe().live == game.detail("s").live == 0
    assert game.report(removed=[chest.id]).gone == [chest.id]


def test_a_species_is_that_of_the_event_s_player():
    game = play(WELCOME)
    assert len(game.send("join", player={"id": "ann", "species": "Vampire"})) == 2
    assert len(game.send("join", player={"id": "bob"})) == 1
    assert game.send("join") == []
    ids = [event.object.id for event in game.events]
    assert len(set(ids)) == 3


@pytest.mark.parametrize(
    ("limit", "given"),
    [("per_hour", 2), ("per_day", 2), ("total", 2), ("in_scene", 5), ("in_instance", 5)],
)
def test_gifts_count_toward_quotas_alone(limit, given):
    game = play(WELCOME)
    game.add("chest", 2)
    game.edit(f"s: {{limits: {{{limit}: 2}}}}")
    assert sum(len(game.send("join", player={"id": "ann"})) for _ in range(5)) == given


@pytest.mark.parametrize("keys", ["where: player", "only_while: [{species: elf}]"])
def test_what_needs_a_player_needs_an_event(keys):
    with pytest.raises(InvalidGame, match="event"):
        play(f"s: {{rules: [{{type: coin}}], {keys}}}")


def test_a_loose_child_has_the_spawner_s_lifetime():
    game = play(
        "s: {lifetime: 1h, rules: [{type: chest, contains: [{type: gem, count: 2}]}]}", SLOTS
    )
    game.wait("1h")
    assert (game.count(), {time for time, _ in game.removals()}) == (0, {ms("1h")})

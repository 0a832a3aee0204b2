"""Why a spawner is not spawning."""

import pytest

from tests.engine.harness import ms, play

COINS = "when: {every: 10m}, rules: [{type: coin, count: 4}]"
PACK = "rules: [{type: wolf, keep: 3, respawn: 10m}]"
POND = "world: {scenes: {pond: {places: {deep: {flags: [water]}}}}}"


@pytest.mark.parametrize(
    ("keys", "code", "text", "changes"),
    [
        (f"{COINS}, enabled: false", "disabled", "It is disabled in the game.", None),
        (
            f"{COINS}, only_instances: [eu]",
            "disabled",
            "It runs only in these instances: eu.",
            None,
        ),
        ("rules: [{type: coin, count: 2}]", "finished", "It spawned 2 objects.", None),
        (
            f"{COINS}, limits: {{in_scene: 4}}",
            "limit",
            "Park holds 4 × Coin and the limit is 4 (in_scene).",
            None,
        ),
        (
            f"{COINS}, limits: {{in_instance: 3}}",
            "limit",
            "holds 3 × Coin and the limit is 3",
            None,
        ),
        (
            f"{COINS}, limits: {{per_hour: 2}}",
            "limit",
            "2 objects this hour and the limit is 2",
            "1h",
        ),
        (f"{COINS}, limits: {{per_day: 1}}", "limit", "1 object today and the limit is 1", "16h"),
        (f"{COINS}, limits: {{per_hour: 1, per_day: 1}}", "limit", "(per_day)", "16h"),
        (f"{COINS}, limits: {{total: 3, per_hour: 3}}", "limit", "3 objects in all", None),
        (f"{PACK}, limits: {{in_scene: 2}}", "limit", "2 × wolf and the limit is 2", None),
        (COINS.replace("4", "600"), "ceiling", "It has 500 objects live", None),
        (f"{COINS}, scene: pond", "no_location", "pond has no eligible place for Coin.", None),
        (f"{PACK}, scene: pond", "no_location", "no eligible place for wolf", None),
        (PACK, "full", "3 of 3 are live.", None),
        (f"{PACK}, when: {{every: 1m}}, limits: {{in_scene: 3}}", "full", "3 of 3", None),
        ("when: {fewer_than: 3}, rules: [{type: coin, count: 4}]", "full", "Park holds 4", None),
        ("when: {event: bell}, rules: [{type: coin}]", "waiting_for_event", "event bell", None),
        (COINS, "scheduled", "it runs in 10m.", "10m"),
        ("when: {fewer_than: 3}, rules: [{type: coin}]", "scheduled", "it runs in 1m.", "1m"),
        ("when: {daily: 09:30}, rules: [{type: coin, keep: 1}]", "scheduled", "in 1h30m", "90m"),
    ],
)
def test_the_reason_after_the_first_run(keys, code, text, changes):
    found = play(f"s: {{{keys}}}", POND).why("s")
    assert (found[0], found[2]) == (code, changes and ms(changes))
    assert text in found[1]


@pytest.mark.parametrize(
    ("condition", "text", "changes"),
    [
        ("{players_at_least: 3}", "at least 3 players, but Park has 1 player", None),
        ("{objects: coin, at_least: 2}", "at least 2 × Coin, but Park holds 0 × Coin", None),
        ("{fact: karma, above: 3}", "the fact karma is above 3, but karma is 2", None),
        ("{fact: karma}, {fact: storm}", "but storm is not set", None),
        ("{scene_fact: door, is: open}", "the scene fact door is open, but door is not set", None),
        ("not fact_check karma 2", "not (the fact karma is 2), but karma is 2", None),
        ("{time_between: 20:00-06:00}", "20:00-06:00, but it is 08:00 in UTC", "12h"),
        ("{period: day}", "it is day, but it is night", "1h"),
        ("{difficulty: {above: easy}}", "above easy, but the instance plays easy", None),
        ("{alive: boss}", "boss has a live object, but boss has 0 live objects", None),
        (
            "{during: {from: 2027-01-05}}",
            "from 2027-01-05 00:00, but it is 2027-01-04 08:00",
            "16h",
        ),
        ("{any: [{fact: storm}, {period: day}]}", "storm is not set and it is night", "1h"),
    ],
)
def test_a_false_condition_is_named_with_the_value_found(condition, text, changes):
    game = play(
        f"""
        boss: {{when: {{event: e}}, rules: [{{type: wolf}}]}}
        s: {{{COINS}, only_while: [{condition}]}}
        """,
        "world: {clock: {day_length: 4h, night: 00:00-06:00}}",
        players={"park": 1},
        facts={"karma": 2},
    )
    found = game.why("s")
    assert (found[0], found[2]) == ("condition", changes and ms(changes))
    assert text in found[1]


def test_a_rule_s_own_condition_is_the_reason_when_it_leaves_nothing_to_place():
    rule = "{type: gem, only_if: [{fact: rich}]}"
    game = play(f"s: {{when: {{every: 1m}}, rules: [{rule}]}}")
    assert game.why("s")[0] == "condition"
    game.edit(f"s: {{rules: [{rule}, {{type: coin}}]}}")
    assert game.why("s")[0] == "scheduled"


def test_a_condition_on_the_player_is_not_held_against_an_event():
    game = play("s: {when: {event: e}, only_while: [{species: elf}], rules: [{type: coin}]}")
    assert game.why("s")[0] == "waiting_for_event"


def test_respawning_says_how_many_and_when_the_first_comes():
    game = play(f"s: {{{PACK}}}")
    for _ in range(2):
        game.kill("wolf", 1)
        game.wait("1m")
    assert game.why("s") == ("respawning", "2 of 3 respawning, the first in 8m.", ms("10m"))


def test_a_lost_object_that_never_respawns_finishes_its_spawner():
    game = play("s: {rules: [{type: gem, keep: 2}]}")
    game.kill("gem", 1)
    code, text, _ = game.why("s")
    assert code == "finished"
    assert "1 lost object will not respawn" in text


def test_a_skipped_only_run_says_what_held_it_back():
    game = play("s: {when: {once_after: 1m}, only_while: [{fact: a}], rules: [{type: gem}]}")
    game.wait("1m")
    code, text, _ = game.why("s")
    assert code == "finished"
    assert "a is not set" in text


def test_work_is_late_once_it_has_been_due_for_over_five_seconds():
    game = play(f"s: {{{COINS}}}")
    game.stall("10m5s")
    assert game.why("s")[0] == "scheduled"
    game.stall("25s")
    assert game.why("s")[:2] == (
        "late",
        "Work has been due for 30s: the workers are behind or down.",
    )


def test_the_first_code_that_applies_wins():
    game = play(f"s: {{{PACK}}}", POND)
    game.kill("wolf", 1)
    steps = {
        "respawning": lambda: None,
        "no_location": lambda: game.edit("s: {scene: pond}"),
        "limit": lambda: game.edit("s: {limits: {in_scene: 0}, when: {every: 1m}}"),
        "condition": lambda: game.edit("s: {only_while: [{fact: a}]}"),
        "late": lambda: game.stall("1h"),
        "missing": lambda: game.edit("s: {rules: [{type: elk}]}", "world: {types: {elk: {}}}"),
        "paused": lambda: game.pause("s"),
        "disabled": lambda: game.edit("s: {enabled: false}"),
    }
    for code, step in steps.items():
        step()
        assert game.why("s")[0] == code


def test_recent_runs_tell_what_was_rolled_what_cut_it_down_and_what_was_placed():
    game = play(f"s: {{{COINS}, limits: {{in_scene: 6}}}}")
    game.wait("10m")
    second, first = game.detail("s").recent_runs
    assert (game.since_start(first.time), first.rolled, first.placed, first.cut_by) == (
        0,
        4,
        4,
        None,
    )
    assert (game.since_start(second.time), second.rolled, second.placed) == (ms("10m"), 4, 2)
    assert "the limit is 6" in second.cut_by
    game.wait("1d")
    assert 5 <= len(game.detail("s").recent_runs) <= 50


def test_the_detail_shows_each_condition_and_limit_with_what_was_found():
    limits = "{in_scene: 9, per_day: 20}"
    game = play(
        f"s: {{{COINS}, limits: {limits}, only_while: [{{fact: a}}, {{fact: b}}]}}",
        facts={"a": 1, "b": 1},
    )
    game.report(facts={"b": False})
    detail = game.detail("s")
    assert [(c.holds, c.found) for c in detail.conditions] == [
        (True, "a is 1"),
        (False, "b is false"),
    ]
    assert [(gauge.limit, gauge.found, gauge.most) for gauge in detail.limits] == [
        ("in_scene", 4, 9),
        ("per_day", 4, 20),
        ("ceiling", 4, 500),
    ]
    assert (detail.live, game.since_start(detail.next_run_at)) == (4, ms("10m"))

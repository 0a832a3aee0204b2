import pytest

from spawnworker.definition import InvalidGame
from tests.engine.harness import moments, ms, play

CLOCK = "world: {clock: {day_length: 4h, night: 00:00-06:00}}"


def holds(condition, rest="", **options):
    game = play(f"s: {{only_while: [{condition}], rules: [{{type: coin}}]}}", rest, **options)
    return game.count("coin", spawner="s") == 1


def when_open(keys, rules="[{type: coin}]", **options):
    return play(f"s: {{only_while: [{{fact: open}}], rules: {rules}, {keys}}}", **options)


@pytest.mark.parametrize(
    ("condition", "facts", "expected"),
    [
        ("{fact: a}", {"a": True}, True),
        ("{fact: a}", {"a": "rain"}, True),
        ("{fact: a}", {"a": 0}, True),
        ("{fact: a}", {"a": False}, False),
        ("{fact: a, is: false}", {"a": False}, True),
        ("{fact: a, is: Rain}", {"a": "rAIN"}, True),
        ("{fact: a, is: STRASSE}", {"a": "straße"}, True),
        ("{fact: a, is: rain}", {"a": "snow"}, False),
        ("{fact: a, is: 3}", {"a": 3.0}, True),
        ("{fact: a, is: 1}", {"a": True}, False),
        ("{fact: a, above: 3}", {"a": 3}, False),
        ("{fact: a, above: 3}", {"a": 10}, True),
        ("{fact: a, above: 3}", {"a": "10"}, True),
        ("{fact: a, above: 3}", {"a": "many"}, False),
        ("{fact: a, below: 3}", {"a": 3}, False),
        ("{fact: a, below: 3}", {"a": 2.5}, True),
        ("{fact: a, at_least: 3}", {"a": 3}, True),
        ("{fact: a, at_least: 3}", {"a": 2}, False),
        ("{fact: a, at_most: 3}", {"a": 3}, True),
        ("{fact: a, above: 1, at_most: 3}", {"a": 4}, False),
        ("{fact: a}, {fact: b}", {"a": True}, False),
        ("{fact: a}, {fact: b}", {"a": True, "b": True}, True),
        ("{all: [{fact: a}, {fact: b}]}", {"b": True}, False),
        ("{any: [{fact: a}, {fact: b}]}", {"b": True}, True),
        ("{any: [{fact: a}, {fact: b}]}", {}, False),
        ("fact_check a NIGHT", {"a": "night"}, True),
        ("fact_check a true", {"a": True}, True),
        ("fact_check a 3", {"a": 3}, True),
        ("not fact_check a x and fact_check b x", {"a": "x"}, False),
        ("not (fact_check a x and fact_check b x)", {"a": "x"}, True),
        ("fact_check a x or fact_check b x and fact_check c x", {"a": "x"}, True),
        ("(fact_check a x or fact_check b x) and fact_check c x", {"a": "x"}, False),
    ],
)
def test_facts(condition, facts, expected):
    assert holds(condition, facts=facts) is expected


@pytest.mark.parametrize(
    "test",
    [
        "{fact: a}",
        "{fact: a, is: false}",
        "{fact: a, below: 1}",
        "{fact: a, at_most: 0}",
        "{scene_fact: a}",
        "{period: day}",
        "fact_above a -1",
        "fact_check a none",
    ],
)
def test_an_unset_fact_fails_every_test(test):
    assert not holds(test)
    assert holds(f"{{not: {test}}}")


def test_facts_start_as_the_world_says_unless_the_start_does():
    world = "world: {facts: {a: true}}"
    assert holds("{fact: a}", world)
    assert not holds("{fact: a}", world, facts={"a": False})
    assert not holds("{fact: a}", world, facts={"a": None})


def test_scene_facts_and_players_are_those_of_the_spawner_s_scene():
    assert holds("{scene_fact: a}", scene_facts={"park": {"a": True}})
    assert not holds("{scene_fact: a}", scene_facts={"town": {"a": True}}, facts={"a": True})
    assert holds("{players_at_least: 3}", players={"park": 3})
    assert not holds("{players_at_least: 3}", players={"park": 2, "town": 9})


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("fewer_than: 2", False),
        ("fewer_than: 3", True),
        ("at_least: 2", True),
        ("at_least: 3", False),
    ],
)
def test_a_condition_counts_top_level_objects(test, expected):
    initial = "[{type: gem, count: 2, contains: [{type: gem}]}]"
    world = f"world: {{scenes: {{park: {{initial: {initial}}}}}}}"
    assert holds(f"{{objects: gem, {test}}}", world) is expected


@pytest.mark.parametrize(
    ("test", "levels"),
    [
        ("normal", ["normal"]),
        ("{is: hard}", ["hard"]),
        ("{above: normal}", ["hard"]),
        ("{below: normal}", [None, "easy"]),
        ("{at_least: normal}", ["normal", "hard"]),
        ("{at_most: normal}", [None, "easy", "normal"]),
    ],
)
def test_difficulties_compare_in_the_world_s_order(test, levels):
    every = [None, "easy", "normal", "hard"]
    assert [each for each in every if holds(f"{{difficulty: {test}}}", difficulty=each)] == levels


@pytest.mark.parametrize(
    ("local", "expected"),
    [
        ("21:59:59.999", False),
        ("22:00", True),
        ("00:00", True),
        ("05:59:59", True),
        ("06:00", False),
    ],
)
def test_a_time_window_has_its_start_but_not_its_end_and_wraps(local, expected):
    at = f"2027-01-04T{local}+09:00"
    assert holds("{time_between: 22:00-06:00}", "time_zone: Asia/Tokyo", at=at) is expected


def test_night_follows_the_world_s_clock_unless_the_game_reports_the_period():
    assert holds("{period: night}", CLOCK, at="2027-01-04T08:59:59Z")
    assert holds("{period: day}", CLOCK, at="2027-01-04T09:00Z")
    assert holds("{period: night}", CLOCK, at="2027-01-04T09:00Z", facts={"period": "Night"})
    assert not holds("{period: night}", CLOCK, facts={"period": "day"})


def test_the_clock_takes_over_again_when_the_period_is_unset():
    spawner = "s: {only_while: [{period: night}], rules: [{type: bat}]}"
    game = play(spawner, CLOCK, facts={"period": "day"})
    game.wait("2h")
    game.report(facts={"period": None})
    game.wait("3h")
    assert game.births() == moments("4h")


@pytest.mark.parametrize(
    "expression", ["fact_chek a b", "not fact_check a", "fact_check a b c", "fact_above a many"]
)
def test_a_mistyped_expression_is_refused(expression):
    with pytest.raises(InvalidGame):
        holds(expression)


def test_a_rule_s_own_condition_leaves_out_just_that_rule():
    game = play("s: {rules: [{type: gem, only_if: [{fact: open}]}, {type: coin}]}")
    game.report(facts={"open": True})
    assert game.census() == {"coin": 1}


@pytest.mark.parametrize(
    ("keys", "births"),
    [
        ("when: {every: 10m}", "20m 30m"),
        ("when: {every: 10m}, otherwise: wait", "13m 23m 33m"),
        ("when: {every: 10m}, otherwise: despawn", "13m 23m 33m"),
        ("when: start", "13m"),
        ("when: start, otherwise: skip", ""),
        ("when: repopulate", "13m 18m 23m 28m 33m"),
        ("when: {once_after: 5m}", ""),
        ("when: {once_after: 5m}, otherwise: wait", "13m"),
        ("when: {daily: 08:05}", ""),
        ("when: {cron: '5,30 * * * *'}, otherwise: wait", "13m 30m"),
        ("when: {fewer_than: 2}", "14m 15m"),
    ],
)
def test_what_becomes_of_a_run_whose_condition_holds_only_later(keys, births):
    game = when_open(keys)
    game.wait("13m")
    game.report(facts={"open": True})
    game.wait("20m")
    assert game.births() == moments(births)


@pytest.mark.parametrize("otherwise", ["skip", "wait", "despawn"])
def test_an_event_is_never_kept_waiting(otherwise):
    game = when_open(f"when: {{event: bell}}, otherwise: {otherwise}")
    game.send("bell")
    game.report(facts={"open": True})
    assert game.count() == 0
    assert len(game.send("bell")) == 1


@pytest.mark.parametrize(
    ("condition", "change"),
    [
        ("{scene_fact: a}", lambda game: game.report(scene_facts={"park": {"a": 1}})),
        ("{players_at_least: 1}", lambda game: game.report(players={"park": 1})),
        ("{objects: gem, at_least: 1}", lambda game: game.add("gem")),
        ("{objects: bat, fewer_than: 1}", lambda game: game.kill("bat")),
        ("{not: {alive: bats}}", lambda game: game.kill("bat")),
        ("{any: [{fact: a}, {time_between: 20:00-21:00}]}", lambda g: g.report(facts={"a": 1})),
        ("{fact: a}", lambda game: game.edit("s: {only_while: null}")),
    ],
)
def test_a_waiting_run_happens_the_moment_its_condition_holds(condition, change):
    game = play(f"""
        bats: {{rules: [{{type: bat}}]}}
        s: {{only_while: [{condition}], rules: [{{type: coin}}]}}
    """)
    game.wait("1h")
    change(game)
    assert game.births("coin") == moments("1h")


def test_a_run_waits_until_a_fact_and_the_time_hold_together():
    game = play("s: {only_while: [{fact: a}, {time_between: 09:00-10:00}], rules: [{type: coin}]}")
    game.wait("3h")
    game.report(facts={"a": True})
    game.wait("2d")
    assert game.births() == moments("25h")


def test_despawn_removes_objects_the_moment_the_condition_fails_and_timers_run_on():
    rules = "[{type: wolf, keep: 3, respawn: 1h}, {type: chest, contains: [{type: coin}]}]"
    game = when_open("otherwise: despawn", rules, facts={"open": True})
    game.kill("wolf", 1)
    game.wait("1m")
    game.report(facts={"open": False})
    assert sorted(game.removals()[1:]) == [(ms("1m"), "despawned")] * 3 + [(ms("1m"), "parent")]
    assert game.timers("s") == moments("1h")
    game.wait("1m")
    game.report(facts={"open": True})
    assert game.census() == {"wolf": 2, "chest": 1, "coin": 1}
    game.wait("2h")
    assert game.census() == {"wolf": 3, "chest": 1, "coin": 1}


def test_after_a_despawn_objects_come_back_at_once_and_runs_follow_their_schedule():
    rules = "[{type: wolf, keep: 1}, {type: coin}]"
    game = when_open("otherwise: despawn, when: {every: 10m}", rules, facts={"open": True})
    game.report(facts={"open": False})
    game.wait("3m")
    game.report(facts={"open": True})
    game.wait("8m")
    assert game.births("wolf") == moments("0s 3m")
    assert game.births("coin") == moments("0s 3m 10m")


def test_night_creatures_come_and_go_with_the_clock():
    game = play(
        "s: {only_while: [{period: night}], otherwise: despawn, rules: [{type: bat, keep: 1}]}",
        CLOCK,
    )
    game.wait("9h")
    assert game.births() == moments("0s 4h 8h")
    assert game.removals() == [(time, "despawned") for time in moments("1h 5h 9h")]


def test_despawn_cannot_go_with_a_count_of_the_spawner_s_own_type():
    with pytest.raises(InvalidGame, match="its own type"):
        play("""
            s:
              only_while: [{objects: coin, fewer_than: 1}]
              otherwise: despawn
              rules: [{type: coin}]
        """)


def test_spawners_that_switch_each_other_on_and_off_do_not_hang_the_moment():
    game = play("""
        a:
          only_while: [{objects: bat, fewer_than: 1}]
          otherwise: despawn
          rules: [{type: wolf, keep: 1}]
        b:
          only_while: [{objects: wolf, at_least: 1}]
          otherwise: despawn
          rules: [{type: bat, keep: 1}]
    """)
    game.wait("10s")
    assert len(game.events) < 500


def test_a_player_count_lapses_five_minutes_after_it_was_last_reported():
    game = play(
        "s: {only_while: [{players_at_least: 1}], otherwise: despawn, rules: [{type: bat}]}",
        players={"park": 2},
    )
    game.wait("4m")
    game.report(players={"park": 2})
    game.wait("4m")
    game.report(players={"town": 1})
    game.wait("1m")
    assert game.removals() == [(ms("9m"), "despawned")]
    assert {name: scene.players for name, scene in game.describe().scenes.items()} == {
        "park": 0,
        "town": 1,
        "castle": 0,
    }


@pytest.mark.parametrize(
    ("during", "births", "ends"),
    [
        ("{from: 2027-01-05, until: 2027-01-06}", "15h", "63h"),
        ("{from: 2027-01-04 12:00, until: 2027-01-04 14:30}", "3h", "330m"),
        ("{from: 2027-01-01, until: 2027-01-04}", "0s", "15h"),
        ("{cron: 0 18 * * FRI, for: 2d}", "105h 273h", "153h 321h"),
        ("{cron: 0 18 * * SUN, for: 1d}", "0s 153h 321h", "9h 177h"),
    ],
)
def test_a_running_instance_follows_a_calendar_event_and_nothing_comes_back_after_it(
    during, births, ends
):
    game = play(
        f"""
        s:
          only_while: [{{during: {during}}}]
          otherwise: despawn
          rules: [{{type: bat, keep: 1, respawn: 1m}}]
        """,
        "time_zone: Europe/Vienna",
    )
    game.wait("14d")
    assert game.births() == moments(births)
    assert game.removals() == [(time, "despawned") for time in moments(ends)]


def test_the_close_of_an_event_cancels_its_timers():
    game = play("""
        s:
          only_while: [{during: {until: 2027-01-04 09:00}}]
          otherwise: despawn
          rules: [{type: bat, keep: 2, respawn: 1h}]
    """)
    game.kill("bat", 1)
    game.wait("30m")
    game.kill()
    game.wait("2d")
    assert game.births() == moments("0s 0s")


def test_an_event_that_opened_and_closed_during_downtime_spawns_nothing():
    game = play("""
        s:
          only_while: [{during: {from: 2027-01-04 09:00, until: 2027-01-04 10:00}}]
          otherwise: despawn
          rules: [{type: bat, keep: 2}]
    """)
    game.stall("3h")
    game.work()
    assert game.events == []


@pytest.mark.parametrize("keys", ["", "when: {every: 7m}", "announce: 5m", "lifetime: 9m-5h"])
def test_a_close_during_downtime_despawns_whatever_else_was_due_before_it(keys):
    game = play(f"""
        s:
          only_while: [{{time_between: 08:00-09:00}}]
          otherwise: despawn
          rules: [{{type: bat, keep: 9, respawn: 10m}}]
          {keys}
    """)
    game.kill("bat", 1)
    game.stall("3h")
    game.work()
    assert game.count() == 0
    game.wait("20h59m")
    assert len(game.spawned()) == 9
    game.wait("1m")
    assert game.count() == 9


BOSS = """
boss: {lifetime: 1h, rules: [{type: wolf, keep: 1, respawn: 30m}]}
adds:
  only_while: [{alive: boss}]
  otherwise: despawn
  rules: [{type: bat, keep: 2, respawn: 2h}]
a-swarm:
  only_while: [{alive: adds}]
  otherwise: despawn
  rules: [{type: gem, keep: 1}]
"""


@pytest.mark.parametrize(
    "end",
    [lambda game: game.kill("wolf"), lambda game: game.despawn("boss"), lambda g: g.wait("1h")],
)
def test_helpers_go_and_come_back_with_their_boss(end):
    game = play(BOSS)
    assert game.census() == {"wolf": 1, "bat": 2, "gem": 1}
    game.kill("bat", 1)
    end(game)
    assert game.census() == {}
    game.wait("30m")
    assert game.census() == {"wolf": 1, "bat": 1, "gem": 1}
    assert game.timers("adds") == moments("2h")


def test_helpers_go_with_a_boss_that_respawns_at_once():
    game = play(BOSS.replace("30m", "0s"))
    before = set(game.objects)
    game.kill("wolf")
    assert game.census() == {"wolf": 1, "bat": 2, "gem": 1}
    assert not before & set(game.objects)


def test_helpers_stay_when_their_boss_is_only_placed_again():
    game = play(BOSS)
    game.report(rejected=[game.live("wolf")[0].id])
    assert game.removals() == [(0, "rejected")]


def test_a_cycle_of_helpers_is_refused():
    with pytest.raises(InvalidGame, match="cycle"):
        play(BOSS).edit("boss: {only_while: [{alive: a-swarm}]}")

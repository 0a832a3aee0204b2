"""Limits, leaving and reports change no odds, end no timer and double nothing."""

from collections import Counter
from math import dist

import pytest

from tests.engine.harness import moments, ms, play

HOME = "only_while: [{players_at_least: 1}], otherwise: despawn"
SPOTS = """world: {scenes: {park: {places: {
    north: {area: {at: [0, 9]}, tags: ore}, south: {area: {at: [0, -9]}, tags: ore}}}}}"""


def players(game, number):
    game.report(players={"park": number})


def leave_and_return(game, away="20s"):
    players(game, 0)
    game.wait(away)
    players(game, 1)


RARE = "[{type: coin, weight: 999}, {type: gem, weight: 1}]"
TABLES = {
    "flat": f"pick: {RARE}",
    "nested": f"pick: [{{pick: {RARE}}}]",
    "the rare one in its own table": "pick: [{type: coin, weight: 999}, {pick: [{type: gem}]}]",
    "in a kit": "kit: rare",
    "a kit for an entry": "pick: [{kit: rare}]",
    "a counted table for an entry": f"pick: [{{count: 1-2, pick: {RARE}}}]",
    "beside an equal table": f"pick: [{{type: coin}}, {{count: 1-2, pick: {RARE}}}]",
    "beside an equal kit": "pick: [{type: coin}, {kit: rare}]",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_a_limit_does_not_make_a_rare_drop_common(table):
    game = play(
        f"loot: {{when: {{every: 1m}}, limits: {{in_scene: 50}}, rules: [{{{table}}}]}}",
        f"kits: {{rare: [{{pick: {RARE}}}]}}",
    )
    game.add("coin", 50)
    game.wait("5h")
    assert game.count("gem") <= 3  # 0.3 are expected


def test_a_lack_of_room_does_not_either():
    table = "[{type: coin, weight: 999, where: {spots: [north]}}, {type: gem}]"
    game = play(f"loot: {{when: {{every: 1m}}, rules: [{{pick: {table}}}]}}", SPOTS)
    game.wait("5h")
    assert game.count("gem") <= 3


def test_only_if_takes_an_entry_out_of_the_draw():
    table = "[{type: coin, weight: 999, only_if: [{fact: open}]}, {type: gem}]"
    assert play(f"loot: {{rules: [{{count: 5, pick: {table}}}]}}").census() == {"gem": 5}


@pytest.mark.parametrize("seed", range(4))
def test_a_stopped_seat_keeps_its_draw_however_often_it_is_tried(seed):
    table = "[{type: coin, weight: 3}, {type: gem}]"
    rules = f"when: {{once_after: 1s}}, rules: [{{keep: 8, pick: {table}}}]"
    free = play(f"loot: {{{rules}}}", seed=seed)
    free.wait("1s")
    game = play(f"loot: {{{rules}, limits: {{in_scene: 20}}}}", seed=seed)
    hoard = game.add("coin", 21)
    game.wait("1s")
    for _ in range(10):
        game.report(removed=game.add("coin"))
        game.run("loot")
        game.wait("1m")
    assert game.seats("loot") == (free.count("gem"), 0, free.count("coin"), 0)
    game.report(removed=hoard)
    assert game.census() == free.census()


@pytest.mark.parametrize("when", ["start", "repopulate", "{every: 1m}", "{fewer_than: 5}"])
def test_leaving_and_returning_ends_no_timer(when):
    game = play(f"den: {{when: {when}, {HOME}, rules: [{{type: wolf, keep: 1, respawn: 1h}}]}}")
    players(game, 1)
    for _ in range(70):
        game.kill("wolf")
        leave_and_return(game, "1m")
    assert game.births() == moments("0s 1h")


def test_leaving_does_not_bring_back_what_never_respawns():
    game = play(
        f"den: {{{HOME}, rules: [{{type: wolf, keep: 1}}, {{type: gem}}]}}", players={"park": 1}
    )
    game.kill()
    leave_and_return(game)
    assert game.count() == 0


@pytest.mark.parametrize("limit", ["per_hour", "per_day", "total"])
def test_coming_back_costs_no_quota(limit):
    rules = "[{type: wolf, keep: 1, respawn: 1s}, {type: gem}]"
    game = play(f"den: {{{HOME}, limits: {{{limit}: 3}}, rules: {rules}}}", players={"park": 1})
    for _ in range(5):
        leave_and_return(game)
        assert game.census() == {"wolf": 1, "gem": 1}
    for left in (1, 0):
        game.kill("wolf")
        game.wait("1s")
        assert game.count("wolf") == left


def test_nothing_spawns_while_the_players_are_away():
    game = play(
        f"den: {{{HOME}, rules: [{{type: wolf, keep: 2, respawn: 1m}}]}}", players={"park": 1}
    )
    game.kill("wolf", 1)
    players(game, 0)
    game.run("den")
    game.wait("3m")
    assert game.count() == 0
    players(game, 1)
    assert game.count() == 2


@pytest.mark.parametrize("number", ["keep", "count"])
def test_coming_back_neither_draws_again_nor_refills_nor_renews(number):
    inside = "contains: [{type: coin, count: 3, contains: [{type: bat}]}]"
    rule = f"{{{number}: 6, pick: [{{type: chest, {inside}}}, {{type: gem}}]}}"
    game = play(f"den: {{{HOME}, lifetime: 3m, rules: [{rule}]}}", players={"park": 1})
    game.kill("coin", 2)
    before = game.census()
    assert before["coin"] == 3 * before["chest"] - 2 > 0
    for _ in range(8):
        leave_and_return(game)
        assert game.census() == before
    game.wait("20s")
    assert game.count() == 0


def test_what_runs_out_while_away_is_lost_at_that_time():
    rules = "[{type: wolf, keep: 1, respawn: 2m}]"
    game = play(f"den: {{{HOME}, lifetime: 1m, rules: {rules}}}", players={"park": 1})
    leave_and_return(game, "2m")
    game.wait("1m")
    assert game.births() == moments("0s 3m")


def test_what_a_player_took_out_is_not_there_twice():
    rules = "[{type: chest, keep: 1, contains: [{type: gem}]}]"
    game = play(f"den: {{{HOME}, rules: {rules}}}", players={"park": 1})
    game.report(moved=[{"id": game.live("gem")[0].id, "scene": "town", "at": [1000, 1000]}])
    leave_and_return(game)
    assert game.census() == {"chest": 1, "gem": 1}


@pytest.mark.parametrize("when", ["start", "{every: 1h}", "{once_after: 1m}", "{event: bell}"])
@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
@pytest.mark.parametrize("condition", ["{not: {alive: FIRST}}", "{objects: wolf, fewer_than: 1}"])
def test_a_wave_waits_for_the_one_that_it_names(when, first, second, condition):
    waits = f"only_while: [{condition.replace('FIRST', first)}]"
    game = play(f"""
        {first}: {{when: {when}, rules: [{{type: wolf, count: 3}}]}}
        {second}: {{when: {when}, {waits}, rules: [{{type: bat, count: 5}}]}}""")
    game.wait("1m")
    game.send("bell")
    assert game.census() == {"wolf": 3}


SAME_SPOTS = {
    "names": ("[north, south]", "[south, north]"),
    "areas": ("[{at: [1, 2]}, {at: [3, 4]}]", "[{at: [3.0, 4]}, {at: [1, 2.0]}]"),
    "names and tags": ("[north, south]", "{tagged: ore}"),
}


@pytest.mark.parametrize(("mine", "yours"), SAME_SPOTS.values(), ids=list(SAME_SPOTS))
def test_a_spot_holds_one_object_and_wakes_whoever_waits_for_it(mine, yours):
    game = play(
        f"""
        a: {{where: {{spots: {mine}}}, rules: [{{type: coin, keep: 2}}, {{type: chest}}]}}
        b: {{where: {{spots: {yours}}}, rules: [{{type: gem, keep: 2}}]}}""",
        SPOTS,
    )
    assert game.census() == {"coin": 2}
    one, other = game.live()
    spots = sorted([one.at, other.at])
    game.report(removed=[one.id])
    game.report(moved=[{"id": other.id, "at": [50, 50]}])
    assert sorted(each.at for each in game.live("gem")) == spots


def test_initial_and_loaded_objects_hold_spots_too():
    initial = "initial: [{type: chest, where: {spots: [north]}}], places:"
    rule = "{type: gem, keep: 2, where: {spots: [north, south]}}"
    game = play(
        f"a: {{when: {{once_after: 1m}}, rules: [{rule}]}}", SPOTS.replace("places:", initial)
    )
    game.load(scene="park", type="coin", where={"spots": ["north", "south"]})
    game.wait("1m")
    assert game.census() == {"chest": 1, "coin": 1}


def test_a_place_gives_its_heading_props_and_weight():
    world = """world:
      types: {gem: {props: {a: type, b: type, c: type}}}
      scenes: {park: {places: {
        often: {tags: ore, weight: 9, heading: 90, props: {b: place, c: place}},
        seldom: {tags: ore}, never: {tags: ore, weight: 0}}}}"""
    rule = "{type: gem, where: {spots: {tagged: ore}}, props: {c: rule}}"
    game = play(f"a: {{when: {{every: 1m}}, lifetime: 1s, rules: [{rule}]}}", world)
    game.wait("399m")
    assert Counter(each.place for each in game.spawned())["seldom"] == pytest.approx(40, abs=20)
    assert {(each.place, each.heading, *each.props.values()) for each in game.spawned()} == {
        ("often", 90, "type", "place", "rule"),
        ("seldom", None, "type", "type", "rule"),
    }
    (own,) = game.load(scene="park", type="gem", heading=5, where={"place": "often"})
    assert (own.heading, own.props.b) == (5, "place")


def test_an_object_that_comes_back_elsewhere_keeps_nothing_of_its_old_place():
    world = SPOTS.replace("9]}, tags: ore}, south", "9]}, heading: 90, props: {a: 1}}, south")
    rules = "[{type: gem, keep: 1, where: {spots: [north, south]}}]"
    game = play(f"den: {{{HOME}, rules: {rules}}}", world, players={"park": 1})
    for _ in range(12):
        leave_and_return(game)
    found = {(each.place, each.heading, each.props.a) for each in game.spawned()}
    assert found == {("north", 90, 1), ("south", None, None)}


@pytest.mark.parametrize(("how", "aside"), [("moved", 0), ("corrected", 0), ("corrected", 2)])
def test_snapping_to_the_ground_keeps_the_seat_and_the_spot(how, aside):
    rule = "{type: gem, keep: 2, respawn: 1s, where: {spots: [north, south]}}"
    game = play(
        f"a: {{rules: [{rule}, {{type: coin, keep: 1, where: {{spots: [north]}}}}]}}", SPOTS
    )
    for height in range(5):
        entries = [{"id": e.id, "at": [e.at[0] + aside, e.at[1], height]} for e in game.live()]
        game.report(**{how: entries})
        game.wait("2s")
    assert [(each.type, each.at[2]) for each in game.live()] == [("gem", 4)] * 2
    assert game.seats("a") == (2, 0, 0, 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["spots", "rooms"])
def test_a_rejected_spot_comes_last(seed, kind):
    where = "where: {spots: [gate, yard, chapel]}," * (kind == "spots")
    game = play(f"a: {{scene: castle, {where} rules: [{{type: gem, keep: 1}}]}}", seed=seed)
    for _ in range(2):
        game.report(rejected=[game.live()[0].id])
    assert sorted(each.place for each in game.spawned()) == ["chapel", "gate", "yard"]
    assert "rejected" in game.why("a")[1]


@pytest.mark.parametrize("subject", ["type: wolf", "pick: [{type: wolf}, {type: bat}]"])
def test_a_seat_stays_with_its_event_s_origin(subject):
    rule = f"{{{subject}, keep: 2, respawn: 1m, where: {{origin: inside}}}}"
    game = play(f"herd: {{when: {{event: graze}}, {HOME}, rules: [{rule}]}}", players={"park": 1})
    game.send("graze", origin={"at": [500, 500], "radius": 20})
    for _ in range(3):
        game.report(rejected=[game.live()[0].id])
        game.kill(number=1)
        leave_and_return(game, "1m")
    assert game.count() == 2
    assert all(dist(each.at, (500, 500)) <= 20 for each in game.spawned())


ANNOUNCED = {
    "when: {every: 1h}, limits: {in_scene: 1}": "",
    "when: {every: 1h}, limits: {in_scene: 1}, lifetime: 58m": "1h 2h 3h",
    "when: {every: 1h}, limits: {total: 2}": "1h",
    "when: {every: 30m}, limits: {per_hour: 1}": "1h 2h 3h",
    "when: {every: 1h}, only_while: [{time_between: 09:30-10:30}]": "2h",
    "when: {every: 1h}, only_while: [{fact: open}]": "",
    "only_while: [{during: {from: 2027-01-04 10:00}}]": "2h",
    "only_while: [{during: {cron: 30 * * * *, for: 10m}}], otherwise: despawn": "30m 90m 150m",
    "lifetime: 1h, rules: [{type: wolf, keep: 1, respawn: 30m}]": "90m 3h",
    "lifetime: 1h, limits: {total: 2}, rules: [{type: wolf, keep: 1, respawn: 30m}]": "90m",
}


@pytest.mark.parametrize(("keys", "times"), ANNOUNCED.items(), ids=list(ANNOUNCED))
def test_what_will_come_is_announced_and_nothing_else(keys, times):
    rules = "" if "rules" in keys else ", rules: [{type: wolf}]"
    game = play(f"a: {{announce: 5m, {keys}{rules}}}")
    game.wait("3h")
    told = [(game.since_start(e.time), game.since_start(e.due_at)) for e in game.feed("announced")]
    assert told == [(due - ms("5m"), due) for due in moments(times)]
    assert [birth for birth in game.births() if birth] == moments(times)


@pytest.mark.parametrize(
    ("line", "runs"), [("*/15 * * * *", 17), ("30 * * * *", 4), ("30 2 * * *", 1)]
)
def test_the_repeated_hour(line, runs):
    spawner = f"a: {{when: {{cron: '{line}'}}, rules: [{{type: coin}}]}}"
    game = play(spawner, "time_zone: Europe/Paris", at="2027-10-30T23:00Z")
    game.wait("4h")
    assert len(set(game.births())) == game.count() == runs


def test_a_history_tells_of_the_loss_that_a_respawn_follows():
    game = play("a: {when: {every: 1m}, rules: [{type: wolf, keep: 2, respawn: 5m}]}")
    first, second = game.live()
    for wolf in (second, first):
        game.wait("90s")
        game.report(removed=[wolf.id])
    game.wait("5m")
    births = [game.history(each.id).history[0] for each in game.live()]
    assert [(each.cause, each.lost, each.run) for each in births] == [
        ("respawn", second.id, None),
        ("respawn", first.id, None),
    ]


def test_a_parent_whose_loose_contents_do_not_fit_is_not_announced():
    rules = "[{type: chest, contains: [{type: gem}]}]"
    spawner = (
        f"a: {{when: {{once_after: 1h}}, announce: 5m, limits: {{in_scene: 1}}, rules: {rules}}}"
    )
    game = play(spawner, "world: {types: {chest: {slots: []}}}")
    game.add("gem")
    game.wait("1h")
    assert (game.count("chest"), game.feed("announced")) == (0, [])


def test_a_respawn_is_not_announced_if_an_owed_seat_will_take_its_room_first():
    rules = "[{type: wolf, keep: 3, respawn: 12m}]"
    game = play(f"a: {{announce: 5m, lifetime: 10m, limits: {{in_scene: 1}}, rules: {rules}}}")
    game.wait("30m")
    announced = [game.since_start(each.due_at) for each in game.feed("announced")]
    assert announced == game.births()[1:] == moments("10m 20m 30m")


def test_a_mob_that_rides_another_is_not_doubled_by_leaving_and_returning():
    gate = "only_while: [{players_at_least: 1}], otherwise: despawn"
    game = play(f"a: {{{gate}, rules: [{{type: wolf, keep: 2}}]}}", players={"park": 1})
    mount, rider = game.live()
    game.report(moved=[{"id": rider.id, "parent": mount.id}])
    game.report(players={"park": 0})
    game.report(players={"park": 1})
    assert game.count() == 2


def test_a_neighbours_late_expiry_costs_no_run_that_is_not_late():
    game = play("""
        beat: {when: {every: 1s}, rules: [{type: coin}]}
        other: {lifetime: 100ms, rules: [{type: gem}]}
    """)
    game.stall("5900ms")
    game.work()
    assert game.births("coin") == [0, 1000, 2000, 3000, 4000, 5000]

import pytest

from spawnworker.definition import InvalidGame
from tests.engine.harness import moments, ms, play


@pytest.mark.parametrize("strictest", ["in_scene", "in_instance", "per_hour", "per_day", "total"])
def test_the_strictest_limit_wins_and_a_run_places_what_fits(strictest):
    limits = dict.fromkeys(["in_scene", "in_instance", "per_hour", "per_day", "total"], 9)
    limits[strictest] = 6
    game = play(f"s: {{when: {{every: 1m}}, limits: {limits}, rules: [{{type: coin, count: 4}}]}}")
    game.wait("30m")
    assert game.births() == moments("0s 0s 0s 0s 1m 1m")


@pytest.mark.parametrize(("limit", "placed"), [("in_scene", 6), ("in_instance", 4)])
@pytest.mark.parametrize("shards", [1, 3])
def test_population_limits_count_top_level_objects_of_the_type_whoever_placed_them(
    limit, placed, shards
):
    game = play(
        "a: {rules: [{type: coin}, {type: chest, contains: [{type: coin, count: 30}]}]}",
        f"{{shards: {shards}, world: {{scenes: {{park: {{initial: [{{type: coin}}]}}}}}}}}",
    )
    game.add("coin")
    game.add("coin", 2, "town")
    game.load(type="coin", scene="park")
    rules = "[{type: coin, count: 20}, {type: gem, count: 20}]"
    game.edit(f"s: {{limits: {{{limit}: 10}}, rules: {rules}}}")
    assert (game.count("coin", spawner="s"), game.count("gem")) == (placed, 10)


def test_moving_in_and_out_of_scenes_and_parents_changes_what_limits_count():
    game = play("a: {rules: [{type: chest, contains: [{type: coin}]}]}")
    game.edit("s: {when: {event: e}, limits: {in_scene: 1}, rules: [{type: coin}]}")
    chest, coin = game.live()
    for move, placed in [({}, 0), ({"parent": chest.id}, 1), ({"scene": "town"}, 1), ({}, 1)]:
        game.report(moved=[{"id": coin.id} | move])
        assert len(game.send("e")) == placed
        game.kill(spawner="s")


@pytest.mark.parametrize("quota", ["per_hour", "per_day", "total"])
def test_quotas_count_the_spawner_s_own_top_level_objects_dead_or_alive(quota):
    game = play(f"""
        a: {{rules: [{{type: gem, count: 9}}]}}
        s:
          when: {{every: 1m}}
          limits: {{{quota}: 3}}
          lifetime: 1s
          rules: [{{type: chest, contains: [{{type: coin, count: 5}}]}}, {{type: gem}}]
    """)
    game.wait("30m")
    own = [each.type for each in game.spawned() if each.spawner == "s" and not each.parent]
    assert own == ["chest", "gem", "chest"]


@pytest.mark.parametrize(
    ("zone", "quota", "start", "length", "births"),
    [
        ("UTC", "per_hour", "2027-01-04T08:50Z", "2h", "0s 10m 70m"),
        ("Asia/Kathmandu", "per_hour", "2027-01-04T08:00Z", "2h", "0s 15m 75m"),
        ("Europe/Vienna", "per_hour", "2027-10-31T00:00Z", "2h", "0s 1h 2h"),
        ("Asia/Tokyo", "per_day", "2027-01-04T08:00Z", "2d", "0s 7h 31h"),
        ("Europe/Vienna", "per_day", "2027-03-27T23:00Z", "2d", "0s 23h 47h"),
        ("Europe/Vienna", "per_day", "2027-10-30T22:00Z", "2d", "0s 25h"),
    ],
)
def test_hours_and_days_are_those_of_the_local_clock(zone, quota, start, length, births):
    spawner = f"s: {{when: {{every: 5m}}, limits: {{{quota}: 1}}, rules: [{{type: coin}}]}}"
    game = play(spawner, f"time_zone: {zone}", at=start)
    game.wait(length)
    assert game.births() == moments(births)


def test_a_limit_that_is_added_later_counts_what_came_before():
    game = play("s: {when: {every: 1m}, rules: [{type: coin, count: 2}]}")
    game.edit("s: {limits: {per_hour: 3}}")
    game.wait("59m")
    assert game.count() == 3


def test_a_limit_of_zero_allows_nothing():
    assert play("s: {limits: {in_scene: 0}, rules: [{type: coin}]}").count() == 0


def test_a_spawner_never_has_more_than_500_top_level_objects():
    game = play("""
        s:
          when: {every: 1m}
          rules: [{type: chest, count: 150, contains: [{type: coin}]}, {type: gem, count: 150}]
    """)
    game.wait("5m")
    assert game.census() == {"chest": 300, "coin": 300, "gem": 200}
    game.kill("gem", 7)
    game.wait("1m")
    assert game.count(parent=None) == 500


def test_a_seat_that_the_ceiling_holds_back_is_filled_when_any_object_goes():
    game = play("s: {rules: [{type: coin, count: 500}, {type: wolf, keep: 1}]}")
    assert game.count("wolf") == 0
    game.kill("coin", 1)
    assert game.count("wolf") == 1


def test_seats_beyond_the_ceiling_are_refused():
    assert play("s: {rules: [{type: coin, keep: 300}, {type: gem, keep: 200}]}").count() == 500
    with pytest.raises(InvalidGame, match="501"):
        play("s: {rules: [{type: coin, keep: 300}, {type: gem, keep: 201}]}")


@pytest.mark.parametrize("edit", ["lifetime: 1m", "lifetime: null", "enabled: false"])
def test_an_edit_leaves_an_expiry_time_as_it_was(edit):
    game = play("s: {lifetime: 1h, rules: [{type: coin}]}")
    game.edit(f"s: {{{edit}}}")
    game.wait("2h")
    assert game.removals() == [(ms("1h"), "expired")]


def test_an_object_that_is_gone_does_not_expire_again():
    game = play("s: {lifetime: 1h, rules: [{type: coin, count: 2}]}")
    game.kill("coin", 1)
    game.wait("2h")
    assert game.removals() == [(0, "reported"), (ms("1h"), "expired")]

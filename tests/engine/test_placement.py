"""Where rules put their objects. The shapes themselves are tested with the geometry."""

from itertools import combinations
from math import dist

import pytest

from spawnworker.definition import InvalidGame
from spawnworker.errors import Invalid
from tests.engine.harness import InMemory, ms, play, yaml
from tests.frequencies import assert_even


def positions(where, number=400, keys="", rest=""):
    game = play(f"s: {{rules: [{{type: coin, count: {number}, where: {where}, {keys}}}]}}", rest)
    assert game.count() == number
    return [each.at for each in game.live()]


def on_the_globe(area, rule):
    return InMemory(
        yaml(f"""
        game: globe
        world: {{coordinates: geo, types: {{coin: {{}}}}, scenes: {{sea: {{area: {area}}}}}}}
        spawners: {{s: {{scene: sea, rules: [{rule}]}}}}
        """)
    )


def test_without_where_objects_fill_the_scene_s_area_evenly():
    assert_even([(x // 50, y // 50) for x, y in positions("null")], 4)


def test_a_rule_s_where_beats_the_spawner_s_and_is_not_clipped_to_the_scene():
    game = play("""
        s:
          where: {at: [-500, 7]}
          rules: [{type: coin, count: 2}, {type: gem, where: {at: [900, 900, 5]}}]
    """)
    assert [each.at for each in game.live()] == [[-500, 7], [-500, 7], [900, 900, 5]]


def test_a_concave_area_is_filled_evenly_around_its_exclusion():
    corners = [[0, 0], [30, 0], [30, 10], [10, 10], [10, 30], [0, 30]]
    at = positions(f"{{polygon: {corners}, except: [{{box: [[10, 0], [20, 10]]}}]}}")
    cells = [(x // 10, y // 10) for x, y in at]
    assert set(cells) == {(0, 0), (0, 1), (0, 2), (2, 0)}
    assert_even(cells, 4)


def test_a_radius_range_is_a_ring():
    rings = [(x * x + y * y - 100) // 100 for x, y in positions("{at: [0, 0], radius: 10-20}")]
    assert set(rings) == {0, 1, 2}
    assert_even(rings, 3)


def test_a_thousandth_of_an_area_takes_every_object():
    at = positions("{box: [[0, 0], [1000, 10]], except: [{box: [[1, -1], [1001, 11]]}]}", 500)
    assert max(x for x, _ in at) <= 1


@pytest.mark.parametrize(("z", "sides"), [("[5, 20]", {1}), ("null", {1}), ("[11, 20]", {0, 1})])
def test_an_exclusion_applies_where_its_heights_overlap(z, sides):
    hole = f"{{box: [[0, 0], [10, 10]], z: {z}}}"
    at = positions(f"{{box: [[0, 0], [20, 10]], z: [0, 10], except: [{hole}]}}", 50)
    assert {x // 10 for x, *_ in at} == sides


def test_an_object_gets_the_middle_of_a_band_and_carries_the_band():
    (coin,) = play("s: {rules: [{type: coin, where: {at: [1, 2], z: [-30, -10]}}]}").live()
    assert (coin.at, coin.z_range) == ([1, 2, -20], [-30, -10])


def test_a_geo_area_reaches_across_the_date_line():
    game = on_the_globe("{at: {lat: 70, lon: 180}, radius: 1000}", "{type: coin, count: 200}")
    assert all(179.97 < abs(each.at.lon) <= 180 for each in game.live())
    assert_even([(each.at.lat > 70, each.at.lon > 0) for each in game.live()], 4)


@pytest.mark.parametrize(
    ("type", "where", "places", "roams"),
    [
        ("wolf", "null", {"gate", "yard"}, {"scene": "castle"}),
        ("wolf", "{path: round}", {"gate", "moat"}, {"path": "round"}),
        ("coin", "null", {"gate", "yard", "chapel"}, None),
        ("chest", "{path: round}", {"gate", "chapel"}, None),
        ("wolf", "{place: vault}", {"vault"}, None),
        ("wolf", "{place: chapel}", {"chapel"}, None),
        ("coin", "{place: moat}", {"moat"}, None),
    ],
)
def test_flags_decide_the_places_and_only_a_mob_placed_at_random_roams(type, where, places, roams):
    game = play(f"s: {{scene: castle, rules: [{{type: {type}, count: 200, where: {where}}}]}}")
    assert {each.place for each in game.live()} == places
    assert all(each.roams == roams for each in game.live())
    if len(places) > 1:
        assert_even([each.place for each in game.live()], len(places))


def test_a_scene_s_area_comes_before_its_places_and_a_place_may_have_its_own():
    game = play(
        "s: {rules: [{type: wolf}, {type: coin, where: {place: well}}]}",
        "world: {scenes: {park: {places: {well: {area: {at: [500, 1]}}}}}}",
    )
    wolf, coin = game.live()
    assert (wolf.place, wolf.roams, coin.place, coin.at) == (None, None, "well", [500, 1])


def test_a_rule_with_no_eligible_place_creates_nothing_and_costs_no_quota():
    game = play(
        "s: {scene: pond, rules: [{type: coin, keep: 2}, {type: gem, where: {place: deep}}]}",
        "world: {scenes: {pond: {places: {deep: {flags: [water]}}}}}",
    )
    assert game.census() == {"gem": 1}
    assert game.detail("s").counters.total == 1
    game.edit(rest="world: {scenes: {pond: {places: {deep: {}}}}}", upgrade=True)
    assert game.count("coin") == 2


def test_scatter_shifts_by_up_to_that_much_in_x_and_in_y():
    at = positions("{at: [0, 0, 7]}", keys="scatter: 10")
    assert all(abs(x) <= 10 and abs(y) <= 10 and z == 7 for x, y, z in at)
    assert_even([(x // 5, y // 5) for x, y, _ in at], 16)


@pytest.mark.parametrize("edge", [0.5, -9.9])
def test_scatter_stays_out_of_the_scene_s_banned_areas(edge):
    banned = f"world: {{scenes: {{park: {{no_spawn: [{{box: [[{edge}, -50], [50, 50]]}}]}}}}}}"
    at = positions("{at: [0, 0]}", keys="scatter: 10", rest=banned)
    assert all(x <= edge or [x, y] == [0, 0] for x, y in at)
    assert len(set(map(tuple, at))) > 1


def test_scatter_stays_out_of_the_rule_s_exclusions():
    where = "{box: [[0, 0], [20, 10]], except: [{box: [[10, -50], [50, 50]]}]}"
    assert max(x for x, _ in positions(where, keys="scatter: 10")) <= 10


@pytest.mark.parametrize(
    ("part", "nearest", "farthest"), [("centre", 0, 0), ("inside", 0, 1), ("edge", 1, 1)]
)
@pytest.mark.parametrize("source", ["event", "instance", "scene"])
def test_the_origin_is_the_event_s_else_the_instance_s_else_the_scene_s(
    part, nearest, farthest, source
):
    circles = {"event": ([5, 5], 2), "instance": ([-90, 0], 8), "scene": ([1000, 1000], 50)}
    origins = {name: {"at": at, "radius": radius} for name, (at, radius) in circles.items()}
    rule = f"{{type: coin, count: 200, where: {{origin: {part}}}}}"
    game = play(
        f"s: {{scene: town, when: {{event: drop}}, rules: [{rule}]}}",
        origin=None if source == "scene" else origins["instance"],
    )
    centre, radius = circles[source]
    placed = game.send("drop", origin=origins["event"] if source == "event" else None)
    reach = [dist(each.at, centre) / radius for each in placed]
    assert min(reach) == pytest.approx(nearest, abs=0.25 if part == "inside" else 0.01)
    assert farthest - 0.05 <= max(reach) <= farthest + 0.01


def test_a_seat_filled_by_an_event_respawns_around_that_event_s_origin():
    rule = "{type: bat, keep: 1, respawn: 0s, where: {origin: centre}}"
    game = play(f"s: {{when: {{event: e}}, rules: [{rule}]}}", origin={"at": [1, 1]})
    game.send("e", origin={"at": [2, 2]})
    game.kill()
    assert [each.at for each in game.spawned()] == [[2, 2], [2, 2]]


def test_an_origin_in_the_wrong_coordinates_is_refused():
    with pytest.raises(Invalid, match=r"\[x, y\]"):
        play().send("drop", origin={"at": {"lat": 1, "lon": 2}})


SPOTS = [[x, 0] for x in range(20)]


def pool(rule, spots=SPOTS, keys=""):
    where = f"{{spots: {[{'at': at} for at in spots]}}}"
    return f"s: {{rules: [{{id: pool, {rule}, where: {where}}}], {keys}}}"


@pytest.mark.parametrize("subject", ["type: gem", "pick: [{type: gem}, {type: coin}]"])
def test_a_pool_keeps_its_number_on_different_spots_and_uses_them_evenly(subject):
    game = play(pool(f"{subject}, keep: 3, respawn: 1s-3s"))
    for _ in range(300):
        game.kill(number=1)
        game.wait("2s")
        assert game.count() + len(game.timers("s")) == 3
        assert len({each.at[0] for each in game.live()}) == game.count()
    assert_even([each.at[0] for each in game.spawned()], 20)


def test_a_count_rule_stops_when_its_spots_are_taken():
    game = play(pool("type: gem, count: 8", keys="when: {every: 1m}"))
    game.wait("5m")
    assert sorted(each.at for each in game.live()) == SPOTS
    assert game.why("s")[:2] == ("no_location", "Every spot for gem is taken.")


def test_spots_may_be_places():
    game = play("s: {scene: castle, rules: [{type: bat, keep: 2, where: {spots: [vault, moat]}}]}")
    assert sorted(each.place for each in game.live()) == ["moat", "vault"]


def test_spots_stay_taken_through_edits_and_rejections():
    game = play(pool("type: gem, keep: 10"))
    game.edit(pool("type: gem, keep: 20", SPOTS[::-1]))
    game.report(rejected=[each.id for each in game.live()[::2]])
    assert sorted(each.at for each in game.live()) == SPOTS


def test_more_seats_than_spots_are_refused():
    with pytest.raises(InvalidGame, match="spots"):
        play(pool("type: gem, keep: 21"))


def closest(objects):
    return min(dist(one.at, other.at) for one, other in combinations(objects, 2))


@pytest.mark.parametrize(
    "rule",
    [
        "type: wolf, keep: 20, respawn: 1s",
        "type: wolf, keep: 20, respawn: 1s, scatter: 9",
        "pick: [{type: wolf}, {type: bat}], keep: 20, respawn: 1s",
        "kit: pair, count: 2",
    ],
)
def test_spacing_keeps_a_rule_s_objects_apart_from_run_to_run(rule):
    game = play(
        f"s: {{when: {{every: 1s}}, lifetime: 5s, rules: [{{{rule}, spacing: 12}}]}}",
        "kits: {pair: [{type: wolf}, {type: bat}]}",
    )
    for _ in range(20):
        game.kill(number=2)
        game.wait("1s")
        game.report(rejected=[each.id for each in game.live()[:1]])
        assert game.count() < 2 or closest(game.live()) >= 12
    assert len(game.spawned()) > 50


def test_spacing_is_in_metres_on_the_globe():
    area = "{box: [{lat: 60, lon: 0}, {lat: 60.009, lon: 0.018}]}"
    game = on_the_globe(area, "{type: coin, keep: 30, spacing: 100}")
    metres = [(each.at.lat * 111_400, each.at.lon * 55_800) for each in game.live()]
    assert len(metres) == 30
    assert 100 <= min(dist(*pair) for pair in combinations(metres, 2)) < 130


def test_spacing_that_cannot_be_met_is_reported_and_the_seat_is_not_forgotten():
    game = play("s: {rules: [{type: wolf, keep: 2, spacing: 500}]}")
    game.wait("30d")
    assert game.why("s")[:2] == ("no_location", "Found no position for wolf with a spacing of 500.")
    game.report(moved=[{"id": game.live()[0].id, "at": [5000, 0]}])
    assert game.births() == [0, ms("30d")]


def test_a_mob_in_another_scene_takes_up_no_space_in_its_own():
    game = play("s: {rules: [{type: wolf, keep: 2, spacing: 500}]}")
    game.report(moved=[{"id": game.live()[0].id, "scene": "town", "at": [50, 50]}])
    assert game.count() == 2

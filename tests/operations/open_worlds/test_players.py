"""Spawning round players, away from them, and not where they have built."""

from math import dist

import pytest

from spawnworker.errors import Invalid
from spawnworker.operations.upkeep.lapses import lapse_positions

HORDE = """
horde: {when: {every: 10s}, where: {near_players: 30-120}, despawn_beyond: 200,
  limits: {per_player: 4}, rules: [{type: wolf, count: 100}]}
"""
AT_WELL = "coins: {where: {place: well}, rules: [{type: coin, keep: 1, respawn: 1m}]}"


def near(game, at, radius):
    return [each for each in game.live() if dist(each.at, at) <= radius]


def test_a_horde_is_shared_evenly_on_the_map_and_on_top_of_nobody(island):
    game = island(HORDE)
    players = {"ann": [0, 0], "bob": [5000, 5000], "cy": [8000, 100]}
    game.stand(**players)
    game.wait("10s")
    assert [len(near(game, at, 120)) for at in players.values()] == [4, 4, 4]
    assert not any(near(game, at, 29.99) for at in players.values())
    assert all(min(each.at) >= 0 for each in game.live())
    assert game.why("horde")[:2] == (
        "limit",
        "It has 12 objects live and the limit is 12 (per_player).",
    )


def test_what_is_left_behind_goes_and_what_is_near_stays(island):
    game = island(HORDE)
    game.stand(ann=[500, 500], bob=[5000, 5000])
    game.wait("10s")
    stays = near(game, [5000, 5000], 200)
    game.stand(ann=[2000, 2000])
    game.wait("4s")
    assert game.live() == stays
    game.wait("10s")
    assert len(near(game, [2000, 2000], 120)) == 4
    game.report(left=["ann", "bob"])
    game.wait("4s")
    assert (game.count(), game.next_due()) == (0, None)


def test_a_seat_that_is_left_behind_is_no_loss(island):
    game = island("rare: {despawn_beyond: 100, limits: {total: 2}, rules: [{type: gem, keep: 2}]}")
    for at in ([500, 500], [7000, 7000]):
        game.stand(ann=at)
        game.wait("7s")
        assert len(near(game, at, 100)) == game.count() == 2


def test_standing_on_a_spawn_holds_it_back(island):
    game = island(AT_WELL.replace("rules", "away_from_players: 30, rules"))
    game.stand(ann=[4010, 4000])
    game.kill()
    game.wait("2m")
    assert game.why("coins")[:2] == (
        "no_location",
        "Found no position for coin at least 30 from every player.",
    )
    game.stand(ann=[4030, 4000])
    game.wait("3s")
    assert game.count() == 1


def test_guards_wait_for_what_they_guard(island):
    game = island("""
        a-guards: {where: {around: heli, radius: 5-20}, rules: [{type: wolf, count: 3}]}
        heli: {when: {once_after: 1h}, where: {place: well}, rules: [{type: heli}]}
    """)
    assert game.why("a-guards")[1] == "heli has no live object to put wolf round."
    game.wait("1h")
    assert [5 <= dist(each.at, [4000, 4000]) <= 20 for each in game.live("wolf")] == [True] * 3


def test_a_blocked_area_holds_until_it_is_lifted(island):
    game = island(
        AT_WELL + "\ncamps: {for_each: {tagged: camp}, rules: [{type: wolf, keep: 1, respawn: 1m}]}"
    )
    bases = {"fort": {"at": [4000, 4000], "radius": 5}, "wall": {"box": [[0, 7000], [9000, 9000]]}}
    game.report(blocked={"park": bases})
    game.kill()
    game.wait("1h")
    assert sorted(each.place for each in game.live()) == ["east", "south"]
    assert "blocked areas" in game.why("coins")[1]
    game.report(blocked={"park": {"fort": None, "wall": None}})
    assert game.count() == 4


def test_the_player_count_is_the_greater_of_the_two(island):
    game = island("")
    game.stand(ann=[1, 1], bob=[2, 2])
    game.report(players={"park": 1})
    assert game.describe().scenes.park.players == 2
    game.stand("forest-1", ann=[1, 1], bob=[2, 2])
    assert [game.describe().scenes[s].players for s in ("park", "forest-1")] == [1, 2]


@pytest.mark.parametrize(
    ("part", "told"),
    [
        ({"positions": [{"id": "b", "scene": "moon", "at": [1, 1]}]}, "scene 'moon'"),
        ({"positions": [{"id": "b", "scene": "park", "at": {"lat": 1, "lon": 1}}]}, "is written"),
        ({"blocked": {"park": {"x": {"polygon": [[0, 0], [9, 9], [9, 0], [0, 9]]}}}}, "crosses"),
    ],
)
def test_a_bad_report_says_why(island, part, told):
    with pytest.raises(Invalid, match=told):
        island("").report(**part)


def test_many_spots_are_each_held_once(island):
    places = {f"p{n}": {"tags": "loot", "area": {"at": [n, 0]}} for n in range(400)}
    rule = "{where: {spots: {tagged: loot}}, rules: [{type: coin, keep: 250, respawn: 1m}]}"
    game = island(f"a: {rule}\nb: {rule}", f"world: {{scenes: {{park: {{places: {places}}}}}}}")
    game.kill(spawner="a", number=30)
    assert len({each.place for each in game.live()}) == game.count() == 400


@pytest.mark.parametrize("pole", [False, True])
def test_near_is_right_across_the_date_line_and_at_a_pole(island, pole):
    camp, player = ((89.9996, 0), (89.9996, 180)) if pole else ((10, 179.9996), (10, -179.9996))
    world = f"""
    world:
      coordinates: geo
      scenes:
        forest-1: null
        forest-2: null
        park:
          area: null
          places: {{edge: {{tags: camp, area: {{at: {{lat: {camp[0]}, lon: {camp[1]}}}}}}}}}
    """
    game = island(
        "a: {for_each: {tagged: camp}, only_while: [player_within: 100], rules: [{type: gem}]}",
        world,
    )
    game.stand(ann={"lat": player[0] - 0.01, "lon": player[1]})
    assert game.count() == 0
    game.stand(ann={"lat": player[0], "lon": player[1]})
    assert game.count() == 1


def test_a_position_lapses_after_five_minutes(start):
    game = start("")
    game.stand(ann=[1, 1], bob=[2, 2])
    game.wait("4m")
    game.stand(bob=[2, 2])
    game.wait("61s")
    lapse_positions(game.backend, 100)
    assert game.describe().scenes.park.players == 1

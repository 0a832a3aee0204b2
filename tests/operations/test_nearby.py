"""A query by distance gives what a search of the whole snapshot would."""

import random

import pytest

from spawnworker.definition.geometry import distance
from spawnworker.operations.feed import nearby, positions
from spawnworker.operations.feed.nearby import Circle, snapshot_near
from spawnworker.operations.feed.positions import Positions
from spawnworker.store import objects
from tests.engine.harness import as_json

MOBS = """
wolves: {rules: [{type: wolf, keep: 150, respawn: 1s}]}
chests: {rules: [{type: chest, count: 20, contains: [{type: coin}]}]}
"""


def near(game, centre, radius, limit=None, scene="park", **filters):
    circle = Circle(centre, radius, limit)
    return as_json(snapshot_near(*game.address, scene, circle, **filters)).objects


def searched(game, centre, radius, limit=None, **filters):
    placed = [
        each for each in game.snapshot(scene="park", **filters) if each.at and not each.parent
    ]
    inside = [each for each in placed if distance(each.at, centre) <= radius]
    return sorted(inside, key=lambda each: (distance(each.at, centre), each.id))[:limit]


@pytest.mark.parametrize("seed", range(2))
def test_it_keeps_up_with_whatever_happens(start, monkeypatch, seed):
    monkeypatch.setattr(positions, "FEWEST_CHANGES_TO_SORT", 10)
    game, rolls, found = start(MOBS, "shards: 3"), random.Random(seed), 0
    for turn in range(25):
        some, spot = rolls.sample(list(game.objects), 8), [rolls.uniform(0, 50) for _ in "xy"]
        bag = {"bag": rolls.randbytes(3000).hex()}
        reports = [
            {"removed": some},
            {"moved": [{"id": id, "at": [spot[0] + n, spot[1]]} for n, id in enumerate(some)]},
            {
                "moved": [
                    {"id": id, "scene": rolls.choice(["park", "town"]), "at": spot} for id in some
                ]
            },
            {
                "moved": [
                    {"id": rolls.choice(game.live("wolf")).id, "parent": game.live("chest")[0].id}
                ]
            },
            {"added": [{"id": f"g-{turn}", "type": "bat", "scene": "park", "at": [*spot, 9]}]},
            {"updated": [{"id": id, "props": bag} for id in some]},
        ]
        game.report(**rolls.choice(reports))
        game.wait("500ms")
        question = tuple(spot), rolls.choice([0, 10, 30, 1000]), rolls.choice([None, 3])
        filters = rolls.choice([{}, {}, {"type": "chest"}, {"spawner": "wolves"}])
        answer = near(game, *question, **filters)
        assert answer == searched(game, *question, **filters)
        found += len(answer)
    assert found > 100


def test_after_the_first_it_decodes_only_its_answer(start, monkeypatch):
    game = start(MOBS)
    near(game, (0, 0), 1)
    game.kill(type="wolf")
    game.wait("1s")
    decoded, decode = [], objects._decode_thing
    monkeypatch.setattr(nearby, "live_things", None)
    monkeypatch.setattr(objects, "_decode_thing", lambda raw: decoded.append(1) or decode(raw))

    assert len(near(game, (20, 20), 1000, 5)) == len(decoded) == 5


def test_an_instance_that_was_started_again_is_read_again(start):
    game = start(MOBS)
    near(game, (0, 0), 1000)
    game.stop()
    again = start(MOBS, game=game.game, seed=2)
    assert near(again, (0, 0), 1000) == searched(again, (0, 0), 1000)


def test_maps_make_room_for_others(monkeypatch):
    monkeypatch.setattr(nearby, "MOST_POSITIONS", 1)
    maps = nearby.SceneMaps()
    first, second = (maps.of("game", "one", scene) for scene in "ab")
    for each in (first, second):
        each.positions.put("id", (0, 0))
    maps.of("game", "one", "c")
    assert maps.of("game", "one", "b") is second and maps.of("game", "one", "a") is not first


@pytest.mark.parametrize("centre", [(90, 0), (-89.9, 30), (0, 180), (10, -179.99), (48, 16)])
@pytest.mark.parametrize("radius", [0, 50_000, 2e6, 3e7])
def test_geo_positions_round_the_poles_and_over_the_date_line(centre, radius):
    rolls, index, at = random.Random(0), Positions(), {"lat": centre[0], "lon": centre[1]}
    points = {"centre": at}
    for number in range(500):
        spread = rolls.choice([0.5, 20, 180])
        lat = max(-89.99, min(89.99, centre[0] + rolls.uniform(-spread, spread)))
        lon = (centre[1] + rolls.uniform(-spread, spread) + 180) % 360 - 180
        points[str(number)] = {"lat": lat, "lon": lon}
    for id, point in points.items():
        index.put(id, point)

    found = [distance(points[id], at) for id in index.near(at, radius)]

    wanted = sorted(way for point in points.values() if (way := distance(point, at)) <= radius)
    assert [way for way in found if way <= radius] == pytest.approx(wanted, abs=0.5)

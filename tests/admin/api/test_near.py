import pytest


def test_nearest_first_within_the_radius_and_the_limit(api):
    spots = {"g-far": [100, 130], "g-near": [100, 101, 50], "g-rim": [103, 104], "g-out": [0, 999]}
    added = [{"id": id, "type": "pearl", "scene": "cove", "at": at} for id, at in spots.items()]
    api("POST I/reports", {"added": added})

    def ids(query):
        return [each["id"] for each in api(f"GET I/objects?scene=cove&{query}")["objects"]]

    assert ids("near=100,100&radius=50") == ["g-near", "g-rim", "g-far"]
    assert ids("near=100,100&radius=5") == ids("near=100,100&radius=50&limit=2")
    assert ids("near=-100.5,1e2&radius=5") == []


def test_a_geo_world_is_asked_in_latitude_and_longitude_and_metres(empty):
    spots = {"g-east": 179.999, "g-west": -179.998, "g-far": 179.9}
    world = {"coordinates": "geo", "types": {"buoy": {}}, "scenes": {"sea": {}}}
    empty("PUT G", {"game": empty.game, "world": world})
    empty("PUT I", expect=201)
    added = [
        {"id": id, "type": "buoy", "scene": "sea", "at": {"lat": 10, "lon": lon}}
        for id, lon in spots.items()
    ]
    empty("POST I/reports", {"added": added})

    found = empty("GET I/objects?scene=sea&near=10,-180&radius=500")["objects"]

    assert [each["id"] for each in found] == ["g-east", "g-west"]
    assert "LAT,LON" in empty("GET I/objects?scene=sea&near=180,10&radius=5", expect=422)["detail"]


@pytest.mark.parametrize(
    "query",
    [
        "near=1,2&radius=3",
        "scene=quay&near=1,2",
        "scene=quay&limit=3",
        *(f"scene=quay&near={near}&radius=3" for near in ("1", "1,2,3", "nan,1", "1,inf", "a,b")),
        *(f"scene=quay&near=1,2&radius={radius}" for radius in ("-1", "nan", "inf")),
    ],
)
def test_a_wrong_circle_is_refused(api, query):
    api(f"GET I/objects?{query}", expect=422)


def test_a_players_feed_leaves_out_the_gifts_of_others(api):
    cursor = api.cursor()
    for player in ("ada", "bo"):
        api("POST I/events", {"name": "new_player", "player": {"id": player}})
    api("POST I/spawners/crabs/despawn")

    events = api.feed(cursor, player="bo")["events"]

    assert [each.get("player") for each in events] == ["bo", None, None, None]

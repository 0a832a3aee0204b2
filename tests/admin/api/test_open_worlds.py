"""Copies, positions and blocked areas, over HTTP."""

import pytest


def camps(name):
    places = {
        name: {"area": {"at": [x, 0], "radius": 5}, "tags": ["camp"]}
        for name, x in (("east", 400), ("west", -400))
    }
    return {
        "game": name,
        "world": {
            "types": {"wolf": {"kind": "mob"}},
            "scenes": {"wild": {"area": {"box": [[-500, -500], [500, 500]]}, "places": places}},
        },
        "spawners": {
            "packs": {
                "scene": "wild",
                "for_each": {"tagged": "camp"},
                "only_while": [{"player_within": 50}],
                "rules": [{"type": "wolf", "keep": 2, "respawn": "1h"}],
            }
        },
    }


def at(player, *point):
    return {"id": player, "scene": "wild", "at": point}


@pytest.fixture
def wild(empty):
    empty("PUT G", camps(empty.game))
    empty("PUT I", expect=201)
    return empty


def test_a_game_server_wakes_a_copy_and_commands_pick_one(wild):
    def live():
        return [wild(f"GET I/spawners/packs?copy={copy}")["live"] for copy in ("east", "west")]

    server = wild.acting_as("game_server", wild.game, instances="one")
    server("POST I/reports", {"positions": [at("ada", 400, 0)]})
    assert wild("GET I/spawners/packs")["copies"] == {"full": 1, "condition": 1}
    server("POST I/reports", {"positions": [at("bob", -400, 0)]})

    assert wild("POST I/spawners/packs/despawn?copy=east")["despawned"] == 2
    assert live() == [0, 2]
    timer = wild("GET I/spawners/packs?copy=east")["timers"][0]["id"]
    soon = {"due_at": "2020-01-01T00:00:00Z"}
    wild(f"PUT I/spawners/packs/timers/{timer}", soon, expect=422)
    wild(f"PUT I/spawners/packs/timers/{timer}?copy=east", soon)
    assert live() == [1, 2]

    wild("POST I/spawners/packs/pause?copy=west")
    assert wild("GET I/spawners/packs")["copies"] == {"respawning": 1, "paused": 1}
    wild("POST I/spawners/packs/resume?copy=west")
    assert len(wild("POST I/spawners/packs/run?copy=east")["objects"]) == 1
    wild("GET I/spawners/packs?copy=north", expect=404)


@pytest.mark.parametrize(
    "wrong",
    [
        '"positions": [{"id": "bob", "scene": "wild", "at": [NaN, 0]}]',
        '"positions": [{"id": "bob", "scene": "wild", "at": [1e999, 0]}]',
        '"positions": [{"id": "bob", "scene": "wild", "at": {"lat": 1, "lon": 2}}]',
        '"positions": [{"id": "bob", "scene": "nowhere", "at": [0, 0]}]',
        '"positions": [{"id": "bob", "scene": "wild"}]',
        '"blocked": {"nowhere": {"base": {"at": [0, 0], "radius": 5}}}',
        '"blocked": {"wild": {"base": {"at": {"lat": 1, "lon": 2}, "radius": 5}}}',
        '"blocked": {"wild": {"base": {"at": [0, 0], "radius": -5}}}',
        '"blocked": {"wild": {"base": {"polygon": [[0, 0], [9, 9], [0, 9], [9, 0]]}}}',
    ],
)
def test_a_wrong_position_or_area_changes_nothing(wild, wrong):
    wild("POST I/reports", {"positions": [at("ada", 400, 0)]})
    before = wild("GET I"), wild("GET I/objects")
    wild("POST I/reports", f'{{"left": ["ada"], "facts": {{"storm": true}}, {wrong}}}', expect=422)
    assert (wild("GET I"), wild("GET I/objects")) == before

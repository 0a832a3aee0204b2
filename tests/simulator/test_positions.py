"""Players with positions, and spawners with copies."""

from pathlib import Path
from random import Random

import pytest

from spawnworker.definition.geometry import distance
from spawnworker.definition.model import Scene
from spawnworker.definition.parsing import parse
from spawnworker.simulator.comparison import compare
from spawnworker.simulator.walkers import Walkers
from tests.engine.harness import START, checked, game_file, moment

CAMPS = """world: {scenes: {park: {places: {
    east: {tags: camp, area: {at: [90, 50], radius: 2}},
    west: {tags: camp, area: {at: [10, 50], radius: 2}}}}}}"""
WOLVES = """camps: {for_each: {tagged: camp}, only_while: [{player_within: 10}], otherwise: despawn,
    rules: [{type: wolf, keep: 1, respawn: 5m}]}"""


def test_a_script_moves_players_and_blocks_areas(simulator):
    simulator.game(WOLVES, CAMPS)
    script = """
    - {after: 0s, blocked: {park: {hut: {at: [90, 50], radius: 9}}}}
    - {after: 10m, positions: [{id: 007, scene: park, at: [10, 55]}]}
    - {after: 20m, positions: [{id: 007, scene: park, at: [90, 55]}]}
    - {after: 30m, blocked: {park: {hut: null}}}
    - {after: 50m, left: [007]}
    """
    assert (
        simulator.story("--for 1h", script) == "08:10 +wolf, 08:20 -wolf, 08:30 +wolf, 08:50 -wolf"
    )
    (row,) = simulator.summary("--for 40m", script)["spawners"]
    assert (row["runs"], row["spawned"], row["live"]) == (2, 2, 1)
    assert "of 2 copies" in row["why"]["text"]


def test_players_wander_where_the_game_uses_positions(simulator):
    simulator.game(WOLVES, CAMPS)
    assert simulator.events("--for 2h") == []
    events = simulator.events("--for 2h --players 1")
    assert {e["object"]["place"] for e in events if e["kind"] == "spawned"} == {"east", "west"}
    assert "removed" in {event["kind"] for event in events}
    assert simulator.events("--for 2h --players 1") == events
    simulator.output("--for 1h --players 2 --report out.html --seeds 2")
    assert "walk about at random" in Path("out.html").read_text("utf-8")


def test_wanderers_come_and_leave(simulator):
    simulator.game(
        "own: {for_each: player, only_while: [{players_at_least: 1}], otherwise: despawn, "
        "where: {near_players: 1-5}, rules: [{type: bat, keep: 1}]}"
    )
    script = "- {after: 5m, until: 605s, wander: {scene: park, players: 2}}"
    assert simulator.story("--for 1h", script) == "08:05 +bat, 08:05 +bat, 08:10 -bat, 08:10 -bat"


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("positions: [{id: a, scene: prak, at: [1, 1]}]", "[0].positions[0].scene: unknown scene"),
        ("positions: [{id: a, scene: park, at: {lat: 1, lon: 1}}]", "is written [x, y]"),
        ("blocked: {prak: {a: null}}", "did you mean 'park'"),
        ("blocked: {park: {a: {radius: 1}}}", "an area has exactly one of"),
        ("wander: {scene: prak}", "did you mean 'park'"),
        ("wander: {scene: castle}", "no area for players to wander in"),
        ("{wander: {scene: park}, run: camps}", "a step of its own"),
    ],
)
def test_a_faulty_step_is_named(simulator, step, said):
    simulator.game(WOLVES, CAMPS)
    error = simulator.error("--for 1m", f"- {step}")
    assert "script.yaml:1" in error
    assert said in error


@pytest.mark.parametrize("at", [[0, 0], {"lat": 60, "lon": 179.999}])
def test_walkers_keep_their_speed_and_stay_in_the_scene(at):
    walkers = Walkers(parse(Scene, {"area": {"at": at, "radius": 500}}), ["a"], 2, Random(1))
    path = [walkers.walk(10)["a"] for _ in range(500)]
    strides = list(map(distance, path, path[1:]))
    assert max(strides) == pytest.approx(20, rel=0.01)
    assert sum(strides) > 5000
    assert all(distance(at, each) <= 501 for each in path)


@pytest.mark.parametrize(
    "spawner",
    [WOLVES, "camps: {scene: [park, 'to*'], rules: [{type: wolf, keep: 1, respawn: 1h}]}"],
)
def test_the_editor_s_forecast_counts_all_copies(spawner):
    game = checked(game_file(spawner, CAMPS)).game
    comparison = compare(None, game, "camps", start=moment(START), players=2)
    (wolves,) = comparison.after.types
    assert wolves.peak == 2

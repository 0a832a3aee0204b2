"""The store adds nothing to the engine and takes nothing away."""

import json
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given

from spawnworker.definition import load
from spawnworker.definition.geometry.nearby import circle_round
from spawnworker.engine.model.inputs import Start
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.script import read_script
from spawnworker.simulator.simulation import rulebook_of
from tests.engine.harness import START, InMemory, as_json, moment, ms
from tests.engine.histories import Director, aliases, examples, scenarios
from tests.operations.harness import Stored

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))


def stories(events):
    """Each object's events, ids aside. The feed orders no more than that across shards."""
    names = aliases(events)

    def renamed(value):
        if isinstance(value, dict):
            return {
                key: names.get(each) if key in ("id", "parent") else renamed(each)
                for key, each in value.items()
            }
        return list(map(renamed, value)) if isinstance(value, list) else value

    found = defaultdict(list)
    for event in events:
        found[names.get((event.object or event).id, event.spawner)].append(renamed(event))
    return found


def detail_of(game, spawner):
    detail, names = game.detail(spawner), aliases(game.events)
    return detail | {"timers": [timer | {"lost": names.get(timer.lost)} for timer in detail.timers]}


def without_owner(each):
    """An object can change hands, or lose its slot, with no event that says so."""
    unsaid = ("spawner", "expires_at", "slot", "z_range")
    return {key: value for key, value in each.items() if value is not None and key not in unsaid}


def test_any_history_gives_the_same_feed_and_a_snapshot_that_matches_it(timeless_backend):
    @examples(20)
    @given(scenarios(20))
    def check(scenario):
        document, history = scenario
        simulated, stored = InMemory(document), Stored(timeless_backend, document)
        try:
            for step in history:
                Director(simulated).play(*step)
                Director(stored).play(*step)
                snapshot = {each.id: without_owner(each) for each in stored.snapshot()}
                assert snapshot == {id: without_owner(o) for id, o in stored.objects.items()}
            assert stories(stored.events) == stories(simulated.events)
            assert stored.describe().scenes == simulated.describe().scenes
            for name in stored.document["spawners"]:
                assert detail_of(stored, name) == detail_of(simulated, name)
        finally:
            stored.stop()

    check()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_simulator_gives_the_objects_that_the_workers_do(timeless_backend, path, tmp_path):
    file, events = load(path.read_bytes(), path.name), []
    script = tmp_path / "script.yaml"
    # Some games spawn nothing until a player comes to one of their places.
    scenes = file.game.world.scenes.items()
    places = ((name, each.area) for name, scene in scenes for each in scene.places.values())
    first = [(scene, circle_round(area)[0]) for scene, area in places if area][:1]
    positions = [{"id": "ann", "scene": scene, "at": at} for scene, at in first]
    arrival = [{"after": "1500ms", "positions": positions}] if positions else []
    script.write_text(json.dumps([*arrival, {"after": "301s", "remove": {}}]))
    start = moment(START)
    scenario = Scenario(
        rulebook_of(file), start, start + ms("20m"), read_script(script, file.game), Start()
    )
    scenario.begin(7, lambda new: events.extend(as_json(new))).play(scenario.end)

    stored = Stored(timeless_backend, file.document, seed=7)
    stored.wait("1500ms")
    stored.report(positions=positions)
    stored.wait("299500ms")
    stored.kill(parent=None)
    stored.wait("898999ms")
    stored.stop()
    assert stored.feed("spawned")
    assert stories(stored.events) == stories(events)

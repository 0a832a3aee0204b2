"""The examples with scripts play as their comments say."""

import json
from collections import Counter
from math import dist

from click.testing import CliRunner

from spawnworker.cli import main
from tests.definition.games import ROOT


def events_of(name, length):
    game, script = ROOT / f"examples/{name}.yaml", ROOT / f"examples/scripts/{name}.yaml"
    options = f"--start 2027-01-04T12:00Z --for {length} --events".split()
    result = CliRunner().invoke(main, ["simulate", str(game), "--script", str(script), *options])
    assert (result.exit_code, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def spawned(events):
    return [event["object"] | {"time": event["time"]} for event in events if "object" in event]


def taken(events):
    objects = {each["id"]: each for each in spawned(events)}
    return [objects[event["id"]] for event in events if event.get("reason") == "reported"]


def test_on_the_island_a_base_blocks_loot_and_stepping_away_brings_no_bandit_back():
    events = events_of("driftwood-island", "2h")
    assert len({each["spawner"] for each in spawned(events)}) == 6
    at_the_farm = [
        each for each in spawned(events) if dist(each.get("at", [0, 0])[:2], [430, 605]) < 60
    ]
    assert "2027-01-04T12:00" <= max(each["time"] for each in at_the_farm) < "2027-01-04T12:30"
    # Thirty raids in an hour, on three bandits who each take 15 minutes to return.
    assert Counter(each.get("place") for each in taken(events))["quarry"] == 3 * 4


def test_in_the_city_logging_in_again_gives_no_more_than_the_hourly_limit():
    events = events_of("city-hunt", "1h")
    assert {each["spawner"] for each in spawned(events)} == {"landmarks", "parks", "sprites"}
    assert 0 < Counter(each.get("owner") for each in taken(events))["leo"] <= 12

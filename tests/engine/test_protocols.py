"""What the types cannot hold: conditions name all that they read, and only standby moves."""

import re
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import spawnworker
from spawnworker.definition import parse_rule
from spawnworker.definition.model import Condition
from spawnworker.definition.model.topics import FactChange, Life, Nearness, ObjectCount, PlayerCount
from tests.engine.harness import moment, yaml

EVERY_KIND = parse_rule(
    yaml("""
    type: coin
    only_if:
      - {players_at_least: 2}
      - {player_within: 10}
      - {objects: wolf, at_least: 1}
      - {alive: boss}
      - {fact: open}
      - {scene_fact: open, above: 2}
      - {period: night}
      - {difficulty: hard}
      - {species: elf}
      - {time_between: 10:00-11:00}
      - {during: {from: 2027-01-05}}
      - {during: {cron: '0 * * * *', for: 5m}}
      - {all: [{fact: a}, {alive: b}]}
      - {any: [{fact: a}, {alive: b}]}
      - {not: {players_at_least: 1}}
    """)
).only_if


class Spy:
    """Surroundings that note the topic of each thing that is read."""

    time, zone = moment("2027-01-04T08:00Z"), ZoneInfo("UTC")

    def __init__(self):
        self.read = set()

    def fact(self, name, in_scene):
        self.read.add(FactChange("park" if in_scene else None, name))

    def players(self):
        return self.read.add(PlayerCount("park")) or 0

    def is_player_near(self, within, stay):
        return self.read.add(Nearness("park")) or False

    def objects(self, type):
        return self.read.add(ObjectCount("park", type)) or 0

    def live(self, spawner):
        return self.read.add(Life(spawner)) or 0

    def period_by_clock(self):
        return "day", None

    def difficulties(self):
        return "easy", ("easy", "hard")

    def has_occasion(self):
        return False

    def species(self):
        return None


def kinds_of(base):
    """By name, since making a dataclass with slots leaves a second class behind."""
    own = {base.__name__} if not base.__abstractmethods__ else set()
    return own.union(*map(kinds_of, base.__subclasses__()))


def test_every_kind_of_condition_is_tried_below():
    assert {type(condition).__name__ for condition in EVERY_KIND} == kinds_of(Condition)


@pytest.mark.parametrize("condition", EVERY_KIND, ids=repr)
def test_a_condition_waits_for_exactly_what_it_reads(condition):
    spy = Spy()
    condition.examine(spy)
    assert set(condition.topics("park")) == spy.read


def test_only_standby_changes_what_a_spawner_stands_by_for():
    move = re.compile(
        r"state\.(waiting|resting|withdrawn|emptied|recheck|held|asleep)\b[\w., ]* = "
    )
    sources = Path(spawnworker.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if move.search(path.read_text())] == ["standby.py"]

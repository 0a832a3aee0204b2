"""Running games that several benchmarks need. The costly ones are set up once in a run."""

import random
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

import msgspec

from tests.benchmarks import games
from tests.benchmarks.games import INSTANCES, SPAWNERS
from tests.benchmarks.harness import aging
from tests.benchmarks.harness.api import Game, side_by_side
from tests.benchmarks.harness.backlog import Backlog
from tests.benchmarks.harness.checks import Work, require

PACK = "data/l2j-c4/spawns"
PACK_NPCS_BY_DAY = 32_408
FLEET = 10_000


def second_runs(lab, file, instances, product=None, **options):
    """A variant of the standard game, with each spawner's second run due."""
    objects = len(file["spawners"]) * games.OBJECTS_PER_RUN
    work = Work(instances, spawned=objects, live=2 * objects)
    return Backlog(product or lab.product, file, work, **options)


@cache
def standard_backlog(lab):
    return second_runs(lab, games.game("standard"), lab.scaled(INSTANCES))


def burst_rate(lab):
    """Runs a second on the standard workload, as this machine is now."""
    backlog = standard_backlog(lab)
    seconds = median(backlog.trial().seconds for _ in range(lab.few_trials))
    lab.product.reset()
    return backlog.work.instances * SPAWNERS / seconds


def kill_everything(game, names):
    side_by_side(lambda name: game.report(name, removed=game.ids(name)), names)
    time.sleep(1)  # the respawn delay


@dataclass
class Subject:
    """A running instance, and one of its game's spawners with that spawner's scene and type."""

    game: Game
    file: Path
    instance: str
    spawner: str
    scene: str
    type: str

    @classmethod
    def of(cls, lab, file, facts=None):
        document = msgspec.yaml.decode(file.read_bytes())
        game = Game(lab.product.api, document["game"])
        game.apply(file.read_bytes())
        game.start("i0", facts=aging.usual_facts(lab) | (facts or {}))
        name, spawner = next(iter(document["spawners"].items()))
        return cls(game, file, "i0", name, spawner["scene"], spawner["rules"][0]["type"])

    @property
    def path(self):
        return self.game.at(self.instance)


def made_up(lab, document):
    file = lab.folder / f"{document['game']}.json"
    file.write_bytes(msgspec.json.encode(document))
    return Subject.of(lab, file)


@cache
def pack_file(lab):
    file = lab.folder / "c4.yaml"
    lab.product.command("import", "l2j", lab.shared(PACK), "--game", "c4", "-o", file)
    return file


def pack(lab):
    return Subject.of(lab, pack_file(lab), facts={"period": "day"})


def quiet_fleet(lab, instances):
    """Instances of 100 spawners, each with one object and its next run a day away."""
    lab.product.reset()
    document = games.game("fleet", spawners=100, scenes=10, rule={"count": 1}, when={"every": "1d"})
    subject = made_up(lab, document)
    subject.game.start_many(instances)
    require(sum(subject.game.live().values()), 100 * instances, "objects in the fleet")
    lab.product.database.settle()
    return subject


def large_fleet(lab):
    """A million spawner copies."""
    subject, saved = _saved_large_fleet(lab)
    lab.product.hold_ticks()
    lab.product.database.restore(saved)
    lab.product.release_ticks()
    return subject


@cache
def _saved_large_fleet(lab):
    return quiet_fleet(lab, lab.scaled(FLEET)), lab.product.database.save()


class Hunter:
    """Reports deaths in one instance, picked at random, and refills it when they run out."""

    def __init__(self, lab, subject, caller):
        self._lab, self._subject, self._caller = lab, subject, caller
        self._living, self._random = [], random.Random(0)

    def kill(self, count=1, headers=None):
        """Returns the seconds that the report took."""
        if len(self._living) < count:
            self._refill()
        ids = [self._living.pop() for _ in range(count)]
        path = f"{self._subject.path}/reports"
        seconds = self._caller.timed("POST", path, {"removed": ids}, headers)
        require(sorted(self._caller.answer["removed"]), sorted(ids), "removals won")
        return seconds

    def _refill(self):
        game, path = self._subject.game, self._subject.path
        for scene in game.api.call("GET", path)["scenes"]:
            game.api.send("POST", f"{path}/scenes/{scene}/repopulate")
        aging.age(self._lab, game, [self._subject.instance])
        self._living = game.ids(self._subject.instance)
        self._random.shuffle(self._living)

"""A small game, with the file that a designer keeps of it."""

from collections import Counter
from copy import deepcopy

from spawnworker.definition import check_document, read_document
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.operations import feed, games
from spawnworker.operations.running import instances, status
from spawnworker.operations.running.write_instance import Call, perform

FILE = b"""
world:
  types: {coin: {}, wolf: {kind: mob}, flag: {}}
  scenes:
    field: {area: {at: [0, 0], radius: 50}}
kits:
  purse: [{type: coin, count: 2}]
spawners:
  wolves:
    scene: field
    rules: [{type: wolf, keep: 5, respawn: 10m}]
  coins:
    scene: field
    lifetime: 1h
    rules: [{kit: purse}]
"""


def pack(size):
    return {"scene": "field", "rules": [{"type": "wolf", "keep": size, "respawn": "10m"}]}


def told(applied):
    return [(change.action, change.name) for change in applied.changes]


class Meadow:
    def __init__(self, backend, name, time=0):
        self.backend, self.name, self.time = backend, name, time
        self.file = {"game": name, **read_document(FILE, "meadow.yaml")}
        self.spawners = self.file["spawners"]

    def apply(self, file=None, **options):
        checked = check_document(deepcopy(file or self.file))
        return games.apply(self.backend, self.name, checked, "ci", **options)

    def put(self, name, document, **options):
        return games.put_spawner(self.backend, self.name, name, document, "ada", **options)

    def delete(self, name, **options):
        return games.delete_spawner(self.backend, self.name, name, "ada", **options)

    def restore(self, name, number, **options):
        return games.restore(self.backend, self.name, name, number, "ada", **options)

    def export(self):
        return deepcopy(games.export(self.backend, self.name))

    @property
    def revision(self):
        return games.current(self.backend, self.name)[1]

    def start(self, instance):
        instances.start(self.backend, self.name, instance, Start(), "test")

    def report(self, instance="one", **keys):
        perform(self.backend, self.name, instance, TakeReport(Report(**keys)), Call("test"))

    def objects(self, instance="one", **filters):
        self.report(instance)  # any call does the work that is due
        return feed.snapshot(self.backend, self.name, instance, **filters).objects

    def ids(self, **filters):
        return {each.id for each in self.objects(**filters)}

    def census(self, instance="one"):
        return Counter(each.type for each in self.objects(instance))

    def why(self, spawner, instance="one"):
        return status.spawner(self.backend, self.name, instance, spawner).why

"""One instance under a made-up clock, seen as a game server sees it: through its feed."""

import copy
from collections import Counter
from datetime import datetime

import msgspec

from spawnworker.definition import check_document, read_document
from spawnworker.definition.calendar import from_ms, to_ms
from spawnworker.definition.revision import revise
from spawnworker.definition.times import read_duration
from spawnworker.engine.commands.instance import ChangeVersion, EndRates, LoadRule, StartRate
from spawnworker.engine.commands.playing import SendEvent, TakeReport
from spawnworker.engine.commands.spawners import (
    DespawnObjects,
    RepopulateScene,
    RescheduleTimer,
    RunSpawners,
    SetPaused,
    just,
)
from spawnworker.engine.model.events import encode
from spawnworker.engine.model.inputs import (
    GameEvent,
    Load,
    MoveTimer,
    Report,
    Selection,
    SetRate,
    Start,
    Upgrade,
)
from spawnworker.engine.model.state import SALT_LENGTH, locate
from spawnworker.engine.queries import totals
from spawnworker.engine.queries.history import history_of
from spawnworker.engine.queries.instance import view_of
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.step import Step, new_shards

START = "2027-01-04T08:00Z"  # a Monday

# With two or three shards, the park and the town are in different ones.
BASE = """
game: test
world:
  difficulties: [easy, normal, hard]
  types:
    coin: {name: Coin}
    gem: {}
    chest: {kind: structure}
    wolf: {kind: mob}
    bat: {kind: mob}
  scenes:
    park: {name: Park, area: {box: [[0, 0], [100, 100]]}, repopulate_every: 5m}
    town: {area: {at: [1000, 1000], radius: 50}}
    castle:
      places:
        gate: {}
        yard: {}
        chapel: {flags: [no_roam]}
        vault: {flags: [no_load]}
        moat: {flags: [water]}
      paths:
        round: [gate, chapel, vault, moat]
"""


def yaml(text):
    return read_document(text.encode(), "test.yaml") or {}


def ms(duration):
    return read_duration(duration)


def moments(durations):
    return [ms(each) for each in durations.split()]


def moment(text):
    return to_ms(datetime.fromisoformat(text))


class Json(dict):
    """A key that was left out reads as None."""

    __getattr__ = dict.get


def as_json(answer):
    """What a client would get, whether the answer is encoded already or not."""
    return _wrapped(msgspec.json.decode(answer if isinstance(answer, bytes) else encode(answer)))


def _wrapped(value):
    if isinstance(value, dict):
        return Json({key: _wrapped(each) for key, each in value.items()})
    return [_wrapped(each) for each in value] if isinstance(value, list) else value


def overlaid(document, patch, depth):
    """Mappings merge down to that depth, and a null deletes."""
    merged = dict(document)
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        elif depth > 1 and isinstance(value, dict):
            merged[key] = overlaid(merged.get(key, {}), value, depth - 1)
        else:
            merged[key] = value
    return merged


def game_file(spawners="", rest="", base=None):
    """A game with these spawners, which are in the park unless they say otherwise."""
    document = overlaid(base or yaml(BASE), yaml(rest), 4)
    merged = overlaid(document.get("spawners", {}), yaml(spawners), 2)
    return document | {"spawners": {name: {"scene": "park"} | s for name, s in merged.items()}}


def checked(document):
    result = check_document(copy.deepcopy(document))
    result.valid()
    return result


def play(spawners="", rest="", **options):
    return InMemory(game_file(spawners, rest), **options)


class Played:
    """What a test can do and see. Times are milliseconds since the instance's start."""

    def __init__(self, document, at):
        self.document = document
        self.started_at = self.now = moment(at)
        self.events = []
        self.objects = {}

    def follow(self, events):
        """Keep the live objects as a client does, and hold the feed to its promises."""
        for event in events:
            self.events.append(event)
            if event.kind == "spawned":
                assert event.object.id not in self.objects
                assert event.object.parent is None or event.object.parent in self.objects
                self.objects[event.object.id] = Json(event.object)
            elif event.kind == "removed":
                del self.objects[event.id]
            elif event.kind == "moved":
                where = {key: event.get(key) for key in ("scene", "place", "at", "parent")}
                self.objects[event.id].update(where)
            elif event.kind == "updated":
                self.objects[event.id]["props"] = event.props

    def since_start(self, time):
        return None if time is None else moment(time) - self.started_at

    def live(self, type=None, **keys):
        """Oldest first."""
        keys |= {"type": type} if type else {}
        return [o for o in self.objects.values() if all(o.get(k) == v for k, v in keys.items())]

    def count(self, type=None, **keys):
        return len(self.live(type, **keys))

    def census(self):
        return Counter(each.type for each in self.live())

    def feed(self, kind):
        return [event for event in self.events if event.kind == kind]

    def spawned(self, type=None):
        return [e.object for e in self.feed("spawned") if type in (None, e.object.type)]

    def births(self, type=None):
        return [self.since_start(each.spawned_at) for each in self.spawned(type)]

    def removals(self):
        return [(self.since_start(event.time), event.reason) for event in self.feed("removed")]

    def report(self, **parts):
        return self.perform(TakeReport(Report(**parts)))

    def stand(self, scene="park", **players):
        """Report where these players are."""
        self.report(positions=[{"id": id, "scene": scene, "at": at} for id, at in players.items()])

    def send(self, name, **keys):
        return self.perform(SendEvent(GameEvent(name=name, **keys))).objects

    def run(self, spawner):
        return self.perform(RunSpawners(just(spawner))).objects

    def repopulate(self, scene="park"):
        return self.perform(RepopulateScene(scene)).objects

    def load(self, **keys):
        return self.perform(LoadRule(Load(**keys))).objects

    def despawn(self, spawner):
        self.perform(DespawnObjects(just(spawner), "gm"))

    def pause(self, spawner=None, **keys):
        return self.perform(
            SetPaused(just(spawner) if spawner else Selection(**keys), True)
        ).spawners

    def resume(self, spawner=None, **keys):
        return self.perform(
            SetPaused(just(spawner) if spawner else Selection(**keys), False)
        ).spawners

    def move_timer(self, spawner, timer, to):
        due = MoveTimer(due_at=from_ms(self.started_at + ms(to)))
        self.perform(RescheduleTimer(spawner, timer, due))

    def set_rate(self, rate, length, scene=None):
        self.perform(StartRate(SetRate(**{"rate": rate, "for": length, "scene": scene})))

    def clear_rate(self, scene=None):
        self.perform(EndRates(scene, only=True))

    def upgrade(self, version=None):
        self.perform(ChangeVersion(Upgrade(version=version)))

    def kill(self, type=None, number=None, **keys):
        """Report the oldest that match as removed."""
        return self.report(removed=[each.id for each in self.live(type, **keys)[:number]])

    def add(self, type, number=1, scene="park"):
        ids = [f"g-{len(self.events)}-{index}" for index in range(number)]
        self.report(added=[{"id": id, "type": type, "scene": scene} for id in ids])
        return ids

    def edit(self, spawners="", rest="", **flags):
        """Lay these keys over the game file and apply it. A null takes a key away."""
        return self.apply(game_file(spawners, rest, self.document), **flags)

    def why(self, spawner, copy=None):
        """The code, the sentence, and when that changes."""
        why = self.detail(spawner, copy).why
        return why.code, why.text, self.since_start(why.changes_at)

    def seats(self, spawner):
        """The live, timed, owed and empty seats of its first `keep` rule."""
        seats = self.detail(spawner).seats[0]
        return seats.live, seats.timed, seats.owed, seats.empty

    def timers(self, spawner):
        respawns = [timer for timer in self.detail(spawner).timers if timer.id != "run"]
        return [self.since_start(timer.due_at) for timer in respawns]


class InMemory(Played):
    def __init__(self, document, at=START, name="one", seed=1, **options):
        super().__init__(document, at)
        self.rulebook = Rulebook(self._revised(None, document))
        start = Start(seed=seed, **options)
        self._shards = new_shards(self.rulebook, name, start, seed, self.now)
        self._unread = []
        for shard in self._shards:
            shard.events = self._unread
        self._step = Step(self.rulebook, self._shards, self.now, "0" * SALT_LENGTH)
        self._step.start(start)
        self.work()

    def wait(self, duration):
        """Let time pass with every piece of work on time, that of the last moment included."""
        self.now += ms(duration)
        self._step.pass_time(self.now)
        self.work()

    def stall(self, duration):
        """Let time pass with no worker running."""
        self._step.now = self.now = self.now + ms(duration)

    def work(self):
        self._step.work()
        self.follow(as_json(self._unread))
        self._unread.clear()

    def apply(self, document, *, work=True, **flags):
        revision = self._revised(self.rulebook.revision, document, **flags)
        self.document, self.rulebook = document, Rulebook(revision, self.rulebook)
        self.last_flags = flags
        self._step.add_save(self.rulebook)
        if work:
            self.work()

    def detail(self, spawner, copy=None):
        saved = self.rulebook.named(spawner)
        return as_json(self._step.look(lambda context: totals.detail(context, saved, copy)))

    def next_due(self):
        return self._step.next_due()

    def describe(self):
        return as_json(self._step.look(view_of))

    def history(self, id):
        shard, key = locate(id, len(self._shards))
        thing = self._shards[shard].pages[key].holding(id)
        return as_json(history_of(self.rulebook.revision, thing))

    def _revised(self, previous, document, **flags):
        file = checked(document)
        return revise(previous, file.game, file.document, **flags)[0]

    def perform(self, command):
        self._step.work(before_now=True)
        answer = as_json(self._step.act(command.apply))
        self.work()
        return answer

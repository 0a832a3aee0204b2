"""What holds for any game and any history, worked out from the feed alone."""

from collections import Counter, defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

from hypothesis import given

from spawnworker.definition.model.caps import types_in
from tests.engine.harness import InMemory, moment
from tests.engine.histories import Director, examples, scenarios

FREE_TO_SPAWN = ("finished", "respawning", "full", "waiting_for_event", "scheduled")


class Audited(InMemory):
    """Checks each limit as each object appears, and keeps its own books on who owns what."""

    def __init__(self, document):
        self.owners = {}
        self.mortal = set()
        self.corrects = False
        self.taken_away = set()
        self.quotas = defaultdict(Counter)
        super().__init__(document)

    def follow(self, events):
        for event in events:
            super().follow([event])
            if event.kind == "spawned" and event.object.spawner:
                self._check_caps(event.object)
            if event.kind == "spawned" and event.object.parent is None:
                self._note_birth(event.object)
            elif (
                event.kind == "moved"
                and self.objects[event.id].type != "wolf"
                and not self.corrects
            ):
                self.owners.pop(event.id, None)
            elif event.kind == "removed":
                self._note_removal(event)

    def report(self, **parts):
        self.corrects = "corrected" in parts
        return super().report(**parts)

    def apply(self, document, **flags):
        before = self.rulebook.revision
        super().apply(document, work=False, **flags)
        after = self.rulebook.revision
        for id, owner in self.owners.items():
            if after.spawners[owner].deleted:
                self.mortal.discard(id)
            elif before.spawners[owner].deleted and self.objects[id].expires_at:
                self.mortal.add(id)
        self.work()

    def _check_caps(self, new):
        """What the game has rejected is placed again, whatever else has come meanwhile."""
        if self.history(new.id).history[0].cause == "rejection":
            return
        game = self.rulebook.revision.game
        for name, cap in game.caps.items():
            if new.type in (types := types_in(cap.of, game.world.types)):
                where = {"scene": new.scene} if cap.in_scene else {}
                live = sum(self.count(type, **where) for type in types)
                assert live <= (cap.in_scene or cap.in_instance), name

    def _note_birth(self, new):
        if new.spawner is None:
            return
        self.owners[new.id] = owner = self.rulebook.named(new.spawner).id
        if new.expires_at:
            self.mortal.add(new.id)
        cause = self.history(new.id).history[0].cause
        local = datetime.fromisoformat(new.spawned_at).astimezone(
            ZoneInfo(self.document["time_zone"])
        )
        periods = {"per_hour": f"{local:%d %H}", "per_day": f"{local:%d}", "total": ""}
        quotas = self.quotas[owner]
        found = {}
        if cause in ("return", "rejection"):
            self.taken_away.remove(self.history(new.id).history[0].lost)
        else:
            quotas.update(periods.items())
            found = {name: quotas[name, period] for name, period in periods.items()}
        if cause == "rejection":
            return
        found["in_scene"] = self.count(new.type, scene=new.scene, parent=None)
        found["in_instance"] = self.count(new.type, parent=None)
        for name, most in self.document["spawners"][new.spawner].get("limits", {}).items():
            assert found.get(name, 0) <= most, name

    def _note_removal(self, event):
        self.owners.pop(event.id, None)
        self.mortal.discard(event.id)
        if event.reason in ("despawned", "edited", "rejected") and event.by is None:
            self.taken_away.add(event.id)

    def check_counters(self):
        view = self.describe()
        assert view.live == self.count()
        for name, scene in view.scenes.items():
            assert scene.objects == Counter(o.type for o in self.live(scene=name, parent=None))
        for each in self.live():
            assert each.parent is None or self.objects[each.parent].scene == each.scene
            assert each.id not in self.mortal or moment(each.expires_at) > self.now

    def check_spawner(self, name, spawner):
        detail = self.detail(name)
        saved = self.rulebook.named(name)
        own = [self.objects[id] for id, owner in self.owners.items() if owner == saved.id]
        assert detail.live == len(own)
        assert detail.why.code != "late"
        assert all(time > self.now - self.started_at for time in self.timers(name))
        kept = [rule for rule in spawner["rules"] if "keep" in rule]
        for rule, seats in zip(kept, detail.seats, strict=True):
            live = sum(each.props.get("rule") == rule["id"] for each in own)
            assert live + seats.timed + seats.owed + seats.empty == rule["keep"]
            assert not seats.owed or detail.why.code not in FREE_TO_SPAWN
        if spawner.get("otherwise") == "despawn" and not all(c.holds for c in detail.conditions):
            assert own == []

    def check_nothing_is_forgotten(self, name, spawner):
        """Resuming makes a spawner look again, and it must find no work that it slept through."""
        before = len(self.events)
        # Another try at spacing has other rolls, and another draw may have fewer loose children.
        lucky = (
            "spacing" in rule or {"pick", "contains"} <= set(rule) for rule in spawner["rules"]
        )
        if not any(lucky) and self.pause(name):
            self.resume(name)
            assert self.events[before:] == []


@examples(120)
@given(scenarios(30))
def test_limits_hold_seats_add_up_and_counters_are_true(scenario):
    document, history = scenario
    game = Audited(document)
    for step in history:
        Director(game).play(*step)
        game.check_counters()
        for name, spawner in game.document["spawners"].items():
            game.check_spawner(name, spawner)
            game.check_nothing_is_forgotten(name, spawner)
    if document["shards"] == 1:
        times = [event.time for event in game.events]
        assert times == sorted(times)


@examples(20)
@given(scenarios(20))
def test_the_same_history_gives_the_same_feed_however_it_is_watched(scenario):
    document, history = scenario
    plain, watched = InMemory(document), InMemory(document)
    for step in history:
        Director(plain).play(*step)
        Director(watched).play(*step)
        watched.apply(watched.document)
        watched.report()
        for name in watched.document["spawners"]:
            watched.detail(name)
    assert watched.events == plain.events

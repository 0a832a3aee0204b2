"""Random games that use every feature, and random things that happen to them."""

import os
from collections import Counter
from contextlib import suppress
from random import Random

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from spawnworker.definition import check_document
from spawnworker.errors import Invalid
from tests.engine.harness import game_file, overlaid, yaml

NAMES = ["a", "b", "c", "d", "e"]
BASE = game_file(
    rest="""
    time_zone: Asia/Kathmandu
    world:
      clock: {day_length: 20m, night: 00:00-12:00}
      types: {chest: {slots: [{}]}, wolf: {tags: hostile}, gem: {tags: loot}, coin: {tags: loot}}
      scenes:
        town: {repopulate_every: 7m, initial: [{type: coin, count: 1-2}]}
        castle: {repopulate_every: 3m}
    kits:
      camp: [{type: wolf}, {type: chest, contains: [{type: coin, count: 0-2}]}]
    """
)


def examples(number):
    """Seeded and quick. With THOROUGH=50, fifty times as many, and new ones each time."""
    factor = int(os.environ.get("THOROUGH", 0))
    return settings(
        max_examples=number * (factor or 1),
        derandomize=not factor,
        database=None,
        phases=[Phase.generate],
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


TYPES = ["coin", "wolf", "wolf", "chest", "gem"]
SCENES = ["park", "park", "park", "town", "castle"]
CONDITIONS = yaml("""
    - {fact: open}
    - not fact_check open true
    - {scene_fact: open}
    - {not: {players_at_least: 2}}
    - {period: night}
    - {time_between: 13:45-14:00}
    - {during: {cron: '*/15 * * * *', for: 8m}}
    - {during: {from: 2027-01-04 13:48, until: 2027-01-04 14:10}}
    - {objects: gem, fewer_than: 2}
    - {objects: wolf, at_least: 1}
    - {any: [{fact: open}, {period: day}]}
    - {alive: a}
    - {alive: b}
    - {not: {alive: a}}
""")
WHERES = yaml("""
    - {at: [5, 5], radius: 20}
    - {spots: [{at: [0, 0]}, {at: [0, 40]}, {at: [40, 0]}, {at: [40, 40]}]}
    - {origin: edge}
""")
SCHEDULES = yaml("""
    - {every: 4m}
    - {every: 2m-9m}
    - repopulate
    - {fewer_than: 3}
    - {once_after: 3m}
    - {cron: '*/10 * * * *'}
    - {event: bell}
    - {once_after: 1m-6m}
    - {cleared: a, after: 2m}
    - {cleared: b, after: 1m-3m}
    - {cleared: c}
    - {kills: 2, of: {tagged: hostile}}
    - {kills: 3, of: [coin, gem]}
""")
SUBJECTS = yaml("[wolf, gem, [wolf, chest], {tagged: loot}]")
CONTENTS = yaml("[[{type: gem, count: 1-2}], [{kit: camp}]]")


class Dealer(Random):
    """Hypothesis favours plain values, and faults lie where features meet. It only seeds this."""

    def some(self, **options):
        """Each key comes with its chance and its value."""
        return {key: value for key, (chance, value) in options.items() if self.random() < chance}

    def conditions(self):
        return self.sample(CONDITIONS, self.choice([1, 1, 1, 2]))

    def entry(self):
        optional = self.some(
            weight=(0.5, self.randint(1, 5)),
            only_if=(0.2, self.conditions()),
            cooldown=(0.15, self.choice(["3m", "1m-8m"])),
        )
        return {"type": self.choice(TYPES)} | optional

    def rule(self, id):
        """Its objects tell which rule they come from."""
        rule = {"id": id, "props": {"rule": id}}
        subjects = [{"type": self.choice(TYPES)}] * 3 + [{"pick": [self.entry(), self.entry()]}]
        if self.random() < 0.6:
            rule["keep"] = self.randint(0, 4)
            rule |= self.some(
                respawn=(0.7, self.choice(["0s", "2m", "1m-5m", {"cron": "*/7 * * * *"}]))
            )
        else:
            rule["count"] = self.choice([1, 2, "0-3"])
            rule |= self.some(more=(0.15, {"per_run": 1, "per_player": 0.5, "up_to": 4}))
            subjects.append({"kit": "camp"})
        return (
            self.choice(subjects)
            | rule
            | self.some(
                where=(0.3, self.choice(WHERES)),
                spacing=(0.15, 25),
                lifetime=(0.1, "3m"),
                contains=(0.2, self.choice(CONTENTS)),
                only_if=(0.15, self.conditions()),
            )
        )

    def spawner(self):
        rules = [self.rule(f"r{number}") for number in range(self.randint(1, 3))]
        limits = self.some(
            in_scene=(0.5, self.randint(1, 5)),
            in_instance=(0.4, self.randint(1, 7)),
            per_hour=(0.2, self.randint(1, 9)),
            per_day=(0.1, self.randint(1, 15)),
            total=(0.1, self.randint(0, 15)),
        )
        return {"scene": self.choice(SCENES), "rules": rules} | self.some(
            when=(0.7, self.choice(SCHEDULES)),
            limits=(0.6, limits),
            lifetime=(0.4, self.choice(["4m", "2m-10m"])),
            only_while=(0.5, self.conditions()),
            otherwise=(0.7, self.choice(["despawn", "despawn", "wait", "skip"])),
            crowd=(0.2, {"players": 1, "floor": "30s"}),
            announce=(0.2, "90s"),
        )

    def caps(self):
        scopes = self.sample(["in_scene", "in_instance"], self.choice([0, 0, 1, 2]))
        return {scope: {"of": self.choice(SUBJECTS), scope: self.randint(1, 6)} for scope in scopes}

    def patch(self):
        keys = self.sample(["scene", "rules", "when", "limits", "only_while", "otherwise"], 2)
        other = self.spawner()
        return {key: other.get(key) for key in keys} | {"enabled": self.random() < 0.8}

    def step(self):
        name, type, scene = self.choice(NAMES), self.choice(TYPES), self.choice(SCENES)
        one, other, yes = self.randrange(99), self.randrange(99), self.random() < 0.5
        weights = [
            (10, ("wait", self.choice(["1s", "1m", "150s", "4m", "11m"]))),
            (3, ("downtime", self.choice(["3s", "2m", "7m", "2h"]))),
            (4, ("remove", [one, other])),
            (3, ("kill", type)),
            (2, ("reject", one)),
            (2, ("move", one, scene)),
            (1, ("correct", one)),
            (1, ("put_into", one, other)),
            (1, ("update", one)),
            (1, ("add", type, self.randint(1, 3), scene)),
            (4, ("facts", yes, scene, self.randrange(5))),
            (1, ("send", "bell")),
            (4, (self.choice(["run", "despawn", "pause", "resume", "resume", "hasten"]), name)),
            (1, ("repopulate", scene)),
            (1, ("load", type, scene)),
            (1, ("set_rate", self.choice([3, 0.5]), "9m", scene if yes else None)),
            (0.5, ("clear_rate",)),
            (3, ("change", name, self.patch())),
            (1, ("change", name, self.spawner())),
            (0.5, ("delete", name, yes)),
            (1, ("rename", name, self.choice(NAMES))),
            (1, ("new_world", self.randrange(4), yes)),
        ]
        return self.choices([step for _, step in weights], [weight for weight, _ in weights])[0]

    def game(self):
        document = BASE | {"shards": self.randint(1, 3), "caps": self.caps()}
        for name in NAMES[:4]:
            grown = overlaid(document, {"spawners": {name: self.spawner()}}, 2)
            if _is_valid(grown):
                document = grown
        return document

    def scenario(self, length):
        return self.game(), [self.step() for _ in range(length)]


def _is_valid(document):
    return not check_document(document).errors


def scenarios(length):
    """A game file, and that many steps for a Director."""
    return st.integers(0, 2**64).map(lambda seed: Dealer(seed).scenario(length))


def aliases(events):
    """A name for each id, which is the same wherever the same history is played."""
    seen, found = Counter(), {}
    for each in (event["object"] for event in events if event["kind"] == "spawned"):
        birth = repr([each.get(k) for k in ("spawned_at", "spawner", "scene", "type", "at")])
        seen[birth] += 1
        found[each["id"]] = f"{birth} {seen[birth]}"
    return found


class Director:
    """Plays steps on a game. Those that make no sense at the time are passed over."""

    def __init__(self, game):
        self.game = game

    def play(self, kind, *arguments):
        of_spawner = kind in ("run", "despawn", "pause", "resume", "hasten", "delete", "rename")
        if not of_spawner or arguments[0] in self.game.document["spawners"]:
            getattr(self if hasattr(self, kind) else self.game, kind)(*arguments)

    def downtime(self, length):
        self.game.stall(length)
        self.game.work()

    def remove(self, numbers):
        self.game.report(removed=[self._id(number) for number in numbers])

    def reject(self, number):
        self.game.report(rejected=[self._id(number)])

    def move(self, number, scene):
        self.game.report(moved=[{"id": self._id(number), "scene": scene, "at": [number, 1]}])

    def correct(self, number):
        if (found := self.game.objects.get(self._id(number))) and found.at:
            self.game.report(corrected=[{"id": found.id, "at": [*found.at[:2], number]}])

    def put_into(self, child, parent):
        child, parent = self._id(child), self._id(parent)
        holder = parent
        while holder not in (None, child) and holder in self.game.objects:
            holder = self.game.objects[holder].parent
        if holder != child:
            self.game.report(moved=[{"id": child, "parent": parent}])

    def update(self, number):
        self.game.report(updated=[{"id": self._id(number), "props": {"hp": number}}])

    def facts(self, open, scene, players):
        self.game.report(
            facts={"open": open}, scene_facts={scene: {"open": not open}}, players={scene: players}
        )

    def load(self, type, scene):
        self.game.load(type=type, scene=scene)

    def hasten(self, name):
        for timer in self.game.detail(name).timers[:1]:
            self.game.move_timer(name, timer.id, "0s")

    def change(self, name, patch):
        self._save({name: patch})

    def delete(self, name, despawn):
        self._save({name: None}, despawn=despawn)

    def rename(self, old, new):
        spawners = self.game.document["spawners"]
        if new not in spawners:
            self._save({old: None, new: spawners[old] | {"renamed_from": old}})

    def new_world(self, gems, upgrade):
        patch = {"world": {"scenes": {"park": {"initial": [{"type": "gem", "count": gems}]}}}}
        self.game.apply(overlaid(self.game.document, patch, 4), upgrade=upgrade)

    def _save(self, spawners, **flags):
        document = overlaid(self.game.document, {"spawners": spawners}, 3)
        if _is_valid(document):
            with suppress(Invalid):  # a rename may be ambiguous
                self.game.apply(document, prune=True, **flags)

    def _id(self, number):
        ids = sorted(self.game.objects, key=aliases(self.game.events).get)
        return ids[number % len(ids)] if ids else "none"

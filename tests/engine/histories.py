"""Random games that use every feature, and random things that happen to them."""

import os
from collections import Counter
from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from spawnworker.definition import check_document
from spawnworker.errors import Invalid
from tests.engine.harness import game_file, overlaid, yaml

NAMES = ["a", "b", "c", "d"]
BASE = game_file(
    rest="""
    time_zone: Asia/Kathmandu
    world:
      clock: {day_length: 20m, night: 00:00-12:00}
      types: {chest: {slots: [{}]}}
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
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def one_of(text):
    return st.sampled_from(yaml(text))


def keys(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def merged(*parts):
    return st.tuples(*parts).map(lambda all: {k: v for part in all for k, v in part.items()})


names = st.sampled_from(NAMES)
types = one_of("[coin, wolf, chest, gem]")
scenes = one_of("[park, park, town, castle]")
few = st.integers(0, 6)
conditions = st.lists(
    one_of("""
        - {fact: open}
        - not fact_check open true
        - {scene_fact: open}
        - {players_at_least: 2}
        - {period: night}
        - {time_between: 13:50-14:20}
        - {during: {cron: '*/20 * * * *', for: 8m}}
        - {during: {from: 2027-01-04 13:48, until: 2027-01-04 14:30}}
        - {objects: gem, fewer_than: 2}
        - {objects: wolf, at_least: 1}
        - {any: [{fact: open}, {period: day}]}
        - {alive: a}
        - {not: {alive: a}}
    """),
    min_size=1,
    max_size=2,
)
wheres = one_of("""
    - {at: [5, 5], radius: 20}
    - {spots: [{at: [0, 0]}, {at: [0, 40]}, {at: [40, 0]}, {at: [40, 40]}]}
    - {origin: edge}
""")
tables = st.lists(
    keys({"type": types}, weight=st.integers(1, 5), only_if=conditions), min_size=1, max_size=3
)
subjects = keys({"type": types}) | keys({"pick": tables})
rules = merged(
    merged(subjects, keys({"keep": st.integers(0, 4)}, respawn=one_of("[2m, 1m-5m, 0s]")))
    | merged(subjects | st.just({"kit": "camp"}), keys(count=one_of("[2, 0-3]"))),
    keys(
        where=wheres,
        spacing=one_of("[25]"),
        contains=one_of("[[{type: gem, count: 1-2}], [{kit: camp}]]"),
        only_if=conditions,
    ),
)
options = {
    "when": one_of("""
        - {every: 4m}
        - {every: 2m-9m}
        - start
        - repopulate
        - {fewer_than: 3}
        - {once_after: 6m}
        - {cron: '*/10 * * * *'}
        - {event: bell}
    """),
    "limits": keys(in_scene=few, in_instance=few, per_hour=few, per_day=few, total=few),
    "lifetime": one_of("[4m, 2m-10m]"),
    "only_while": conditions,
    "otherwise": one_of("[despawn, wait, skip]"),
    "crowd": st.just({"players": 1, "floor": "30s"}),
    "announce": one_of("[90s]"),
}


def _tagged(written):
    """A rule's objects tell which rule they come from."""
    return [rule | {"id": f"r{n}", "props": {"rule": f"r{n}"}} for n, rule in enumerate(written)]


rule_lists = st.lists(rules, min_size=1, max_size=3).map(_tagged)
spawners = keys({"scene": scenes, "rules": rule_lists}, **options)


def _is_valid(document):
    return not check_document(document).errors


@st.composite
def games(draw):
    document = BASE | {"shards": draw(st.integers(1, 3))}
    for name in NAMES[: draw(st.integers(1, len(NAMES)))]:
        spawner = draw(spawners)
        for attempt in (spawner, spawner | {"scene": "park"}):
            grown = overlaid(document, {"spawners": {name: attempt}}, 2)
            if _is_valid(grown):
                document = grown
                break
    return document


def step(kind, *arguments):
    return st.tuples(st.just(kind), *arguments)


which = st.integers(0, 30)
patches = keys(rules=rule_lists, scene=scenes, enabled=st.booleans(), **options) | st.sampled_from(
    [{key: None} for key in options]
)
waits = step("wait", one_of("[1m, 1s, 150s, 4m, 11m]"))
kills = step("remove", st.lists(which, min_size=1, max_size=4))
steps = st.one_of(
    waits,
    kills,
    step("kill_and_wait", types),
    step("downtime", one_of("[3s, 7m, 2h]")),
    step("reject", which),
    step("move", which, scenes),
    step("put_into", which, which),
    step("update", which),
    step("add", types, st.integers(1, 3), scenes),
    step("facts", st.booleans(), scenes, few),
    step("send", st.just("bell")),
    step("run", names) | step("despawn", names) | step("pause", names) | step("resume", names),
    step("repopulate", scenes),
    step("load", types, scenes),
    step("set_rate", one_of("[3, 0.5]"), one_of("[5m, 1h]"), st.none() | scenes),
    step("clear_rate"),
    step("hasten", names),
    step("change", names, patches),
    step("change", names, spawners),
    step("delete", names, st.booleans()),
    step("rename", names, names),
    step("new_world", few, st.booleans()),
)


def histories(longest):
    return st.lists(steps | waits | kills, min_size=longest // 3, max_size=longest)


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

    def kill_and_wait(self, type):
        self.game.kill(type)
        self.game.wait("3m")

    def downtime(self, length):
        self.game.stall(length)
        self.game.work()

    def remove(self, numbers):
        self.game.report(removed=[self._id(number) for number in numbers])

    def reject(self, number):
        self.game.report(rejected=[self._id(number)])

    def move(self, number, scene):
        self.game.report(moved=[{"id": self._id(number), "scene": scene, "at": [number, 1]}])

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

"""Which spawners wait for what, which run after which, and which caps bear on a type."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.model import All, Spawner
from spawnworker.definition.model.caps import Cap, types_in
from spawnworker.definition.model.schedules import Triggered
from spawnworker.definition.model.topics import Clearing, FreedRoom, Life, ObjectCount, Topic
from spawnworker.definition.revision import Revision, Saved, reach
from spawnworker.engine.rules.blueprint import otherwise, placed_types


class CompiledCap(NamedTuple):
    name: str
    types: frozenset[str]
    written: Cap


class Dependencies:
    """For one revision, in one version of the world, which says what the tags are."""

    def __init__(self, revision: Revision, version: int) -> None:
        self._revision = revision
        self._types = revision.worlds[version].types

    @cached_property
    def all_caps(self) -> list[CompiledCap]:
        caps = sorted(self._revision.caps.items())
        return [CompiledCap(name, types_in(cap.of, self._types), cap) for name, cap in caps]

    @cached_property
    def caps(self) -> dict[str, list[CompiledCap]]:
        """By type."""
        caps = defaultdict(list)
        for cap in self.all_caps:
            for type in cap.types:
                caps[type].append(cap)
        return dict(caps)

    @cached_property
    def limited_in_instance(self) -> list[Saved]:
        return [s for s in self._revision.by_name if s.spawner.limits.in_instance is not None]

    @cached_property
    def counted_in_instance(self) -> set[str]:
        rules = (rule for saved in self.limited_in_instance for rule in saved.spawner.rules)
        types = {rule.type for rule in reach(rules, self._revision.kits) if rule.type}
        return types.union(*(c.types for c in self.all_caps if c.written.in_instance is not None))

    @cached_property
    def counted_in_game(self) -> set[str]:
        return {type for cap in self.all_caps if cap.written.in_game for type in cap.types}

    @cached_property
    def tallied(self) -> set[str]:
        """The types whose coming and going `tallies` must hear of."""
        return self.counted_in_instance.union(self.caps)

    @cached_property
    def listeners(self) -> dict[Topic, list[Saved]]:
        """The spawners whose schedule each topic sets off."""
        listeners = defaultdict(list)
        for saved in self._revision.by_name:
            if isinstance(saved.spawner.when, Triggered):
                for topic in self._of_schedule(saved.spawner):
                    listeners[topic].append(saved)
        return dict(listeners)

    @cached_property
    def watchers(self) -> dict[Topic, list[Saved]]:
        """The spawners that could be waiting for each topic, so that none has to poll."""
        watchers = defaultdict(list)
        for saved in self._revision.by_name:
            for topic in set(self._awaited(saved.name, saved.spawner)):
                watchers[topic].append(saved)
        return dict(watchers)

    @cached_property
    def watched_types(self) -> set[str]:
        return {topic.type for topic in self.watchers if isinstance(topic, ObjectCount | FreedRoom)}

    @cached_property
    def ranks(self) -> dict[int, int]:
        """By spawner id; 0 if left out. Within one moment, the lower ranks run first.

        A spawner ranks above those that its conditions name, and above those that place the
        types that they count. Spawners that count each other's types contest them, by name.
        """
        named = self._revision.named
        graph = self._graph()
        ranks: dict[str, int] = {}
        for node in order_and_cycles(graph)[0]:
            ranks[node] = (node in named) + max(ranks.get(before, 0) for before in graph[node])
        return {named[node].id: rank for node, rank in ranks.items() if node in named}

    def in_order(self, chosen: Sequence[Saved]) -> list[Saved]:
        return sorted(chosen, key=lambda saved: self.ranks.get(saved.id, 0))

    def _graph(self) -> dict[str, list[str]]:
        """From each spawner to what comes before it. A node with spaces is a group of them."""
        spawners, kits = self._revision.by_name, self._revision.kits
        read = {saved.name: topics for saved in spawners if (topics := self._read(saved.spawner))}
        scenes = {self._revision.named[name].spawner.scene for name in read}
        graph: defaultdict[str, list[str]] = defaultdict(list)
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for saved in spawners:
            if (scene := saved.spawner.scene) not in scenes:
                continue
            topics, own = read.get(saved.name, set()), placed_types(saved.spawner.rules, kits)
            counted = {t.type for t in topics if isinstance(t, ObjectCount | FreedRoom)}
            for type in own:
                groups[f"{scene} {type} all"].append(saved.name)
                if type not in counted:
                    groups[f"{scene} {type} others"].append(saved.name)
            before = [topic.spawner for topic in topics if isinstance(topic, Life | Clearing)]
            before += [f"{scene} {t} {'others' if t in own else 'all'}" for t in counted]
            if before:
                graph[saved.name] = sorted(before)
        return graph | groups

    def _read(self, spawner: Spawner) -> set[Topic]:
        """What decides whether its run or its rules go ahead."""
        kits = self._revision.kits
        only_if = [each for rule in reach(spawner.rules, kits) for each in rule.only_if]
        topics = set(self._of_schedule(spawner))
        if spawner.only_while or only_if:
            topics.update(All((*spawner.only_while, *only_if)).topics(spawner.scene))
        return topics

    def _of_schedule(self, spawner: Spawner) -> Iterator[Topic]:
        types = placed_types(spawner.rules, self._revision.kits)
        yield from spawner.when.topics(spawner.scene, types, self._types)

    def _awaited(self, name: str, spawner: Spawner) -> Iterator[Topic]:
        scene, limits = spawner.scene, spawner.limits
        # A whole run may wait, or any object to come back or be announced. Else only seats do.
        any_rule = (
            spawner.when.waits_for_room or spawner.announce or otherwise(spawner) == "despawn"
        )
        waiting = [rule for rule in spawner.rules if rule.keep or any_rule]
        if spawner.only_while and (waiting or otherwise(spawner) != "skip"):
            yield from All(spawner.only_while).topics(scene)
        if not isinstance(spawner.when, Triggered):
            yield from self._of_schedule(spawner)
        elif Clearing(name) in self._of_schedule(spawner):
            yield Life(name)
        for rule in reach(waiting, self._revision.kits):
            if rule.only_if:
                yield from All(rule.only_if).topics(scene)
            if rule.type is not None and limits.in_scene is not None:
                yield FreedRoom(scene, rule.type)

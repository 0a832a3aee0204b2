"""Which spawners wait for what, which run after which, and which caps bear on a type."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.model import All, Around, Spawner
from spawnworker.definition.model.caps import Cap, types_in
from spawnworker.definition.model.schedules import Triggered
from spawnworker.definition.model.topics import (
    Clearing,
    FreedRoom,
    Life,
    Nearness,
    ObjectCount,
    PlayerCount,
    Topic,
)
from spawnworker.definition.revision import Revision, Saved, reach
from spawnworker.engine.rules.blueprint import otherwise, placed_types, waits_for_room, wheres


class CompiledCap(NamedTuple):
    name: str
    types: frozenset[str]
    written: Cap


class Dependencies:
    """For one revision, in one version of the world, which says what the tags are."""

    def __init__(self, revision: Revision, version: int) -> None:
        self._revision = revision
        self._world = revision.worlds[version]
        self._types = self._world.types
        self._scenes: dict[int, Sequence[str]] = {}

    def scenes_of(self, saved: Saved) -> Sequence[str]:
        if not saved.spawner.has_copies:
            return saved.spawner.scenes
        if saved.id not in self._scenes:
            self._scenes[saved.id] = saved.spawner.scenes_in(self._world)
        return self._scenes[saved.id]

    @cached_property
    def with_copies(self) -> list[Saved]:
        """Deleted ones too, since their copies keep their objects."""
        return [saved for saved in self._revision.spawners.values() if saved.spawner.has_copies]

    @cached_property
    def for_each_player(self) -> dict[str, list[Saved]]:
        """By scene."""
        return self._by_scene(s for s in self._revision.by_name if s.spawner.for_each == "player")

    @cached_property
    def by_distance(self) -> dict[str, list[Saved]]:
        """By scene, the other spawners to which it may matter how near players are."""
        return self._by_scene(
            saved
            for saved in self._revision.by_name
            if saved.spawner.for_each != "player"
            and (
                saved.spawner.despawn_beyond is not None
                or Nearness("") in self._read(saved.spawner, "")
            )
        )

    def follows_players(self, saved: Saved) -> bool:
        return saved.spawner.for_each == "player" or saved.id in self._by_distance

    @cached_property
    def _by_distance(self) -> set[int]:
        return {saved.id for each in self.by_distance.values() for saved in each}

    @cached_property
    def counted_in_scenes(self) -> set[str]:
        """The types whose number in a scene anything depends on."""
        types = set(self.tallied)
        for saved in self._revision.by_name:
            read = self._read(saved.spawner, "")
            types.update(t.type for t in read if isinstance(t, ObjectCount | FreedRoom))
            if saved.spawner.limits.in_scene is not None:
                types.update(r.type or "" for r in reach(saved.spawner.rules, self._revision.kits))
        return types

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
                scenes = self.scenes_of(saved)
                for topic in {t for s in scenes for t in self._of_schedule(saved.spawner, s)}:
                    listeners[topic].append(saved)
        return dict(listeners)

    @cached_property
    def watchers(self) -> dict[Topic, list[Saved]]:
        """The spawners that could be waiting for each topic, so that none has to poll."""
        watchers = defaultdict(list)
        for saved in self._revision.by_name:
            for topic in {
                t for scene in self.scenes_of(saved) for t in self._awaited(saved, scene)
            }:
                if not isinstance(topic, Nearness):
                    watchers[topic].append(saved)
        return dict(watchers)

    @cached_property
    def with_topics(self) -> set[int]:
        """The ids of all listeners and watchers."""
        return {s.id for each in (*self.listeners.values(), *self.watchers.values()) for s in each}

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
        read = {s.name: topics for s in spawners if (topics := self._read(s.spawner, ""))}
        scenes = {scene for name in read for scene in self.scenes_of(self._revision.named[name])}
        graph: defaultdict[str, list[str]] = defaultdict(list)
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for saved, scene in ((s, scene) for s in spawners for scene in self.scenes_of(s)):
            if scene not in scenes:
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
                graph[saved.name] += sorted(before)
        return graph | groups

    def _by_scene(self, chosen: Iterable[Saved]) -> dict[str, list[Saved]]:
        found = defaultdict(list)
        for saved in chosen:
            for scene in self.scenes_of(saved):
                found[scene].append(saved)
        return dict(found)

    def _read(self, spawner: Spawner, scene: str) -> set[Topic]:
        """What decides whether its run or its rules go ahead."""
        kits = self._revision.kits
        rules = list(reach(spawner.rules, kits))
        only_if = [each for rule in rules for each in rule.only_if]
        topics = set(self._of_schedule(spawner, scene))
        for where in (spawner.where, *(rule.where for rule in rules)):
            if isinstance(where, Around):
                topics.update(where.topics(scene))
        if spawner.only_while or only_if:
            topics.update(All((*spawner.only_while, *only_if)).topics(scene))
        return topics

    def _of_schedule(self, spawner: Spawner, scene: str) -> Iterator[Topic]:
        types = placed_types(spawner.rules, self._revision.kits)
        yield from spawner.when.topics(scene, types, self._types)

    def _awaited(self, saved: Saved, scene: str) -> Iterator[Topic]:
        name, spawner, limits = saved.name, saved.spawner, saved.spawner.limits
        # A whole run may wait, or any object to come back or be announced. Else only seats do.
        any_rule = (
            waits_for_room(spawner, self._revision.kits)
            or spawner.announce
            or otherwise(spawner) == "despawn"
        )
        waiting = [rule for rule in spawner.rules if rule.keep or any_rule]
        if spawner.only_while and (waiting or otherwise(spawner) != "skip"):
            yield from All(spawner.only_while).topics(scene)
        if not isinstance(spawner.when, Triggered):
            yield from self._of_schedule(spawner, scene)
        elif Clearing(name) in self._of_schedule(spawner, scene):
            yield Life(name)
        waits = waiting or spawner.despawn_beyond is not None
        if waits and (
            limits.per_player is not None or (spawner.despawn_beyond and not spawner.for_each)
        ):
            yield PlayerCount(scene)
        for where in wheres(spawner, self._revision.kits) if waits else ():
            yield from where.topics(scene)
        for rule in reach(waiting, self._revision.kits):
            if rule.only_if:
                yield from All(rule.only_if).topics(scene)
            if rule.type is not None and limits.in_scene is not None:
                yield FreedRoom(scene, rule.type)

"""Which spawners wait for what, and which run after which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.model import All, Spawner
from spawnworker.definition.model.topics import FreedRoom, Life, ObjectCount, Topic
from spawnworker.definition.revision import Revision, Saved, reach
from spawnworker.engine.rules.blueprint import otherwise, placed_types


class Dependencies:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision

    @cached_property
    def watchers(self) -> dict[Topic, list[Saved]]:
        """The spawners that could be waiting for each topic, so that none has to poll."""
        watchers = defaultdict(list)
        for saved in self._revision.by_name:
            for topic in set(self._awaited(saved.spawner)):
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
            before = [topic.spawner for topic in topics if isinstance(topic, Life)]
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
        yield from spawner.when.topics(spawner.scene, types)

    def _awaited(self, spawner: Spawner) -> Iterator[Topic]:
        scene, limits = spawner.scene, spawner.limits
        # Any rule's objects may wait to come back, or to be announced. Otherwise only seats wait.
        any_rule = spawner.announce or otherwise(spawner) == "despawn"
        waiting = [rule for rule in spawner.rules if rule.keep or any_rule]
        if spawner.only_while and (waiting or otherwise(spawner) != "skip"):
            yield from All(spawner.only_while).topics(scene)
        yield from self._of_schedule(spawner)
        for rule in reach(waiting, self._revision.kits):
            if rule.only_if:
                yield from All(rule.only_if).topics(scene)
            if rule.type is not None and limits.in_scene is not None:
                yield FreedRoom(scene, rule.type)
            if rule.type is not None and limits.in_instance is not None:
                yield FreedRoom(None, rule.type)

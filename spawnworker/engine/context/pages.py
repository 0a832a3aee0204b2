"""Finding scenes, spawners and objects in the shards that a step holds.

A page is read from its shard when it is first wanted, which for a stored shard is a query.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import cast

from spawnworker.engine.context.facts import Facts
from spawnworker.engine.model.state import (
    ObjectPage,
    ScenePage,
    Shard,
    SpawnerPage,
    SpawnerState,
    Thing,
    locate,
    object_key,
    scene_key,
    shard_of_scene,
    spawner_key,
)


class ShardNeeded(Exception):
    """The step reached into a shard that it does not hold. Take it again, with all of them."""


class Shards(dict[int, Shard]):
    def __missing__(self, number: int) -> Shard:
        raise ShardNeeded


class Pages:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = Shards({shard.number: shard for shard in shards})
        self._count = shards[0].head.shards
        self._scenes: dict[str, ScenePage] = {}

    def read(self, pages: Iterable[tuple[int, str]]) -> None:
        """Read these pages, given by shard and key, at one go for each shard."""
        keys = defaultdict(list)
        for number, key in pages:
            if key not in self.shards[number].pages:
                keys[number].append(key)
        for number, unread in keys.items():
            self.shards[number].read(unread)

    def spawner_page(self, shard: Shard, spawner_id: int) -> SpawnerPage:
        key = spawner_key(spawner_id)
        if not isinstance(page := shard.pages.get(key), SpawnerPage):
            shard.read([key])
            page = cast(SpawnerPage, shard.pages.setdefault(key, SpawnerPage({})))
        return page

    def scene(self, name: str) -> ScenePage:
        page = self._scenes.get(name)
        if page is None:
            shard, key = self.scene_shard(name), scene_key(name)
            if key not in shard.pages:
                shard.read([key])
                shard.pages.setdefault(key, ScenePage())
            page = self._scenes[name] = cast(ScenePage, shard.pages[key])
        return page

    def scenes(self, names: Iterable[str]) -> list[ScenePage]:
        """As `scene`, with their pages read together."""
        names = list(dict.fromkeys(names))
        self.read((shard_of_scene(name, self._count), scene_key(name)) for name in names)
        return [self.scene(name) for name in names]

    def facts(self, scene: str | None) -> Facts:
        """A scene's or, with None, the instance's, of which every shard has a copy."""
        if scene is None:
            return Facts.of_instance(next(iter(self.shards.values())))
        return Facts(self.scene_shard(scene), self.scene(scene), scene)

    def scene_shard(self, name: str) -> Shard:
        return self.shards[shard_of_scene(name, self._count)]

    def shard_of(self, object_id: str) -> Shard:
        place = locate(object_id, self._count) if self._count > 1 else None
        return self.shards[place[0] if place else 0]

    def find(self, ids: Iterable[str]) -> dict[str, Thing]:
        """Those of these objects that are live."""
        places = {id: place for id in ids if (place := locate(id, self._count))}
        self.read(places.values())
        return {
            id: thing
            for id, (number, key) in places.items()
            if isinstance(page := self.shards[number].pages.get(key), ObjectPage)
            and (thing := page.holding(id))
            and thing.removed_at is None
        }

    def owned(self, spawner_id: int, state: SpawnerState, shard: Shard) -> list[Thing]:
        """A spawner's own objects, oldest first, their contents aside."""
        keys = [object_key(number) for number in sorted(state.pages)]
        shard.read(keys)
        return [
            thing
            for key in keys
            for thing in cast(ObjectPage, shard.pages[key]).things
            if thing.spawner == spawner_id and thing.removed_at is None and not thing.packed
        ]

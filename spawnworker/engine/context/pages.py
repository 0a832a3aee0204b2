"""Finding scenes, spawners and objects in the shards that a step holds.

A page is read from its shard when it is first wanted, which for a stored shard is a query.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

from spawnworker.engine.context.facts import Facts
from spawnworker.engine.context.live_spawner import LiveSpawner
from spawnworker.engine.model import copies
from spawnworker.engine.model.state import (
    BlockedNames,
    BlockedPage,
    CopyPage,
    ObjectPage,
    Roster,
    ScenePage,
    Shard,
    SpawnerPage,
    SpawnerState,
    SpotPage,
    Thing,
    locate,
    object_key,
    scene_key,
    shard_of_scene,
    spawner_key,
)

Kind = TypeVar("Kind", ScenePage, CopyPage, Roster, SpotPage, BlockedNames, BlockedPage)


class ShardNeeded(Exception):
    """The step reached into a shard that it does not hold. Take it again, with more of them."""

    def __init__(self, lacking: Iterable[int] = ()) -> None:
        """With none named, it needs all."""
        self.lacking = set(lacking)


class Shards(dict[int, Shard]):
    def __missing__(self, number: int) -> Shard:
        raise ShardNeeded([number])


class Pages:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = Shards({shard.number: shard for shard in shards})
        self._count = shards[0].head.shards
        self._scenes: dict[str, ScenePage] = {}
        self._all_read: set[tuple[int, str]] = set()

    def page(self, shard: Shard, key: str, kind: type[Kind]) -> Kind:
        """A blank one, if there is none yet."""
        if key not in shard.pages:
            shard.read([key])
            shard.pages.setdefault(key, kind())
        return cast(Kind, shard.pages[key])

    def copy_page(self, shard: Shard, spawner_id: int, key: str) -> CopyPage:
        return self.page(shard, copies.page_key(spawner_id, key), CopyPage)

    def copies_in(self, shard: Shard, spawner_id: int) -> dict[str, SpawnerState]:
        """All that have a state there, by key."""
        prefix = copies.page_prefix(spawner_id)
        if (shard.number, prefix) not in self._all_read:
            self._all_read.add((shard.number, prefix))
            shard.read_all(prefix)
        pages = (page for key, page in shard.pages.items() if key.startswith(prefix))
        states: dict[str, SpawnerState] = {}
        for page in pages:
            states |= cast(CopyPage, page).copies
        return states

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
            page = self.page(self.scene_shard(name), scene_key(name), ScenePage)
            self._scenes[name] = page
        return page

    def holds_scene(self, name: str) -> bool:
        return name in self._scenes or shard_of_scene(name, self._count) in self.shards

    def count(self, scene: str, type: str, inside: bool, change: int) -> None:
        page = self.scene(scene)
        counts = page.contents if inside else page.counts
        if number := counts.get(type, 0) + change:
            counts[type] = number
        else:
            counts.pop(type, None)

    def hand_in_loose_counts(self) -> None:
        """With every shard in hand."""
        for shard in self.shards.values():
            for where, change in shard.head.loose_counts.items():
                self.count(*where, change)
            shard.head.loose_counts = {}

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

    def owned(self, spawner: LiveSpawner) -> list[Thing]:
        """A spawner's own objects, oldest first, their contents aside."""
        keys = [object_key(number) for number in sorted(spawner.state.pages)]
        shard, id, copy = spawner.shard, spawner.id, spawner.copy
        shard.read(keys)
        return [
            thing
            for key in keys
            for thing in cast(ObjectPage, shard.pages[key]).things
            if thing.spawner == id
            and thing.copy == copy
            and thing.removed_at is None
            and not thing.packed
        ]

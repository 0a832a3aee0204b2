"""One turn at an instance: the shards in hand, the moment, and the way to their pages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappush
from typing import cast
from zoneinfo import ZoneInfo

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Saved
from spawnworker.engine.model.state import (
    ID_ENDINGS,
    OBJECTS_PER_PAGE,
    ObjectPage,
    ScenePage,
    Shard,
    SpawnerPage,
    SpawnerState,
    Thing,
    id_prefix,
    locate,
    object_key,
    scene_key,
    shard_of_scene,
    spawner_key,
)
from spawnworker.engine.rules.blueprint import Blueprint
from spawnworker.engine.rules.rulebook import Rulebook, Topic, home

# The order of the work of one moment.
LAPSE, EXPIRY, DESPAWN, RESPAWN, RUN = range(5)


class ShardNeeded(Exception):
    """The turn reached into a shard that it does not hold. Take it again, with all of them."""


class Shards(dict[int, Shard]):
    def __missing__(self, number: int) -> Shard:
        raise ShardNeeded


class LiveSpawner:
    """An instance's own copy of a spawner."""

    __slots__ = ("blueprint", "id", "shard", "state")

    def __init__(self, blueprint: Blueprint, state: SpawnerState, shard: Shard) -> None:
        self.id = blueprint.saved.id
        self.blueprint = blueprint
        self.state = state
        self.shard = shard

    @property
    def halted(self) -> bool:
        return self.state.paused or not self.state.enabled or self.blueprint.missing is not None


class Shelf:
    """The object page that a shard is filling."""

    __slots__ = ("expiry", "key", "number", "prefix", "things")

    def __init__(self, shard: Shard, salt: str) -> None:
        self.number = shard.head.pages_made
        shard.head.pages_made += 1
        self.key = object_key(self.number)
        self.prefix = id_prefix(salt, shard.number, self.number)
        self.things: list[Thing] = []
        self.expiry: int | None = None
        shard.pages[self.key] = ObjectPage(self.things)


class StepContext:
    def __init__(self, rulebook: Rulebook, shards: Sequence[Shard], now: int, salt: str) -> None:
        self.shards = Shards({shard.number: shard for shard in shards})
        self.head = shards[0].head
        self.salt = salt
        self.time = now
        self.stamp = rfc3339(now)
        # (due, phase, spawner name or page key, spawner id or shard number)
        self.agenda: list[tuple[int, int, str, int]] = []
        # What the work in hand has changed, for the step to follow up.
        self.stirred: dict[int, LiveSpawner] = {}
        self.changed: dict[Topic, None] = {}
        self.shelves: dict[int, Shelf] = {}
        self._scenes: dict[str, ScenePage] = {}
        self.play(rulebook, shards[0].version)

    def play(self, rulebook: Rulebook, version: int) -> None:
        self.rulebook = rulebook
        self.version = version
        self.world = rulebook.revision.worlds[version]
        self.zone = ZoneInfo(self.head.time_zone or rulebook.revision.time_zone)
        self._copies: dict[int, LiveSpawner] = {}
        self._every_scene: list[ScenePage] | None = None

    def move_to(self, time: int) -> None:
        if time != self.time:
            self.time, self.stamp = time, rfc3339(time)

    def copy(self, spawner_id: int) -> LiveSpawner:
        copy = self._copies.get(spawner_id)
        if copy is None:
            blueprint = self.rulebook.blueprint(spawner_id, self.version)
            shard = self.shards[home(blueprint.saved, self.head)]
            states = self.spawner_page(shard, spawner_id).spawners
            state = states.get(spawner_id) or states.setdefault(spawner_id, SpawnerState())
            copy = self._copies[spawner_id] = LiveSpawner(blueprint, state, shard)
        return copy

    def copies(self, spawners: Sequence[Saved]) -> list[LiveSpawner]:
        """As `copy`, with their pages read together."""
        self.read((home(saved, self.head), spawner_key(saved.id)) for saved in spawners)
        return [self.copy(saved.id) for saved in spawners]

    def spawner_page(self, shard: Shard, spawner_id: int) -> SpawnerPage:
        key = spawner_key(spawner_id)
        if key not in shard.pages:
            shard.read([key])
            shard.pages.setdefault(key, SpawnerPage({}))
        return cast(SpawnerPage, shard.pages[key])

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
        self.read((shard_of_scene(name, self.head.shards), scene_key(name)) for name in names)
        return [self.scene(name) for name in names]

    def every_scene(self) -> list[ScenePage]:
        if self._every_scene is None:
            self._every_scene = self.scenes([*self.world.scenes, *self.head.former_scenes])
        return self._every_scene

    def scene_shard(self, name: str) -> Shard:
        return self.shards[shard_of_scene(name, self.head.shards)]

    def find(self, ids: Iterable[str]) -> dict[str, Thing]:
        """Those of these objects that are live."""
        places = {id: place for id in ids if (place := locate(id, self.head.shards))}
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

    def shard_of(self, object_id: str) -> Shard:
        place = locate(object_id, self.head.shards) if self.head.shards > 1 else None
        return self.shards[place[0] if place else 0]

    def fence(self, *relatives: str | None) -> None:
        """If these objects lie in different shards, keep the events so far before those to come."""
        if len({self.shard_of(id).number for id in relatives if id is not None}) > 1:
            for shard in self.shards.values():
                shard.fences.append(len(shard.events))

    def shelve(self, shard: Shard, things: list[Thing], holder: SpawnerState | None) -> None:
        """Give new objects their ids and their places in pages, which their holder notes."""
        shelf = self.shelves.get(shard.number)
        for thing in things:
            if shelf is None or (index := len(shelf.things)) == OBJECTS_PER_PAGE:
                shelf = self.shelves[shard.number] = Shelf(shard, self.salt)
                index = 0
            thing.id = shelf.prefix + ID_ENDINGS[index]
            shelf.things.append(thing)
            if holder is not None:
                holder.pages[shelf.number] = holder.pages.get(shelf.number, 0) + 1
            if thing.expires_at != shelf.expiry and thing.expires_at is not None:
                shelf.expiry = thing.expires_at
                heappush(self.agenda, (shelf.expiry, EXPIRY, shelf.key, shard.number))

    def read(self, pages: Iterable[tuple[int, str]]) -> None:
        """Read these pages, given by shard and key, at one go for each shard."""
        keys = defaultdict(list)
        for number, key in pages:
            if key not in self.shards[number].pages:
                keys[number].append(key)
        for number, unread in keys.items():
            self.shards[number].read(unread)

    def scene_title(self, name: str) -> str:
        scene = self.world.scenes.get(name)
        return (scene and scene.name) or name

    def type_title(self, name: str) -> str:
        spec = self.world.types.get(name)
        return (spec and spec.name) or name

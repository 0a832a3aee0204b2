"""One revision of a game, indexed for the engine. Make it once, and use it for every instance."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import cached_property

from spawnworker.definition.model import (
    OnEvent,
)
from spawnworker.definition.revision import Revision, Saved, reach
from spawnworker.definition.wording import unknown
from spawnworker.engine.model.state import ShardHead, shard_of_scene
from spawnworker.engine.rules.blueprint import Blueprint, Stage
from spawnworker.engine.rules.dependencies import Dependencies
from spawnworker.engine.rules.placement import Terrain
from spawnworker.engine.rules.zones import Zones
from spawnworker.errors import Invalid, NotFound

# Earlier revisions are kept for shards that are behind: these across a save, and more until the
# next one, up to this many spawners in all.
RECENT_REVISIONS = 3
MOST_PAST_SPAWNERS = 500_000


class Rulebook:
    def __init__(self, revision: Revision, earlier: "Rulebook | None" = None) -> None:
        """It takes over what `earlier` has compiled of the spawners that have not changed."""
        self.revision = revision
        self._blueprints: dict[tuple[int, int, str | None], Blueprint] = {}
        self._stages: dict[tuple[str, int], Stage] = {}
        self._dependencies: dict[int, Dependencies] = {}
        self._changed_since: dict[int, list[Saved]] = {}
        self._zones: dict[tuple[str, int], Zones] = {}
        self._terrains: dict[tuple[str, int], Terrain] = dict(earlier._terrains if earlier else {})
        for key, blueprint in list(earlier._blueprints.items() if earlier else ()):
            if revision.spawners.get(key[0]) is blueprint.saved:
                self._blueprints[key] = blueprint
        self._past: dict[int, Rulebook] = {}
        if earlier and earlier.revision.lineage is revision.lineage:
            last = copy(earlier)
            last._past = {}
            known = earlier._past | {earlier.revision.number: last}
            recent = range(revision.number - RECENT_REVISIONS, revision.number)
            self._past = {number: known[number] for number in recent if number in known}

    def as_of(self, number: int, read: Callable[[int], Revision]) -> "Rulebook":
        """This revision or an earlier one, for the shards that are behind."""
        found = self if number == self.revision.number else self._past.get(number)
        if found is None:
            found = Rulebook(read(number), self)
            if len(self._past) * len(self.revision.spawners) < MOST_PAST_SPAWNERS:
                self._past[number] = found
        return found

    def blueprint(self, spawner_id: int, version: int, scene: str | None = None) -> Blueprint:
        """With `scene`, that of the spawner's copies there."""
        blueprint = self._blueprints.get((spawner_id, version, scene))
        if blueprint is None:
            saved = self.revision.spawners[spawner_id]
            blueprint = Blueprint(saved, self.stage(scene or saved.spawner.scene, version))
            self._blueprints[spawner_id, version, scene] = blueprint
        return blueprint

    def stage(self, scene: str, version: int) -> Stage:
        if (scene, version) not in self._stages:
            world, kits = self.revision.worlds[version], self.revision.kits
            known = self._terrains.get((scene, version))
            terrain = known if known and known.scene is world.scenes.get(scene) else None
            stage = Stage(world, kits, scene, self.revision.kit_keys, terrain)
            self._stages[scene, version], self._terrains[scene, version] = stage, stage.terrain
        return self._stages[scene, version]

    def zones(self, scene: str, version: int) -> Zones:
        if (scene, version) not in self._zones:
            blueprints = (
                self.blueprint(saved.id, version, scene if saved.spawner.has_copies else None)
                for saved in self.dependencies(version).by_distance.get(scene, ())
            )
            self._zones[scene, version] = Zones([b for b in blueprints if b.range.distances])
        return self._zones[scene, version]

    def named(self, name: str) -> Saved:
        if name not in self.revision.named:
            raise NotFound(f"{self.revision.name}: {unknown('spawner', name, self.revision.named)}")
        return self.revision.named[name]

    def known_version(self, version: int | None) -> int:
        """That version of the world, or by default the latest."""
        name, latest = self.revision.name, self.revision.version
        if version is not None and not 1 <= version <= latest:
            raise Invalid(f"{name} has no world version {version}: the latest is {latest}.")
        return version or latest

    def named_or_deleted(self, name: str) -> Saved:
        revision = self.revision
        return revision.named.get(name) or revision.gone.get(name) or self.named(name)

    def changed_since(self, revision: int) -> list[Saved]:
        if revision not in self._changed_since:
            spawners = self.revision.spawners.values()
            self._changed_since[revision] = [s for s in spawners if s.changed_in > revision]
        return self._changed_since[revision]

    @property
    def spawners(self) -> list[Saved]:
        """Those that are not deleted, by name."""
        return self.revision.by_name

    def select(self, scene: str | None = None, type: str | None = None) -> list[Saved]:
        chosen = self.spawners if type is None else self._by_type.get(type, [])
        return chosen if scene is None else [s for s in chosen if s.spawner.is_in(scene)]

    @cached_property
    def listeners(self) -> dict[str, list[Saved]]:
        """The spawners that each event runs."""
        listeners = defaultdict(list)
        for saved in self.spawners:
            if isinstance(saved.spawner.when, OnEvent):
                listeners[saved.spawner.when.name].append(saved)
        return dict(listeners)

    def dependencies(self, version: int) -> Dependencies:
        if version not in self._dependencies:
            self._dependencies[version] = Dependencies(self.revision, version)
        return self._dependencies[version]

    @cached_property
    def _by_type(self) -> dict[str, list[Saved]]:
        by_type = defaultdict(list)
        for saved in self.spawners:
            for type in {rule.type for rule in reach(saved.spawner.rules, self.revision.kits)}:
                by_type[type or ""].append(saved)
        return dict(by_type)


def home(saved: Saved, head: ShardHead) -> int:
    """The shard that holds a spawner: that of the scene it had when the instance picked it up."""
    if head.shards == 1:
        return 0
    had = [scene for since, scene in saved.scenes if since <= head.first_revision]
    return shard_of_scene(had[-1] if had else saved.scenes[0][1], head.shards)

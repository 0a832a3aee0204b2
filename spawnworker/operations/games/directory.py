"""Finding a game's spawners by word, scene and type, without reading any instance's state."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spawnworker.definition.revision import Revision, Saved, reach


class Listed(NamedTuple):
    name: str
    scenes: Sequence[str]
    types: frozenset[str]
    words: str


class Directory:
    def __init__(self, revision: Revision, spawners: Iterable[Saved]) -> None:
        known, scenes = revision.game.world.types, revision.game.world.scenes
        self.spawners: list[Listed] = []
        for saved in spawners:
            name, spawner = saved.name, saved.spawner
            types = frozenset(
                rule.type for rule in reach(spawner.rules, revision.kits) if rule.type
            )
            titles = [known[each].name or "" for each in types if each in known]
            own = spawner.scenes_in(revision.game.world)
            titles += [f"{each} {scenes[each].name or ''}" for each in own]
            words = " ".join([name, spawner.scene, spawner.notes or "", *types, *titles])
            self.spawners.append(Listed(name, own, types, words.casefold()))
        self.in_scene: defaultdict[str, list[Listed]] = defaultdict(list)
        for each in self.spawners:
            for scene in each.scenes:
                self.in_scene[scene].append(each)
        self.names = [each.name for each in self.spawners]
        self.scenes = sorted(self.in_scene)
        self.types = sorted({name for each in self.spawners for name in each.types})

    def find(self, search: str = "", scene: str = "", type: str = "") -> list[str]:
        """The names of those that match every word, in order."""
        if not (search or scene or type):
            return self.names
        found = self.in_scene.get(scene, []) if scene else self.spawners
        if type:
            found = [each for each in found if type in each.types]
        for word in set(search.casefold().split()):
            stem = word.removesuffix("s") or word  # players speak of coins, and the type is coin
            found = [each for each in found if stem in each.words]
        return [each.name for each in found]


_DIRECTORIES: WeakKeyDictionary[Revision, Directory] = WeakKeyDictionary()


def directory_of(revision: Revision) -> Directory:
    """Of the spawners that are not deleted, by name."""
    if revision not in _DIRECTORIES:
        _DIRECTORIES[revision] = Directory(revision, revision.by_name)
    return _DIRECTORIES[revision]

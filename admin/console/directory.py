"""Finding a game's spawners by word, scene and type, without reading any instance's state."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from spawnworker.definition.revision import Revision, reach


class Listed(NamedTuple):
    name: str
    scene: str
    types: frozenset[str]
    words: str


class Directory:
    def __init__(self, revision: Revision) -> None:
        known = revision.game.world.types
        self.spawners: list[Listed] = []
        for name, spawner in sorted(revision.game.spawners.items()):
            types = frozenset(
                rule.type for rule in reach(spawner.rules, revision.kits) if rule.type
            )
            titles = [known[each].name or "" for each in types if each in known]
            words = " ".join([name, spawner.scene, spawner.notes or "", *types, *titles])
            self.spawners.append(Listed(name, spawner.scene, types, words.casefold()))
        self.names = [each.name for each in self.spawners]
        self.scenes = sorted({each.scene for each in self.spawners})
        self.types = sorted({name for each in self.spawners for name in each.types})

    def find(self, search: str = "", scene: str = "", type: str = "") -> list[str]:
        """The names of those that match every word, in order."""
        if not (search or scene or type):
            return self.names
        found = self.spawners
        if scene:
            found = [each for each in found if each.scene == scene]
        if type:
            found = [each for each in found if type in each.types]
        for word in set(search.casefold().split()):
            found = [each for each in found if word in each.words]
        return [each.name for each in found]


_DIRECTORIES: WeakKeyDictionary[Revision, Directory] = WeakKeyDictionary()


def directory_of(revision: Revision) -> Directory:
    if revision not in _DIRECTORIES:
        _DIRECTORIES[revision] = Directory(revision)
    return _DIRECTORIES[revision]

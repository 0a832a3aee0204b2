"""The lists of the World page: where in a game each is, and how its entries are written."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import world
from spawnworker_admin.console.editor.sheet import Sentence, Sheet
from spawnworker_admin.console.editor.spellings import FACT, NAMES, WANTED_TAGS

from spawnworker.definition.model import Scene, World
from spawnworker.definition.patches import SCENES, Keys
from spawnworker.definition.wording import counted

_SCENE_KEYS = tuple((each.name,) for each in fields(Scene) if each.name not in ("places", "paths"))
_SETTINGS = (
    ("time_zone",),
    ("shards",),
    *(
        ("world", each.name)
        for each in fields(World)
        if each.name not in ("types", "scenes", "facts")
    ),
)


@dataclass(frozen=True)
class Section:
    noun: str
    keys: Keys  # lead to its entries: from the scene, if it is `in_scene`
    sentences: Callable[[Sheet, Sentence, DocumentNode], None]
    gist: Callable[[DocumentNode], str]  # a few words for the list
    start: Any = None
    help: str = ""  # for an empty list
    in_scene: bool = False
    root_key: str = "entry"  # holds the open entry in its sheet
    own_keys: tuple[
        Keys, ...
    ] = ()  # if set, an entry holds other lists, and only these are its own

    def keys_of(self, scene: str) -> Keys:
        return (*SCENES, scene, *self.keys) if self.in_scene else self.keys


def _joined(*words: object) -> str:
    return " · ".join(str(each) for each in words if each)


def _type_gist(node: DocumentNode) -> str:
    return _joined(node["name"].value, node["kind"].value, NAMES.show(node["tags"].value))


def _scene_gist(node: DocumentNode) -> str:
    places = node["places"].value
    return _joined(node["name"].value, places and counted(len(places), "place"))


def _place_gist(node: DocumentNode) -> str:
    room = not node["area"].exists and "room"
    return _joined(node["name"].value, room, NAMES.show(node["tags"].value))


def _cap_gist(node: DocumentNode) -> str:
    tags = node["of"]["tagged"]
    return f"tagged {WANTED_TAGS.show(tags.value)}" if tags.exists else NAMES.show(node["of"].value)


SECTIONS = {
    "scenes": Section(
        "scene",
        SCENES,
        world.scene,
        _scene_gist,
        {},
        "A scene is a map, a zone or a set of rooms. Every spawner runs in one.",
        own_keys=_SCENE_KEYS,
    ),
    "places": Section(
        "place",
        ("places",),
        world.place,
        _place_gist,
        {},
        "A place is a named spot, part or room of the scene. Draw one, and spawners can use it.",
        in_scene=True,
    ),
    "paths": Section(
        "path",
        ("paths",),
        world.path,
        lambda node: counted(node.length, "place"),
        [],
        "A path is a list of places, such as a patrol’s round. Add one, then click its places.",
        in_scene=True,
        root_key="places",
    ),
    "types": Section(
        "type",
        ("world", "types"),
        world.object_type,
        _type_gist,
        {},
        "A type is a kind of thing that can appear, such as a coin or a wolf.",
    ),
    "kits": Section(
        "kit",
        ("kits",),
        world.kit,
        lambda node: counted(node.length, "rule"),
        [{"type": "", "count": 1}],
        "A kit is a list of rules that many spawners can use, such as a camp or a loot table.",
        root_key="rules",
    ),
    "caps": Section(
        "cap",
        ("caps",),
        world.cap,
        _cap_gist,
        {"of": "", "in_scene": ""},
        "A cap limits several types together, whichever spawner places them: 70 hostile mobs in a "
        "scene, or 100 prizes a day over all instances.",
    ),
    "facts": Section(
        "fact",
        ("world", "facts"),
        world.fact,
        lambda node: FACT.show(node.value) if node.exists else "unset",
        False,
        "A fact is a value that the game reports, such as the weather. Conditions can test it.",
        root_key="value",
    ),
    "settings": Section("settings", (), world.settings, lambda node: "", own_keys=_SETTINGS),
}

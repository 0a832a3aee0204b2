"""Blanks for the things that a world has names for."""

from collections.abc import Mapping
from typing import Literal

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sheet import Blank, Part, Sheet
from spawnworker_admin.console.editor.spellings import (
    NAMES,
    PATTERNS,
    TEXT,
    WANTED_TAGS,
    always_a_list,
)

from spawnworker.definition.model import Document, Game, Scene, World
from spawnworker.definition.model.copies import is_pattern, matches

MOST_OPTIONS = 60  # past this, a name is typed and completed rather than picked
SUBJECTS = {"type": "of the type", "types": "of any of the types", "tagged": "of any type tagged"}


def own_scene(sheet: Sheet) -> Scene:
    return sheet.game.world.scenes.get(sheet.scene, Scene())


def first_scene(spawner: Document, game: Game) -> str:
    """The one whose places are offered, and whose map is shown."""
    written = spawner.get("scene")
    patterns = [TEXT.show(each) for each in (written if isinstance(written, list) else [written])]
    found = (name for each in patterns for name in game.world.scenes if matches(name, each))
    return next(found, "")


def scenes(sheet: Sheet, node: DocumentNode) -> list[Part]:
    """One scene, or patterns that give the spawner a copy in each scene that they match."""
    kind = "many" if isinstance(node.value, list) or is_pattern(TEXT.show(node.value)) else "one"

    def change(new: str) -> None:
        node.set(sheet.scene if new == "one" else list(filter(None, [node.value])))

    options = {"one": "the scene", "many": "each of the scenes"}
    wording = sheet.wording(node, "number of scenes", kind, options, change)
    if kind == "one":
        return [wording, one_of(sheet, node, "scene", sheet.game.world.scenes)]
    return [
        wording,
        sheet.blank(node, "scenes", always_a_list(PATTERNS), example="tundra, forest-*"),
    ]


def object_type(sheet: Sheet, node: DocumentNode) -> list[Part]:
    blank = one_of(sheet, node, "type", sheet.game.world.types)
    name = type_name(sheet.game.world, blank.text)
    return [blank] if blank.options or name == blank.text else [blank, name]


def type_name(world: World, key: str) -> str:
    known = world.types.get(key)
    return known.name or key if known else key


def neighbour(sheet: Sheet, node: DocumentNode, *, or_itself: bool = False) -> Blank:
    spawners, here = sheet.game.spawners, sheet.scene
    names = sorted(name for name in spawners if not here or spawners[name].is_in(here))
    if or_itself and sheet.spawner and len(names) <= MOST_OPTIONS:
        others = {name: name for name in names if name != sheet.spawner}
        return sheet.choice(node, "spawner", {sheet.spawner: "this spawner"} | others)
    return one_of(sheet, node, "spawner", dict.fromkeys(names))


def subject(sheet: Sheet, node: DocumentNode) -> list[Part]:
    """One type, a list of them, or all that have some tags."""
    kind = "types" if isinstance(node.value, list) else "type"
    kind = "tagged" if isinstance(node.value, dict) else kind

    def change(new: str) -> None:
        first = node[0].value if kind == "types" else node.value if kind == "type" else None
        node.set({"type": first or "", "types": [first] if first else [], "tagged": {new: ""}}[new])

    wording = sheet.wording(node, "subject", kind, SUBJECTS, change)
    if kind == "type":
        return [wording, *object_type(sheet, node)]
    if kind == "tagged":
        return [wording, selector(sheet, node)]
    return [wording, sheet.blank(node, "types", always_a_list(NAMES), example="wolf, bear")]


def selector(sheet: Sheet, node: DocumentNode) -> Blank:
    return sheet.blank(node["tagged"], "tags", WANTED_TAGS, example="camp, tier1 | tier2")


def in_scene(sheet: Sheet, node: DocumentNode, noun: Literal["place", "path"]) -> Blank:
    """A kit may be used in any scene, so there the name is typed."""
    if not sheet.scene:
        return sheet.blank(node, noun, example=noun)
    here = own_scene(sheet)
    return one_of(sheet, node, noun, here.places if noun == "place" else here.paths)


def one_of(sheet: Sheet, node: DocumentNode, noun: str, named: Mapping[str, object]) -> Blank:
    if len(named) > MOST_OPTIONS:
        return sheet.blank(node, noun, suggestions=f"{noun}s", example=noun)
    labels = {key: _labelled(key, getattr(each, "name", None)) for key, each in named.items()}
    return sheet.choice(node, noun, labels)


def _labelled(key: str, name: str | None) -> str:
    """The key is shown too, unless the name gives it away."""
    return f"{name} ({key})" if name and name.casefold() != key.casefold() else name or key

"""Blanks for the things that a world has names for."""

from collections.abc import Mapping

from spawnworker_admin.console.editor.nodes import Node
from spawnworker_admin.console.editor.sheet import Blank, Part, Sheet
from spawnworker_admin.console.editor.spellings import TEXT

from spawnworker.definition.model import Scene, World

MOST_OPTIONS = 60  # past this, a name is typed and completed rather than picked


def own_scene(sheet: Sheet) -> Scene:
    return sheet.game.world.scenes.get(TEXT.show(sheet.root["scene"].value), Scene())


def scene(sheet: Sheet, node: Node) -> Blank:
    return one_of(sheet, node, "scene", sheet.game.world.scenes)


def object_type(sheet: Sheet, node: Node) -> list[Part]:
    blank = one_of(sheet, node, "type", sheet.game.world.types)
    name = type_name(sheet.game.world, blank.text)
    return [blank] if blank.options or name == blank.text else [blank, name]


def type_name(world: World, key: str) -> str:
    known = world.types.get(key)
    return known.name or key if known else key


def neighbour(sheet: Sheet, node: Node) -> Blank:
    here = TEXT.show(sheet.root["scene"].value)
    names = sorted(name for name, spawner in sheet.game.spawners.items() if spawner.scene == here)
    return one_of(sheet, node, "spawner", dict.fromkeys(names))


def one_of(sheet: Sheet, node: Node, noun: str, named: Mapping[str, object]) -> Blank:
    if len(named) > MOST_OPTIONS:
        return sheet.blank(node, noun, suggestions=f"{noun}s", example=noun)
    labels = {key: _labelled(key, getattr(each, "name", None)) for key, each in named.items()}
    return sheet.choice(node, noun, labels)


def _labelled(key: str, name: str | None) -> str:
    """The key is shown too, unless the name gives it away."""
    return f"{name} ({key})" if name and name.casefold() != key.casefold() else name or key

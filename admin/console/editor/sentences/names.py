"""Blanks for the things that a world has names for."""

from spawnworker_admin.console.editor.nodes import Node
from spawnworker_admin.console.editor.sheet import Blank, Part, Sheet
from spawnworker_admin.console.editor.spellings import TEXT

from spawnworker.definition.model import Scene

MOST_OPTIONS = 60  # past this, a name is typed and completed rather than picked


def labelled(name: str, label: str | None) -> str:
    return f"{label} ({name})" if label and label.casefold() != name.casefold() else label or name


def own_scene(sheet: Sheet) -> Scene:
    return sheet.game.world.scenes.get(TEXT.show(sheet.root["scene"].value), Scene())


def scene(sheet: Sheet, node: Node) -> Blank:
    scenes = sheet.game.world.scenes
    if len(scenes) > MOST_OPTIONS:
        return sheet.blank(node, "scene", suggestions="scenes", example="scene")
    return sheet.choice(node, "scene", {key: labelled(key, s.name) for key, s in scenes.items()})


def object_type(sheet: Sheet, node: Node) -> list[Part]:
    types = sheet.game.world.types
    if len(types) <= MOST_OPTIONS:
        return [
            sheet.choice(node, "type", {key: labelled(key, t.name) for key, t in types.items()})
        ]
    blank = sheet.blank(node, "type", suggestions="types", example="type")
    known = types.get(blank.text)
    return [blank, f"({known.name})"] if known and known.name else [blank]


def kit(sheet: Sheet, node: Node) -> Blank:
    if len(sheet.game.kits) > MOST_OPTIONS:
        return sheet.blank(node, "kit", suggestions="kits", example="kit")
    return sheet.choice(node, "kit", list(sheet.game.kits))


def neighbour(sheet: Sheet, node: Node) -> Blank:
    here = TEXT.show(sheet.root["scene"].value)
    names = [name for name, spawner in sheet.game.spawners.items() if spawner.scene == here]
    return sheet.choice(node, "spawner", sorted(names))

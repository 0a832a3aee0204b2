"""How one spawner comes to have many copies: several scenes, or `for_each`."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from spawnworker.definition.model.record import WORD, Forms
from spawnworker.definition.model.tags import Tagged
from spawnworker.definition.values import KeepsSpelling, Name, choice, read_name, spelled


def is_pattern(scene: str) -> bool:
    return "*" in scene or "?" in scene


def matches(scene: str, pattern: str) -> bool:
    return scene == pattern or fnmatchcase(scene, pattern.replace("[", "[[]"))


def read_scenes(value: object) -> tuple[str, ...]:
    """In one order, whatever the order of writing."""
    if not isinstance(value, list | tuple):
        return (_read_scene(value),)
    if not value:
        raise ValueError("must not be empty")
    return tuple(sorted(set(map(_read_scene, value))))


def _read_scene(value: object) -> str:
    if isinstance(value, str) and is_pattern(value):
        read_name(value.replace("*", "x").replace("?", "x"))
        return value
    return read_name(value)


_SCENE = {"type": ["string", "number"], "pattern": r"^\S+$"}
Scenes = Annotated[
    tuple[Name, ...],
    spelled(read_scenes, anyOf=[_SCENE, {"type": "array", "items": _SCENE, "minItems": 1}]),
    KeepsSpelling(),
]
_Player = Annotated[str, choice("word", "player", or_else="a selector such as {tagged: camp}")]
ForEach = Annotated[
    Tagged | Literal["player"], Forms("player, or", lambda: {WORD: _Player, "tagged": Tagged})
]

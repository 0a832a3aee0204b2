"""What a game may hold that a spawn list cannot say."""

import re
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

from spawnworker.definition.model import (
    Clock,
    Game,
    ObjectType,
    Period,
    Place,
    Rule,
    Scene,
    Spawner,
    Window,
)
from spawnworker.definition.problems import Path
from spawnworker.definition.times import HOUR
from spawnworker.definition.wording import show

Gap = tuple[Path, str]  # A path in the game file, and what stands there that can't be said.

_CLOCK = Clock(4 * HOUR, Window(0, 6 * HOUR))
_BLANK_SPAWNER = Spawner((), ())
_BLANK_RULE = Rule()
_BLANK_PLACE = Place()
_SPAWNER_KEYS = ("scenes", "rules", "enabled", "notes", "source", "where", "renamed_from")
_RULE_KEYS = ("type", "keep", "respawn", "where", "heading", "scatter", "props", "id")


def gaps_in_world(game: Game) -> Iterator[Gap]:
    world = game.world
    for name in game.caps:
        yield ("caps", name), "caps"
    if world.coordinates != "flat":
        yield ("world", "coordinates"), "geo coordinates"
    if world.clock not in (None, _CLOCK):
        yield ("world", "clock"), "another day than one of 4h with its night at 00:00-06:00"
    for name, scene in world.scenes.items():
        for key in _set_keys(scene, Scene(), ("name", "area", "places", "paths")):
            yield ("world", "scenes", name, key), key
        for place_name, place in scene.places.items():
            for key in _set_keys(place, _BLANK_PLACE, ("area", "flags", "name")):
                yield ("world", "scenes", name, "places", place_name, key), f"a place's {key}"
    used = {rule.type for spawner in game.spawners.values() for rule in spawner.rules}
    for name, object_type in world.types.items():
        if name not in used:
            continue
        if not re.fullmatch("[1-9][0-9]{0,9}", name) or int(name) >= 2**31:
            yield ("world", "types", name), "a type whose name is not an NPC's number"
        if object_type.kind != "mob":
            yield ("world", "types", name, "kind"), "any kind but mob"
        for key in _set_keys(object_type, ObjectType(), ("name", "kind", "props")):
            yield ("world", "types", name, key), key


def gaps_in_spawner(spawner: Spawner, scatter: float | None) -> Iterator[Gap]:
    """`scatter` is the value that the server's own setting can stand for."""
    conditions = ("only_while", "otherwise") if period_of(spawner) else ()
    for key in _set_keys(spawner, _BLANK_SPAWNER, _SPAWNER_KEYS + conditions):
        if key == "only_while":
            yield (key,), "conditions, but for one period with otherwise: despawn"
        elif key == "when":
            yield (key,), "any schedule but start"
        elif key != "otherwise":
            yield (key,), key
    if spawner.has_copies and spawner.for_each is None:
        yield ("scene",), "one spawner in several scenes"
    if spawner.source and not is_inside_folder(spawner.source):
        yield ("source",), f"{show(spawner.source)}, which is no path inside the folder"
    for index, rule in enumerate(spawner.rules):
        if not rule.keep:
            yield ("rules", index), "a rule without a keep of 1 or more"
        if rule.scatter and not (spawner.source and rule.scatter == scatter):
            yield ("rules", index, "scatter"), "scatter, which is one setting for the whole server"
        for key in _set_keys(rule, _BLANK_RULE, _RULE_KEYS):
            yield ("rules", index, key), key


def period_of(spawner: Spawner) -> str | None:
    match spawner.only_while, spawner.otherwise:
        case (Period(period),), "despawn":
            return period
    return None


def is_inside_folder(source: str) -> bool:
    """Whether the path stays where it is put, on every system and in every archive."""
    path = PureWindowsPath(source)
    if path.anchor or not path.name or re.search(r"[\x00-\x1f:]", source):
        return False
    return all(part.strip(". ") and len(part.encode()) <= 250 for part in path.parts)


def _set_keys(record: Any, blank: Any, sayable: tuple[str, ...]) -> list[str]:
    keys = _other_keys(record.__class__, sayable)
    return [key for key in keys if getattr(record, key) != getattr(blank, key)]


@cache
def _other_keys(record: Any, sayable: tuple[str, ...]) -> list[str]:
    return [each.name for each in fields(record) if each.name not in sayable]

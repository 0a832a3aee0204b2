"""Changes to some parts of a game's document, at a cost that depends little on the rest of it."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET

from spawnworker.definition.model import Document, Game
from spawnworker.definition.parsing import salvage
from spawnworker.definition.problems import Findings

T = TypeVar("T")
Keys = tuple[str, ...]

SCENES: Keys = ("world", "scenes")


class PartEdit(msgspec.Struct):
    """The value at some keys becomes `now`, or is removed. `was` is the digest of the old one."""

    keys: Keys
    was: str
    now: Any = UNSET


def value_at(document: Any, keys: Keys) -> Any:
    """UNSET if there is none."""
    for key in keys:
        document = document.get(key, UNSET) if isinstance(document, dict) else UNSET
    return document


def digest(value: Any) -> str:
    if value is UNSET:
        return ""
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=8).hexdigest()


def patched(document: Document, edits: Iterable[PartEdit]) -> Document:
    """A new document, which shares all that did not change."""
    root = dict(document)
    copied: set[Keys] = set()
    for edit in edits:
        if edit.now is UNSET and value_at(root, edit.keys) is UNSET:
            continue
        holder = root
        for length, key in enumerate(edit.keys[:-1], start=1):
            if edit.keys[:length] not in copied or not isinstance(holder.get(key), dict):
                copied.add(edit.keys[:length])
                holder[key] = dict(inner) if isinstance(inner := holder.get(key), dict) else {}
            holder = holder[key]
        if edit.now is not UNSET:
            holder[edit.keys[-1]] = edit.now
            continue
        del holder[edit.keys[-1]]
        # An empty list of facts would say that the game has none, and not that they are unlisted.
        if not holder and edit.keys[:-1] in (("world", "facts"), ("caps",)):
            del value_at(root, edit.keys[:-2])[edit.keys[-2]]
    return root


def with_edit(edits: list[PartEdit], saved: Document, keys: Keys, now: Any) -> list[PartEdit]:
    """These edits and one more. None of the result lies inside another, or changes nothing."""
    for edit in edits:
        if len(edit.keys) < len(keys) and is_within(keys, edit.keys):
            inner = PartEdit(keys[len(edit.keys) :], "", now)
            holder = edit.now if isinstance(edit.now, dict) else {}
            return with_edit(edits, saved, edit.keys, patched(holder, [inner]))
    old = next((edit for edit in edits if edit.keys == keys), None)
    new = PartEdit(keys, old.was if old else digest(value_at(saved, keys)), now)
    kept = [
        new if edit is old else edit
        for edit in edits
        if edit is old or not is_within(edit.keys, keys)
    ]
    return [
        edit
        for edit in (kept if old else [*kept, new])
        if edit is not new or digest(now) != new.was
    ]


def is_within(keys: tuple[str | int, ...], outer: Keys) -> bool:
    return keys[: len(outer)] == outer


def outdated(edits: Iterable[PartEdit], saved: Document) -> list[PartEdit]:
    """The edits of parts that have changed in another way since, or whose scene is gone."""
    return [
        edit
        for edit in edits
        if digest(value_at(saved, edit.keys)) not in (edit.was, digest(edit.now))
        or (is_within(edit.keys[:-2], SCENES) and value_at(saved, edit.keys[:3]) is UNSET)
    ]


def edited_names(edits: Iterable[PartEdit], keys: Keys) -> list[str] | None:
    """The entries of the mapping at these keys that are edited; None if it is replaced whole."""
    names = {}
    for edit in edits:
        if is_within(keys, edit.keys):
            return None
        if is_within(edit.keys, keys):
            names[edit.keys[len(keys)]] = True
    return list(names)


def parse_patched(
    game: Game, document: Document, edits: Iterable[PartEdit], findings: Findings
) -> Game:
    """The game of a patched document. Types, scenes, places and kits are read only if edited."""
    edits = list(edits)

    def edited(*keys: str) -> Document:
        named = value_at(document, keys) or {}
        names = edited_names(edits, keys)
        return named if names is None else {name: named[name] for name in names if name in named}

    def merged(keys: Keys, old: dict[str, T], new: dict[str, T]) -> dict[str, T]:
        named, names = value_at(document, keys) or {}, edited_names(edits, keys)
        if not names:
            return new if names is None else old
        whole = old | new
        for name in names:
            if name not in named:
                whole.pop(name, None)
        return whole

    scenes = {
        name: (scene or {}) | {"places": edited(*SCENES, name, "places")}
        for name, scene in edited(*SCENES).items()
    }
    world = (document.get("world") or {}) | {"types": edited("world", "types"), "scenes": scenes}
    outline = {key: value for key, value in document.items() if key != "$schema"}
    outline |= {"world": world, "kits": edited("kits"), "spawners": {}}
    new = salvage(Game, outline, (), findings)
    if new is None:
        return game
    whole_scenes = {}
    for name, scene in new.world.scenes.items():
        had = game.world.scenes[name].places if name in game.world.scenes else {}
        places = merged((*SCENES, name, "places"), had, scene.places)
        whole_scenes[name] = replace(scene, places=places)
    return replace(
        new,
        world=replace(
            new.world,
            types=merged(("world", "types"), game.world.types, new.world.types),
            scenes=merged(SCENES, game.world.scenes, whole_scenes),
        ),
        kits=merged(("kits",), game.kits, new.kits),
        spawners=game.spawners,
    )


def in_words(keys: Keys) -> str:
    """Such as "the place well of park"."""
    match keys:
        case ("world", "scenes", scene, "places" | "paths" as kind, name):
            return f"the {kind[:-1]} {name} of {scene}"
        case ("world", "scenes", scene, key):
            return f"the {key} of {scene}"
        case ("world", kind, name) | (kind, name) if kind != "world":
            return f"the {kind.removesuffix('s')} {name}"
    return f"the setting {keys[-1]}"

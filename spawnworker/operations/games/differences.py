"""What differs between two revisions of a game, part by part."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from spawnworker.definition.model import Document
from spawnworker.definition.revision import Action, Revision, Saved, same

Path = tuple[str, ...]


class Difference(Struct):
    """`path` leads to the part in the game file. `before` or `after` is null where it is not."""

    what: Literal["setting", "world", "kit", "cap", "spawner", "rate"]
    path: Path
    action: Action
    before: Any
    after: Any

    @property
    def name(self) -> str:
        return ".".join(self.path[self.what != "setting" :]) or self.path[0]


def of_spawners(before: Revision, after: Revision) -> Iterator[Difference]:
    changed = [saved for saved in after.spawners.values() if saved.changed_in > before.number]
    for new in sorted(changed, key=lambda saved: saved.name):
        old = before.spawners.get(new.id)
        was, now = _standing(old), _standing(new)
        path = ("spawners", new.name)
        if old and was and now and old.name != new.name:
            yield Difference("spawner", path, "renamed", was, now | {"renamed_from": old.name})
        elif now is None or not same(was, now):
            yield Difference("spawner", path, _action(was, now), was, now)


def of_outlines(before: Revision, after: Revision) -> Iterator[Difference]:
    """Kits, and every other key of the game file but the world and the spawners."""
    old, new = before.outline, after.outline
    if old is new:
        return
    for key in new | old:
        if key not in ("game", "world", "kits", "caps", "spawners") and not same(
            old.get(key), new.get(key)
        ):
            yield _between("setting", (key,), old.get(key), new.get(key))
    old_caps, new_caps = old.get("caps") or {}, new.get("caps") or {}
    for name in new_caps | old_caps:
        if before.caps.get(name) != after.caps.get(name):
            yield _between("cap", ("caps", name), old_caps.get(name), new_caps.get(name))
    old_kits, new_kits = old.get("kits", {}), new["kits"]
    for name in new_kits | old_kits:
        if not same(before.kits.get(name), after.kits.get(name)):
            yield _between("kit", ("kits", name), old_kits.get(name), new_kits.get(name))


def of_worlds(old: Any, new: Any, path: Path = ("world",)) -> Iterator[Difference]:
    """Down to single types, places and keys of scenes."""
    if same(old, new):
        return
    holds_parts = len(path) < 3 or (path[1] == "scenes" and path[3:] in ((), ("places",)))
    if holds_parts and isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            yield from of_worlds(old.get(key), new.get(key), (*path, key))
    else:
        yield _between("world", path, old, new)


def _between(what: Any, path: Path, old: Any, new: Any) -> Difference:
    return Difference(what, path, _action(old, new), old, new)


def _standing(saved: Saved | None) -> Document | None:
    return None if saved is None or saved.deleted else saved.document


def _action(old: object, new: object) -> Action:
    return "deleted" if new is None else "added" if old is None else "changed"

"""Keeps a game file from undoing what was done through the API or the console.

An edit stands in the way of every file that disagrees with it, until one that agrees, or one that
was exported after it, has been applied. From then on it stops only a file that still holds what
the edit replaced.

Edits are kept by the spawner's name or, for any other part of the file, by its path as JSON.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from spawnworker.definition import parse_spawner
from spawnworker.definition.identity import spelled
from spawnworker.definition.model import Document, Game, Spawner
from spawnworker.definition.revision import Revision, Saved, same
from spawnworker.errors import Conflict
from spawnworker.operations.games.differences import Path, of_outlines
from spawnworker.store import catalog, outside_edits
from spawnworker.store.outside_edits import OutsideEdit

MOST_LISTED = 10

Updates = dict[str, OutsideEdit | None]  # None forgets an edit


def note_edit(
    old: Saved | None, new: Saved, actor: str, connection: Connection, game_id: int
) -> Updates:
    """What to remember of a save that did not come from a file."""
    if new is old or (old is None and new.deleted):
        return {}
    # For each name that it touches: what happened, what the name stood for, and what it does now.
    moves: dict[str, tuple[str, Saved | None, Saved | None]]
    if old and old.name != new.name:
        moves = {old.name: (f"renamed to {new.name}", old, None), new.name: ("edited", None, new)}
    elif new.deleted:
        moves = {new.name: ("deleted", old, None)}
    else:
        moves = {new.name: ("edited" if old else "created", old, new)}
    earlier = outside_edits.read(connection, game_id, list(moves))
    updates: Updates = {}
    for name, (story, was, now) in moves.items():
        replaced = msgspec.json.encode(was.document) if was else None
        if name in earlier and not earlier[name].seen:
            replaced = earlier[name].replaced
        edit = OutsideEdit(f"{story} by {actor} in revision {new.changed_in}", replaced)
        updates[name] = None if _is_undone(edit, now) else edit
    return updates


def note_parts(
    edits: Iterable[tuple[Path, Any, Any]],
    revision: int,
    actor: str,
    connection: Connection,
    game_id: int,
) -> Updates:
    """The same for other parts: each path, with its document before and after, or None."""
    by_name = {json.dumps(path): (was, now) for path, was, now in edits if not same(was, now)}
    earlier = outside_edits.read(connection, game_id, list(by_name))
    updates: Updates = {}
    for name, (was, now) in by_name.items():
        replaced = _digest(was)
        if name in earlier and not earlier[name].seen:
            replaced = earlier[name].replaced
        story = "deleted" if now is None else "created" if was is None else "edited"
        edit = OutsideEdit(f"{story} by {actor} in revision {revision}", replaced)
        updates[name] = None if replaced == _digest(now) else edit
    return updates


def note_rollback(
    before: Revision, after: Revision, actor: str, connection: Connection, game_id: int
) -> Updates:
    """A rollback stops only the files that would bring back what it took away."""
    story = f"rolled back by {actor} in revision {after.number}"
    replaced = {json.dumps(d.path): _digest(d.before) for d in of_outlines(before, after)}
    if before.version != after.version:
        world = catalog.world_document(connection, game_id, before.version)
        replaced[json.dumps(["world"])] = _digest(world)
    for name in before.named.keys() | after.named.keys():
        was, now = before.named.get(name), after.named.get(name)
        if not (was and now and _agrees(was.spawner, now.spawner)):
            replaced[name] = msgspec.json.encode(was.document) if was else None
    return {name: OutsideEdit(story, each, seen=True) for name, each in replaced.items()}


class _Stance(NamedTuple):
    """How a file stands to an edit."""

    label: str
    agrees: bool = False
    holds_replaced: bool = False
    removes: bool = False  # the name, by pruning or renaming, as it was told to


def weigh_file(
    before: Revision,
    after: Revision,
    game: Game,
    document: Document,
    force: bool,
    connection: Connection,
    game_id: int,
) -> Updates:
    """Refuse a file that would undo an edit, or say which edits it has caught up with."""
    updates: Updates = {}
    undone = []
    exported = catalog.stamped(connection, game_id, game.exported_from)
    # A spawner that the file renames answers for what was done under its old name.
    filed = game.spawners | {
        old.name: spawner
        for name, spawner in game.spawners.items()
        if (old := before.spawners.get(after.named[name].id)) and not old.deleted
    }
    for name, edit in outside_edits.read(connection, game_id).items():
        if name.startswith("["):
            stance = _on_part(json.loads(name), edit, before, after, game, document)
        else:
            stance = _on_spawner(name, edit, before, after, filed.get(name))
        if stance is None:
            continue
        knows = edit.revision <= exported
        if stance.removes:
            updates[name] = None
        elif stance.agrees or (knows and not edit.seen and not stance.holds_replaced):
            if not edit.seen:
                updates[name] = edit._replace(seen=True)
        elif force or knows or (edit.seen and not stance.holds_replaced):
            updates[name] = None
        else:
            undone.append(f"{stance.label} was {edit.story}")
    if undone:
        listed = "; ".join(sorted(undone)[:MOST_LISTED])
        more = f"; and {len(undone) - MOST_LISTED} more" * (len(undone) > MOST_LISTED)
        raise Conflict(
            f"This file would undo changes made elsewhere: {listed}{more}. To keep them, make "
            "your changes in a new export of the game. To drop them, force the file."
        )
    return updates


def _on_spawner(
    name: str, edit: OutsideEdit, before: Revision, after: Revision, filed: Spawner | None
) -> _Stance | None:
    """None if the file leaves the spawner alone without naming it."""
    was, stays = before.named.get(name), name in after.named
    if filed is None:
        return None if was and stays else _Stance(name, agrees=True, removes=was is not None)
    if was and _agrees(filed, was.spawner):
        return _Stance(name, agrees=True, removes=not stays)
    return _Stance(name, holds_replaced=_was_replaced(edit, filed))


def _on_part(
    path: Path, edit: OutsideEdit, before: Revision, after: Revision, game: Game, document: Document
) -> _Stance | None:
    was = _at(before.game, path)
    if not same(was, _at(after.game, path)):
        return _Stance(".".join(path), holds_replaced=_digest(_at(document, path)) == edit.replaced)
    return _Stance(".".join(path), agrees=True) if same(was, _at(game, path)) else None


def _at(part: Any, path: Path) -> Any:
    """In a document, or in a parsed game."""
    for key in path:
        part = part.get(key) if isinstance(part, Mapping) else getattr(part, key, None)
    return part


def _digest(document: object) -> bytes | None:
    return None if document is None else blake2b(spelled(document), digest_size=16).digest()


def _is_undone(edit: OutsideEdit, now: Saved | None) -> bool:
    return _was_replaced(edit, now.spawner) if now else edit.replaced is None


def _was_replaced(edit: OutsideEdit, spawner: Spawner) -> bool:
    return edit.replaced is not None and _agrees(
        parse_spawner(msgspec.json.decode(edit.replaced)), spawner
    )


def _agrees(one: Spawner, other: Spawner) -> bool:
    return same(replace(one, renamed_from=None), replace(other, renamed_from=None))

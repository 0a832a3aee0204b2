"""Keeps a game file from undoing what was done to its spawners through the API or the console.

An edit stands in the way of every file that disagrees with it, until one that agrees has been
applied. From then on it stops only a file that still holds what the edit replaced.
"""

from dataclasses import replace

import msgspec
from sqlalchemy import Connection

from spawnworker.definition import parse_spawner
from spawnworker.definition.model import Game, Spawner
from spawnworker.definition.revision import Revision, Saved, same
from spawnworker.errors import Conflict
from spawnworker.store import outside_edits
from spawnworker.store.outside_edits import OutsideEdit

MOST_LISTED = 10

Updates = dict[str, OutsideEdit | None]  # by spawner name; None forgets an edit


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


def weigh_file(
    before: Revision, after: Revision, game: Game, force: bool, connection: Connection, game_id: int
) -> Updates:
    """Refuse a file that would undo an edit, or say which edits it has caught up with."""
    updates: Updates = {}
    undone = []
    # A spawner that the file renames answers for what was done under its old name.
    sources = {
        old.name: name
        for name in game.spawners
        if (old := before.spawners.get(after.named[name].id)) and not old.deleted
    }
    for name, edit in outside_edits.read(connection, game_id).items():
        was, filed = before.named.get(name), game.spawners.get(sources.get(name, name))
        if filed is None:
            if was and name not in after.named:
                updates[name] = None
            elif not was and not edit.seen:
                updates[name] = edit._replace(seen=True)
        elif was and _agrees(filed, was.spawner):
            if name not in after.named:
                updates[name] = None
            elif not edit.seen:
                updates[name] = edit._replace(seen=True)
        elif force or (edit.seen and not _was_replaced(edit, filed)):
            updates[name] = None
        else:
            undone.append(f"{name} was {edit.story}")
    if undone:
        listed = "; ".join(sorted(undone)[:MOST_LISTED])
        more = f"; and {len(undone) - MOST_LISTED} more" * (len(undone) > MOST_LISTED)
        raise Conflict(
            f"This file would undo changes made elsewhere: {listed}{more}. To keep them, start "
            "again from an export and apply it once as it is. To drop them, force the file."
        )
    return updates


def _is_undone(edit: OutsideEdit, now: Saved | None) -> bool:
    return _was_replaced(edit, now.spawner) if now else edit.replaced is None


def _was_replaced(edit: OutsideEdit, spawner: Spawner) -> bool:
    return edit.replaced is not None and _agrees(
        parse_spawner(msgspec.json.decode(edit.replaced)), spawner
    )


def _agrees(one: Spawner, other: Spawner) -> bool:
    return same(replace(one, renamed_from=None), replace(other, renamed_from=None))

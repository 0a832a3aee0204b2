"""Keeps a game file from undoing what was done to its spawners through the API or the console.

An edit stands in the way of every file that disagrees with it, until one that agrees has been
applied. From then on it stops only a file that still holds what the edit replaced.
"""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from spawnworker.definition import parse_spawner
from spawnworker.definition.model import Game, Spawner
from spawnworker.definition.revision import Revision, Saved, same
from spawnworker.errors import Conflict
from spawnworker.store.outside_edits import OutsideEdit

MOST_LISTED = 10

Edits = Mapping[str, OutsideEdit]
Updates = dict[str, OutsideEdit | None]


def note_edit(edits: Edits, before: Revision, after: Revision, actor: str) -> Updates:
    """What to remember of a save that did not come from a file."""
    updates: Updates = {}
    for new in after.spawners.values():
        if new.changed_in != after.number or after is before:
            continue
        old = before.spawners.get(new.id)
        stories = {new.name: "deleted" if new.deleted else "edited" if old else "created"}
        if old and old.name != new.name:
            stories[old.name] = f"renamed to {new.name}"
        for name, story in stories.items():
            known, was = edits.get(name), before.named.get(name)
            if known and not known.seen:
                replaced = known.replaced
            else:
                replaced = msgspec.json.encode(was.document) if was else None
            edit = OutsideEdit(f"{story} by {actor} in revision {after.number}", replaced)
            updates[name] = None if _is_undone(edit, after.named.get(name)) else edit
    return updates


def weigh_file(edits: Edits, before: Revision, after: Revision, game: Game, force: bool) -> Updates:
    """Refuse a file that would undo an edit, or say which edits it has caught up with."""
    updates: Updates = {}
    undone = []
    # A spawner that the file renames answers for what was done under its old name.
    sources = {
        old.name: name
        for name in game.spawners
        if (old := before.spawners.get(after.named[name].id))
    }
    for name, edit in edits.items():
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

"""Edits made to single spawners, remembered so that applying a file does not undo them."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from spawnworker.store.catalog import outside_edits


class OutsideEdit(NamedTuple):
    story: str  # "edited by ada in revision 7"
    replaced: bytes | None  # what the file last said, if it had this spawner
    seen: bool = False  # a file that agrees with the edit has been applied since


def read(connection: sa.Connection, game_id: int) -> dict[str, OutsideEdit]:
    rows = connection.execute(sa.select(outside_edits).where(outside_edits.c.game_id == game_id))
    return {row.name: OutsideEdit(row.story, row.replaced, row.seen) for row in rows}


def write(connection: sa.Connection, game_id: int, edits: Mapping[str, OutsideEdit | None]) -> None:
    """Replace the edits of these names. None forgets one."""
    if not edits:
        return
    own = outside_edits.c
    names = sa.any_(sa.literal(list(edits), sa.ARRAY(sa.Text)))
    connection.execute(outside_edits.delete().where(own.game_id == game_id, own.name == names))
    rows = [
        {"game_id": game_id, "name": name, **edit._asdict()} for name, edit in edits.items() if edit
    ]
    if rows:
        connection.execute(outside_edits.insert(), rows)

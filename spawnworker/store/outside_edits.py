"""Edits made outside a game's file, remembered so that applying a file does not undo them."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from spawnworker.store.catalog import outside_edits


class OutsideEdit(NamedTuple):
    story: str  # "edited by ada in revision 7"
    replaced: bytes | None  # what the file last said, if it had this spawner
    seen: bool = False  # a file that agrees with the edit has been applied since

    @property
    def revision(self) -> int:
        return int(self.story.rpartition(" ")[2])


def read(
    connection: sa.Connection, game_id: int, names: list[str] | None = None
) -> dict[str, OutsideEdit]:
    query = sa.select(outside_edits).where(outside_edits.c.game_id == game_id)
    rows = connection.execute(query if names is None else query.where(_among(names)))
    return {row.name: OutsideEdit(row.story, row.replaced, row.seen) for row in rows}


def exist(connection: sa.Connection, game_id: int) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(outside_edits.c.game_id == game_id))))


def write(connection: sa.Connection, game_id: int, edits: Mapping[str, OutsideEdit | None]) -> None:
    """Replace the edits of these names. None forgets one."""
    if not edits:
        return
    of_game = outside_edits.c.game_id == game_id
    connection.execute(outside_edits.delete().where(of_game, _among(list(edits))))
    rows = [
        {"game_id": game_id, "name": name, **edit._asdict()} for name, edit in edits.items() if edit
    ]
    if rows:
        connection.execute(outside_edits.insert(), rows)


def _among(names: list[str]) -> sa.ColumnElement[bool]:
    return outside_edits.c.name == sa.any_(sa.literal(names, sa.ARRAY(sa.Text)))

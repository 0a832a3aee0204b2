"""What people changed, to mark on a chart's time axis: saves and rates."""

from typing import Literal

import sqlalchemy as sa
from msgspec import Struct, json

from spawnworker.definition.calendar import from_ms, to_ms
from spawnworker.operations.backend import Backend
from spawnworker.store import audit, instances
from spawnworker.store.database import transaction

MOST_MARKS = 200


class Mark(Struct):
    time: int
    kind: Literal["save", "rate"]
    text: str


def marks(backend: Backend, game: str, start: int) -> list[Mark]:
    """The latest since then, oldest first."""
    c = audit.audit.c
    is_rate = c.action.in_(["set rate", "clear rate"])
    is_save = sa.func.pg_catalog.position(c.detail, b'"revision":') > 0
    query = sa.select(c.time, is_rate, c.actor, c.action, c.subject, c.detail)
    query = query.where(c.time >= from_ms(start), is_rate | is_save).order_by(c.id.desc())
    with transaction(backend.db, snapshot=True) as connection:
        game_id = instances.find(connection, game, "").game_id
        rows = connection.execute(query.where(c.game_id == game_id).limit(MOST_MARKS)).all()
    found = []
    for time, rate, actor, action, subject, detail in reversed(rows):
        facts = json.decode(detail)
        if rate:
            factor = f" {facts['rate']:g}×" if action == "set rate" and "rate" in facts else ""
            found.append(Mark(to_ms(time), "rate", f"{actor}: {action}{factor} in {subject}"))
        elif "revision" in facts:
            text = f"{actor}: {action} {subject}, revision {facts['revision']}"
            found.append(Mark(to_ms(time), "save", text))
    return found

"""Who did what. An entry is written in the transaction of the change that it records."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
import sqlalchemy as sa

from spawnworker.store.catalog import games
from spawnworker.store.tables import metadata

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("time", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    # No foreign key: every command would take a lock on its game's row.
    sa.Column("game_id", sa.Integer),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("detail", sa.LargeBinary, nullable=False),
    sa.Index("audit_by_game", "game_id", "id"),
)


class AuditEntry(msgspec.Struct):
    id: int
    time: datetime
    game: str | None
    actor: str
    action: str
    subject: str
    detail: dict[str, Any]


def record(
    connection: sa.Connection,
    game_id: int | None,
    actor: str,
    action: str,
    subject: str,
    detail: Mapping[str, Any] | None = None,
) -> None:
    row = {"game_id": game_id, "actor": actor, "action": action, "subject": subject}
    connection.execute(audit.insert(), row | {"detail": msgspec.json.encode(detail or {})})


def entries(
    connection: sa.Connection, game_id: int | None, before: int | None, limit: int
) -> list[AuditEntry]:
    """The entries of one game, or all of them, newest first."""
    query = (
        sa.select(audit, games.c.name)
        .outerjoin(games, games.c.id == audit.c.game_id)
        .order_by(audit.c.id.desc())
        .limit(limit)
    )
    if game_id is not None:
        query = query.where(audit.c.game_id == game_id)
    if before is not None:
        query = query.where(audit.c.id < max(0, min(before, 2**63 - 1)))
    return [
        AuditEntry(
            row.id,
            row.time,
            row.name,
            row.actor,
            row.action,
            row.subject,
            msgspec.json.decode(row.detail),
        )
        for row in connection.execute(query)
    ]

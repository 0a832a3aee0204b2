"""Who did what. An entry is written in the transaction of the change that it records."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sa

from spawnworker.store.catalog import games
from spawnworker.store.tables import metadata

_LARGEST_ID = 2**63 - 1
_CHANGED_SPAWNER = re.compile(r"^\S+ spawner ([^\s:]+)")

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


@dataclass(frozen=True)
class AuditFilter:
    """Each part that is given must match. `until` is the first moment that is left out."""

    actor: str | None = None
    action: str | None = None
    instance: str | None = None
    spawner: str | None = None
    since: datetime | None = None
    until: datetime | None = None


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
    connection: sa.Connection,
    game_id: int | None,
    before: int | None,
    limit: int,
    wanted: AuditFilter | None = None,
) -> list[AuditEntry]:
    """The entries of one game, or all of them, newest first."""
    wanted = wanted or AuditFilter()
    texts = (wanted.actor, wanted.action, wanted.instance, wanted.spawner)
    if not all(text.isprintable() for text in texts if text):
        return []  # no name holds such text, and PostgreSQL refuses some of it
    query = (
        sa.select(audit, games.c.name)
        .outerjoin(games, games.c.id == audit.c.game_id)
        .where(*_narrowed(game_id, wanted))
        .order_by(audit.c.id.desc())
    )
    found = _in_batches(connection, query, before, limit)
    return list(islice((entry for entry in found if _is_about(entry, wanted)), limit))


def _narrowed(game_id: int | None, wanted: AuditFilter) -> Iterator[sa.ColumnElement[bool]]:
    """Details are opaque to SQL, so this lets through some that `_is_about` then leaves out."""
    if game_id is not None:
        yield audit.c.game_id == game_id
    if wanted.actor:
        yield sa.func.lower(audit.c.actor) == sa.func.lower(wanted.actor)
    if wanted.action:
        yield audit.c.action == wanted.action
    if wanted.instance:
        yield audit.c.subject == wanted.instance
    if wanted.spawner:
        mentions = sa.func.pg_catalog.position(audit.c.detail, wanted.spawner.encode()) > 0
        yield mentions | (audit.c.subject == wanted.spawner)
    if wanted.since:
        yield audit.c.time >= wanted.since
    if wanted.until:
        yield audit.c.time < wanted.until


def _in_batches(
    connection: sa.Connection, query: sa.Select[Any], before: int | None, size: int
) -> Iterator[AuditEntry]:
    last = _LARGEST_ID if before is None else max(0, min(before, _LARGEST_ID))
    while rows := connection.execute(query.where(audit.c.id < last).limit(size)).all():
        for row in rows:
            detail = msgspec.json.decode(row.detail)
            yield AuditEntry(row.id, row.time, row.name, row.actor, row.action, row.subject, detail)
        last = rows[-1].id


def _is_about(entry: AuditEntry, wanted: AuditFilter) -> bool:
    is_save = "revision" in entry.detail
    if wanted.instance and (is_save or entry.game is None):
        return False
    return not wanted.spawner or wanted.spawner in _spawners_of(entry)


def _spawners_of(entry: AuditEntry) -> Iterator[str]:
    detail = entry.detail
    if entry.action.endswith(" spawner"):
        yield entry.subject
    if "spawner" in detail:
        yield detail["spawner"]
    for key in ("spawners", "placed_nothing"):
        yield from detail.get(key, ())
    for change in detail.get("changes", ()):
        yield from _CHANGED_SPAWNER.findall(change)

"""Deletes what is no longer needed, a bounded number of rows at a time."""

from datetime import timedelta
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Index,
    Select,
    Table,
    TextClause,
    any_,
    delete,
    func,
    literal_column,
    select,
    text,
)

from spawnworker.store.audit import audit
from spawnworker.store.tables import feed, history, pages, stopped_shards

_PRUNING = 0x5370_5072  # an advisory lock
_STOPPED_AT_ONCE = 200
_ROW_ADDRESS: ColumnElement[Any] = literal_column("ctid")

# A fleet of short matches writes these without end. All other audit entries are kept for good.
STARTS_AND_STOPS = text("action IN ('start', 'stop')")
Index("audit_of_starts_and_stops", audit.c.time, postgresql_where=STARTS_AND_STOPS)


def take_turn(connection: Connection) -> bool:
    """False if another transaction is pruning: two would only wait for each other's rows."""
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(_PRUNING))))


def prune_older(
    connection: Connection, written_at: Column[Any], age: int, limit: int, *only: TextClause
) -> bool:
    """Deletes the oldest rows past `age`. Returns whether there may be more."""
    too_old = written_at < func.now() - timedelta(milliseconds=age)
    rows = select(_ROW_ADDRESS).where(too_old, *only).order_by(written_at).limit(limit)
    return _delete(connection, written_at.table, rows) == limit


def prune_stopped(connection: Connection, limit: int) -> bool:
    """Deletes rows that forgotten instances left. Returns whether there may be more."""
    stopped = stopped_shards.c.shard_id
    ids = connection.scalars(select(stopped).order_by(stopped).limit(_STOPPED_AT_ONCE)).all()
    if not ids:
        return False
    for table in (pages, history, feed):
        rows = select(_ROW_ADDRESS).where(table.c.shard_id.in_(ids)).limit(limit)
        limit -= _delete(connection, table, rows)
        if limit == 0:
            return True
    connection.execute(delete(stopped_shards).where(stopped.in_(ids)))
    return len(ids) == _STOPPED_AT_ONCE


def _delete(connection: Connection, table: Table, rows: Select[Any]) -> int:
    # DELETE has no LIMIT. An array of addresses makes it go straight to those rows.
    chosen = func.array(rows.correlate(None).scalar_subquery())
    return connection.execute(delete(table).where(_ROW_ADDRESS.op("=")(any_(chosen)))).rowcount

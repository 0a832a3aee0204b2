"""Which spawners have just failed, so that the fleet can be flagged without reading its state.

A failing spawner is tried again every minute, and each failure renews its row.
"""

from collections.abc import Mapping

import sqlalchemy as sa

from spawnworker.definition.times import HOUR
from spawnworker.engine.agenda import LATE_AFTER
from spawnworker.engine.spawning.failures import RETRY_AFTER
from spawnworker.store.bulk import run
from spawnworker.store.tables import metadata

failures = sa.Table(
    "failures",
    metadata,
    # No foreign key: checking it would lock the instance after its shards, and stopping does not.
    sa.Column("instance_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("spawner", sa.Text(collation="C"), primary_key=True),
    sa.Column("error", sa.Text, nullable=False),
    sa.Column("failed_at", sa.BigInteger, nullable=False, index=True),
)

_RECORD = """
    INSERT INTO failures VALUES (%s, %s, %s, %s) ON CONFLICT (instance_id, spawner)
    DO UPDATE SET error = excluded.error, failed_at = excluded.failed_at
"""
_PRUNE = """
    DELETE FROM failures WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM failures WHERE failed_at < %s LIMIT 100 FOR UPDATE SKIP LOCKED
    ))
"""


def record(
    connection: sa.Connection, instance_id: int, errors: Mapping[str, str], now: int
) -> None:
    """Takes the errors by spawner's name, and deletes some rows that have long been unused."""
    for name, error in errors.items():
        run(connection, _RECORD, [instance_id, name, error.replace("\0", "")[:1000], now])
    run(connection, _PRUNE, [now - HOUR])


def is_current(now: int) -> sa.ColumnElement[bool]:
    return failures.c.failed_at > now - RETRY_AFTER - LATE_AFTER

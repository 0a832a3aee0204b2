"""Frees the shards that a frozen or cut-off process has left locked."""

from sqlalchemy import Connection, text

from spawnworker.store.database import APPLICATION_NAME

# PostgreSQL's own idle timeout would miss a client that froze in the middle of a COPY or of
# reading a result, and would not spare a slow transaction that holds no shard.
_END_STALLED = text("""
    SELECT pid, pg_terminate_backend(pid) FROM (
        SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user
          AND application_name = :application AND xact_start IS NOT NULL
          AND wait_event_type = 'Client'
          AND state_change < now() - make_interval(secs => :seconds)
          AND EXISTS (
              SELECT FROM pg_locks
              WHERE pg_locks.pid = pg_stat_activity.pid AND relation = 'shards'::regclass
                AND mode IN ('RowShareLock', 'RowExclusiveLock'))
        OFFSET 0
    ) AS stalled
""")


def end_stalled(connection: Connection, seconds: float) -> list[int]:
    """Ends our transactions that hold shards and have kept PostgreSQL waiting that long."""
    found = connection.scalars(_END_STALLED, {"application": APPLICATION_NAME, "seconds": seconds})
    return list(found)

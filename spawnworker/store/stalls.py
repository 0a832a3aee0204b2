"""Frees the shards that a frozen or cut-off process has left locked."""

import logging

from sqlalchemy import Connection, text

log = logging.getLogger(__name__)

# PostgreSQL's own idle timeout would miss a client that froze in the middle of a COPY or of
# reading a result, and would not spare a slow transaction that holds no shard.
_END_STALLED = text("""
    SELECT pid, pg_terminate_backend(pid) FROM (
        SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user
          AND application_name = current_setting('application_name')
          AND xact_start IS NOT NULL AND wait_event_type = 'Client'
          AND state_change < now() - make_interval(secs => :seconds)
          AND EXISTS (
              SELECT FROM pg_locks
              WHERE pg_locks.pid = pg_stat_activity.pid
                AND relation IN (to_regclass('shards'), to_regclass('instances'))
                AND mode IN ('RowShareLock', 'RowExclusiveLock'))
        OFFSET 0
    ) AS stalled
""")


def end_stalled(connection: Connection, seconds: float) -> list[int]:
    """Ends our transactions that hold shards or instances, and have been silent that long."""
    ended = list(connection.scalars(_END_STALLED, {"seconds": seconds}))
    for pid in ended:
        log.warning("Ended a stalled transaction that held shards", extra={"backend": pid})
    return ended

"""The chores that keep tables from growing and shards from staying locked."""

from spawnworker.operations.backend import Backend
from spawnworker.operations.running.instances import stop_idle
from spawnworker.settings import HOUR
from spawnworker.store import pruning, stopped
from spawnworker.store.audit import audit
from spawnworker.store.database import transaction
from spawnworker.store.idempotency import idempotency_keys
from spawnworker.store.stalls import end_stalled
from spawnworker.store.tables import feed, history

_IDEMPOTENCY_RETENTION = 24 * HOUR
_IDLE_INSTANCES_AT_ONCE = 50
_FORGOTTEN_AT_ONCE = 200


def keep_house(backend: Backend, rows: int = 5000) -> bool:
    """One round, of at most `rows` a chore. Returns whether more is left to do.

    With nothing to do, it writes nothing.
    """
    settings = backend.settings
    with transaction(backend.db) as connection:
        end_stalled(connection, settings.stalled_seconds)
        if not pruning.take_turn(connection):
            return False
        more = [
            pruning.prune_older(connection, written_at, age, rows)
            for written_at, age in (
                (feed.c.written_at, settings.feed_retention),
                (history.c.written_at, settings.history_retention),
                (idempotency_keys.c.created_at, _IDEMPOTENCY_RETENTION),
            )
        ]
        more += [
            pruning.prune_older(
                connection,
                audit.c.time,
                settings.start_stop_audit_retention,
                rows,
                pruning.STARTS_AND_STOPS,
            ),
            stopped.forget_older(connection, settings.history_retention, _FORGOTTEN_AT_ONCE),
            pruning.prune_stopped(connection, rows),
        ]
    more.append(stop_idle(backend, _IDLE_INSTANCES_AT_ONCE) == _IDLE_INSTANCES_AT_ONCE)
    return any(more)

"""The chores that keep tables from growing and shards from staying locked."""

import logging
import time
from functools import partial

from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.instances import stop_idle
from spawnworker.operations.upkeep.lapses import lapse_positions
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
_QUIET_SECONDS = 60

log = logging.getLogger(__name__)
# When each chore that fails may be logged again.
_quiet_until: dict[object, float] = {}


def keep_house(backend: Backend, rows: int = 5000) -> bool:
    """One round, of at most `rows` a table. Returns whether more is left to do.

    A chore that fails holds up no other. With nothing to do, it writes nothing.
    """
    more = False
    for chore in (_end_stalled, _prune, _stop_idle, lapse_positions):
        try:
            more |= chore(backend, rows)
        except Unavailable:
            raise
        except Exception:
            if time.monotonic() >= _quiet_until.get(chore, 0):
                _quiet_until[chore] = time.monotonic() + _QUIET_SECONDS
                log.exception("A chore of the housekeeping fails. Run `spawnworker doctor`")
    return more


def _end_stalled(backend: Backend, rows: int) -> bool:
    with transaction(backend.db) as connection:
        end_stalled(connection, backend.settings.stalled_seconds)
    return False


def _prune(backend: Backend, rows: int) -> bool:
    settings = backend.settings
    with transaction(backend.db) as connection:
        if not pruning.take_turn(connection):
            return False
        older = partial(pruning.prune_older, connection)
        more = [
            older(feed.c.written_at, settings.feed_retention, rows),
            older(history.c.written_at, settings.history_retention, rows),
            older(idempotency_keys.c.created_at, _IDEMPOTENCY_RETENTION, rows),
            older(
                audit.c.time, settings.start_stop_audit_retention, rows, pruning.STARTS_AND_STOPS
            ),
            stopped.forget_older(connection, settings.history_retention, _FORGOTTEN_AT_ONCE),
            pruning.prune_stopped(connection, rows),
        ]
    return any(more)


def _stop_idle(backend: Backend, rows: int) -> bool:
    return stop_idle(backend, _IDLE_INSTANCES_AT_ONCE) == _IDLE_INSTANCES_AT_ONCE

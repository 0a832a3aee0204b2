"""How long each kind of detail is kept."""

from spawnworker.definition.times import DAY
from spawnworker.operations.backend import Backend
from spawnworker.store import statistics
from spawnworker.store.database import transaction

DETAIL_DAYS, TOTALS_DAYS = 35, 400
_DAYS_KEPT = {
    statistics.minutes: 1,
    statistics.hours: DETAIL_DAYS,
    statistics.by_instance: DETAIL_DAYS,
    statistics.heat: DETAIL_DAYS,
    statistics.draws: DETAIL_DAYS,
    statistics.days: TOTALS_DAYS,
}
POPULATIONS_KEPT = DAY


def floor(time: int, unit: int) -> int:
    return time - time % unit


def ceiling(time: int, unit: int) -> int:
    return -floor(-time, unit)


def days_before(now: int, days: int) -> int:
    """Midnight UTC, that many days before today."""
    return floor(now, DAY) - days * DAY


def prune(backend: Backend, rows: int = 5_000) -> bool:
    """Deletes up to `rows` old rows of each table. Returns whether there may be more."""
    with transaction(backend.db) as connection:
        now = backend.now(connection)
        oldest = {table: days_before(now, days) for table, days in _DAYS_KEPT.items()}
        oldest[statistics.shifts] = now - POPULATIONS_KEPT
        more = [statistics.prune(connection, table, start, rows) for table, start in oldest.items()]
    return any(more)

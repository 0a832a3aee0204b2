"""Reading the steps' ledgers: at once for webhooks, and in larger batches for statistics."""

from spawnworker.definition.times import SECOND
from spawnworker.operations.backend import Backend
from spawnworker.operations.statistics.folding import fold
from spawnworker.operations.webhooks.relaying import relay
from spawnworker.store import ledgers
from spawnworker.store.database import transaction

# The longer that ledgers gather, the fewer rows they change for each event.
GATHER_FOR = 15 * SECOND


def read_ledgers(backend: Backend, gather_for: int = GATHER_FOR) -> bool:
    """One transaction. Returns whether to call again at once."""
    with transaction(backend.db) as connection:
        age, any_unrelayed = ledgers.waiting(connection)
        is_time = age is not None and abs(age) >= gather_for  # the clock may have been set back
        if not (is_time or any_unrelayed) or not ledgers.take_turn(connection):
            return False
        if any_unrelayed:
            relay(backend, connection, ledgers.take_unrelayed(connection))
        if is_time:
            batch = ledgers.take_oldest(connection)
            relay(backend, connection, [noted for noted in batch if not noted.relayed])
            fold(connection, batch)
    return is_time


def settle(backend: Backend) -> None:
    """Returns once every ledger is in the statistics, whoever reads it."""
    while True:
        with transaction(backend.db) as connection:
            if ledgers.waiting(connection)[0] is None:
                return
        read_ledgers(backend, gather_for=0)

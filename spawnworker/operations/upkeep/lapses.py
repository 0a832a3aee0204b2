"""Taking away the players whose positions have not been reported for too long."""

from contextlib import suppress

from spawnworker.engine.changes.reports import PLAYERS_LAPSE_AFTER
from spawnworker.engine.commands.playing import LapsePositions
from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.group_commit import Call
from spawnworker.operations.running.write_instance import submit
from spawnworker.store import idleness, positions
from spawnworker.store.database import transaction


def lapse_positions(backend: Backend, most: int) -> bool:
    """Only time in which a report could have been answered counts. Says whether more are left."""
    with transaction(backend.db) as connection:
        now = backend.clock() if backend.clock else idleness.attended_until(connection)
        since = now - PLAYERS_LAPSE_AFTER
        lapsed = positions.lapsed(connection, since, most)
    pending = [
        submit(backend, game, instance, LapsePositions(players, since), Call("lapse"))
        for game, instance, players in lapsed
    ]
    for outcome in pending:
        with suppress(NotFound):  # it has been stopped since
            outcome.result()
    return sum(len(players) for _, _, players in lapsed) == most

"""Freezes processes at a moment when one of them is in the middle of a transaction."""

import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.chaos.cluster import send

_SERVING = "SELECT client_port FROM pg_stat_activity WHERE "
_WRITING = _SERVING + "backend_xid IS NOT NULL"
_WAITING = _SERVING + "wait_event_type = 'Lock'"


def freeze_in_transaction(cluster, processes, *, held_up):
    """They are frozen in the end either way. Returns whether one holds locks.

    If `held_up`, all writers are kept waiting until one of these is among them, which seldom fails.
    Otherwise they are frozen as soon as one is seen to write, which may be at any point.
    """
    ports = {port for process in processes for port in ports_of(process)}
    with cluster.connect() as connection:

        def is_seen(query, seconds):
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                if ports & {cluster.client_port(port) for (port,) in connection.execute(query)}:
                    return True
                time.sleep(0.003)
            return False

        if held_up:
            with _writers_held_up(cluster, connection):
                is_seen(_WAITING, 1)
                send(processes, signal.SIGSTOP)
        else:
            is_seen(_WRITING, 0.5)
            send(processes, signal.SIGSTOP)
        time.sleep(0.01)  # a COMMIT may be on its way
        return is_seen(_WRITING + " AND wait_event_type = 'Client'", 0.05)


@contextmanager
def _writers_held_up(cluster, other_connection):
    """The lock need not be granted: those who come later queue behind the request for it."""
    connection = cluster.connect(cluster.database)
    connection.pgconn.send_query(b"BEGIN; LOCK feed IN SHARE MODE")
    try:
        yield
    finally:
        other_connection.execute("SELECT pg_terminate_backend(%s)", [connection.info.backend_pid])
        connection.close()


def ports_of(process):
    """Unlike psutil, this sees into the process's own network namespace."""
    folder = Path(f"/proc/{process.pid}")
    with suppress(OSError):
        files = {str(link.readlink()) for link in (folder / "fd").iterdir()}
        sockets = [line.split() for line in (folder / "net/tcp").read_text().splitlines()[1:]]
        return [int(each[1][-4:], 16) for each in sockets if f"socket:[{each[9]}]" in files]
    return []

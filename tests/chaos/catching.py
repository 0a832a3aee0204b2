"""Freezes processes at a moment when one of them is in the middle of a transaction."""

import signal
import time
from contextlib import suppress
from pathlib import Path

from tests.chaos.cluster import send

_LOCKING = "SELECT client_port FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
_SETTLED = " AND wait_event_type = 'Client'"


def freeze_in_transaction(cluster, processes, seconds=3):
    """They are frozen in the end either way. Returns whether one holds locks."""
    deadline = time.monotonic() + seconds
    ports = set()
    with cluster.connect() as connection:

        def is_locking(query):
            return ports & {port for (port,) in connection.execute(query)}

        while time.monotonic() < deadline:
            ports = {port for process in processes for port in ports_of(process)}
            send(processes, signal.SIGSTOP)
            time.sleep(0.002)  # a COMMIT may be on its way
            if is_locking(_LOCKING + _SETTLED):
                return True
            send(processes, signal.SIGCONT)
            # Looking first makes the next try a likely one.
            pause_ends = time.monotonic() + 0.5
            while not is_locking(_LOCKING) and time.monotonic() < pause_ends:
                time.sleep(0.002)
    send(processes, signal.SIGSTOP)
    return False


def ports_of(process):
    """Unlike psutil, this sees into the process's own network namespace."""
    folder = Path(f"/proc/{process.pid}")
    with suppress(OSError):
        files = {str(link.readlink()) for link in (folder / "fd").iterdir()}
        sockets = [line.split() for line in (folder / "net/tcp").read_text().splitlines()[1:]]
        return [int(each[1][-4:], 16) for each in sockets if f"socket:[{each[9]}]" in files]
    return []

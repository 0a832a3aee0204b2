"""Stops process groups, and as a program does so for a supervisor that was killed.

The program reads, line by line, the groups that are running. Its input ends when the supervisor
does, however that came about. It imports only the standard library, to start quickly.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

PATIENCE_SECONDS = 15


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def stop_group(leader: int, polite: int, ended: Callable[[], bool], patience: float) -> None:
    """Asks the leader to stop, waits a while, and kills whatever is left of its group."""
    with suppress(ProcessLookupError):
        os.kill(leader, polite)
    signal_group(leader, signal.SIGCONT)  # a frozen process would never hear it
    deadline = time.monotonic() + patience
    while not ended() and time.monotonic() < deadline:
        time.sleep(0.02)
    signal_group(leader, signal.SIGKILL)


def _stop_orphan(leader: int, polite: int) -> None:
    def ended() -> bool:
        try:
            os.kill(leader, 0)
        except ProcessLookupError:
            return True
        return False

    # Less patient: where nobody reaps orphans, one that has ended still looks alive.
    stop_group(leader, polite, ended, patience=3)


if __name__ == "__main__":
    running = []
    for line in sys.stdin:
        running = json.loads(line)
    for leader, polite in reversed(running):
        _stop_orphan(leader, polite)

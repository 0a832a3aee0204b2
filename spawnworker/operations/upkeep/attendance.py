"""A web process shows that it can answer calls, so that only such time counts as idle."""

import logging
import threading
import time
from contextlib import suppress

from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.store.idleness import ATTENDANCE_INTERVAL, attend

log = logging.getLogger(__name__)


def keep_attending(backend: Backend) -> None:
    """For the rest of the process's life, through the same pool as its calls."""

    def attend_for_ever() -> None:
        while True:
            try:
                with suppress(Unavailable):
                    attend(backend.db)
            except Exception:
                log.exception("Idle timeouts stand still")
            time.sleep(ATTENDANCE_INTERVAL / 1000)

    threading.Thread(target=attend_for_ever, name="attendance", daemon=True).start()

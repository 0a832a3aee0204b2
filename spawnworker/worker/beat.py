"""Celery beat. It keeps no state, so a second one is a harmless stand-by."""

import signal
import time
from functools import partial
from typing import Any

from celery.beat import Scheduler, Service

from spawnworker.operations.backend import Backend
from spawnworker.settings import Settings
from spawnworker.worker.app import TICK, TICK_SECONDS, create_app, send
from spawnworker.worker.outages import Outages
from spawnworker.worker.tick import TickTimer


class Ticker(Scheduler):  # type: ignore[misc]
    """Celery's own goes by the wall clock: set back an hour, it would send nothing for an hour."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        backend = Backend(self.app.conf.spawnworker_settings)
        self._timer = TickTimer(backend, partial(send, self.app, TICK))
        self._outages = Outages()

    def tick(self) -> float:
        """Returns how long to sleep until the next."""
        next_at = time.monotonic() + TICK_SECONDS
        with self._outages.endured():
            next_at = self._timer.run_once()
        return next_at - time.monotonic()


def run_beat(settings: Settings) -> None:
    app = create_app(settings)
    app.conf.spawnworker_settings = settings
    service = Service(app, scheduler_cls=Ticker)
    signal.signal(signal.SIGTERM, lambda *_: service.stop())
    service.start()

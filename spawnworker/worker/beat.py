"""Celery beat. It keeps no state, so a second one is a harmless stand-by."""

import signal
import time
from typing import Any

from celery.beat import Scheduler, Service

from spawnworker.settings import Settings
from spawnworker.store.pulse import Pulse
from spawnworker.store.redis_keys import connect_redis
from spawnworker.worker.app import CHECK, TICK_SECONDS, create_app
from spawnworker.worker.outages import Outages


class Ticker(Scheduler):  # type: ignore[misc]
    """Celery's own goes by the wall clock: set back an hour, it would send nothing for an hour."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._pulse = Pulse(connect_redis(self.app.conf.spawnworker_settings))
        self._outages = Outages()

    def tick(self) -> float:
        """Returns how long to sleep until the next."""
        next_at = time.monotonic() + TICK_SECONDS
        with self._outages.endured():
            # One waiting tick does all that more would, so none pile up while workers are down.
            if self._pulse.beat() == 0:
                self.app.send_task(CHECK, ignore_result=True)
        return next_at - time.monotonic()


def run_beat(settings: Settings) -> None:
    app = create_app(settings)
    app.conf.spawnworker_settings = settings
    service = Service(app, scheduler_cls=Ticker)
    signal.signal(signal.SIGTERM, lambda *_: service.stop())
    service.start()

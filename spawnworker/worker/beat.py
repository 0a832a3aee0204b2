"""Celery beat. It keeps no state, so a second one is a harmless stand-by."""

import signal
from typing import Any

from celery.beat import Scheduler, Service

from spawnworker.settings import Settings
from spawnworker.store.pulse import Pulse
from spawnworker.store.redis_keys import connect_redis
from spawnworker.worker.app import create_app
from spawnworker.worker.outages import Outages


class Ticker(Scheduler):  # type: ignore[misc]
    # The stock one blocks while Redis is down, and is slow to notice that it is back.
    producer = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._pulse = Pulse(connect_redis(self.app.conf.spawnworker_settings))
        self._outages = Outages()

    def adjust(self, n: float, drift: float = 0) -> float:
        return n  # the stock scheduler wakes 10 ms early, and spins until it is time

    def apply_entry(self, entry: Any, producer: None = None) -> None:
        with self._outages.endured():
            # One waiting tick does all that more would, so none pile up while workers are down.
            if self._pulse.beat() == 0:
                self.app.send_task(entry.task, ignore_result=True)


def run_beat(settings: Settings) -> None:
    app = create_app(settings)
    app.conf.spawnworker_settings = settings
    service = Service(app, scheduler_cls=Ticker)
    signal.signal(signal.SIGTERM, lambda *_: service.stop())
    service.start()

"""Running a Celery worker the way that ticks and webhooks both need."""

import logging
from typing import Any

from celery import Celery, signals
from celery.utils.log import get_multiprocessing_logger
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown


class PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Tries every second. Celery's own pauses grow to 30 s, and no setting changes that."""
        return conn.ensure_connection(
            interval_start=1, interval_step=0, interval_max=1, callback=maybe_shutdown
        )


def consume(app: Celery, name: str, pool: str, concurrency: int) -> int:
    """Runs until it is told to stop. Returns the exit code."""
    signals.setup_logging.connect(_keep_our_logs)
    worker = app.Worker(
        hostname=name,
        pool_cls=pool,
        consumer_cls=PromptConsumer,
        concurrency=concurrency,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        redirect_stdouts=False,
        quiet=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _keep_our_logs(**_: object) -> None:
    """Celery sets up logging itself unless this signal has a receiver."""
    pool_log = get_multiprocessing_logger()  # it tells of processes that die
    pool_log.setLevel(logging.WARNING)
    pool_log.propagate = True

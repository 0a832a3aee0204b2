"""A Celery worker with a prefork pool."""

import logging
import mmap
import os
import socket
from contextlib import suppress
from functools import cache
from typing import Any

from celery import signals
from celery.utils.log import get_multiprocessing_logger
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from redis import RedisError

from spawnworker.memory import relax_garbage_collection
from spawnworker.operations.backend import Backend
from spawnworker.settings import Settings
from spawnworker.store.pulse import Pulse
from spawnworker.store.redis_keys import connect_redis
from spawnworker.worker.app import CHECK, create_app
from spawnworker.worker.checking import Checker, Crew
from spawnworker.worker.outages import Outages


class PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Tries every second. Celery's own pauses grow to 30 s, and no setting changes that."""
        return conn.ensure_connection(
            interval_start=1, interval_step=0, interval_max=1, callback=maybe_shutdown
        )


def run_worker(settings: Settings, processes: int) -> int:
    """Runs until SIGTERM, after which each process finishes its batch. Returns the exit code."""
    app = create_app(settings)
    stopping = mmap.mmap(-1, 1)  # one byte, shared with the processes that are forked
    crew = Crew(
        name=f"{os.getpid()}@{socket.gethostname()}",
        processes=processes,
        send_tick=lambda: app.send_task(CHECK, ignore_result=True),
        stopping=lambda: bool(stopping[0]),
    )
    outages = Outages()

    @cache  # first called after the fork, so that no connection is shared
    def checker() -> Checker:
        return Checker(Backend(settings), crew)

    def check() -> None:
        with outages.endured():
            checker().check()

    def stop(**_: object) -> None:
        stopping[0] = 1

    app.task(check, name=CHECK, shared=False)
    signals.worker_shutting_down.connect(stop)
    signals.setup_logging.connect(_keep_our_logs)
    relax_garbage_collection()
    worker = app.Worker(
        hostname=crew.name,
        pool_cls="prefork",
        consumer_cls=PromptConsumer,
        concurrency=processes,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        redirect_stdouts=False,
        quiet=True,
    )
    worker.start()
    with suppress(RedisError):
        Pulse(connect_redis(settings)).leave(crew.name, processes)
    return int(worker.exitcode or 0)


def _keep_our_logs(**_: object) -> None:
    """Celery sets up logging itself unless this signal has a receiver."""
    pool_log = get_multiprocessing_logger()  # it tells of processes that die
    pool_log.setLevel(logging.WARNING)
    pool_log.propagate = True

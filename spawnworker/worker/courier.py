"""A worker's side process. It folds statistics, and delivers webhooks from a Celery queue.

Ticks have their own queue and processes, so nothing that happens here can delay them.
"""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait

from spawnworker.operations.backend import Backend
from spawnworker.operations.statistics import retention
from spawnworker.operations.upkeep.bookkeeping import read_ledgers
from spawnworker.operations.webhooks import delivering, relaying
from spawnworker.settings import Settings
from spawnworker.worker.app import create_app, queue_at
from spawnworker.worker.consuming import consume
from spawnworker.worker.outages import Outages

DELIVER = "spawnworker.deliver"
QUEUE = "webhooks"
# A webhook has at most one. They are made as needed, and one that hangs costs only its own.
THREADS = 500
LOOK_SECONDS, LOOK_SECONDS_WITHOUT_WEBHOOKS, PRUNE_SECONDS = 1, 4, 60

_forking = multiprocessing.get_context("fork")

log = logging.getLogger(__name__)


@contextmanager
def courier_running(settings: Settings) -> Iterator[None]:
    """Enter it before any thread exists. The process ends when its parent does."""
    keeper = _forking.Process(target=_keep, args=[settings], name="courier's keeper")
    keeper.start()
    try:
        yield
    finally:
        keeper.kill()
        keeper.join()


def _keep(settings: Settings) -> None:
    """Starts the courier again whenever it dies, which the worker, with its threads, could not."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        courier = _forking.Process(target=_run, args=[settings], name="courier")
        courier.start()
        _exit_with_parent(unless=courier.sentinel)
        courier.join()
        time.sleep(1)


def _exit_with_parent(unless: int | None = None) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if parent.sentinel in wait([parent.sentinel] if unless is None else [parent.sentinel, unless]):
        os._exit(0)  # all that it does is safe to cut short


def _run(settings: Settings) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    backend, app, outages = Backend(settings), create_app(settings), Outages("Deliveries")

    def deliver(webhook_id: int, lease: str) -> None:
        with outages.endured():
            delivering.deliver(backend, webhook_id, lease)

    def look() -> float:
        more = read_ledgers(backend)
        if not delivering.any_exist(backend):
            return 0 if more else LOOK_SECONDS_WITHOUT_WEBHOOKS
        for arguments in delivering.lease_due(backend):
            app.send_task(DELIVER, arguments, queue=queue, ignore_result=True)
        return 0 if more else LOOK_SECONDS

    def prune() -> float:
        return 0 if retention.prune(backend) | relaying.prune(backend) else PRUNE_SECONDS

    queue = queue_at(backend.redis.key(QUEUE))
    app.task(deliver, name=DELIVER, shared=False)
    app.conf.update(task_queues=[queue], worker_disable_prefetch=False)
    _repeat("Statistics and webhooks", look, LOOK_SECONDS)
    _repeat("Prunings of statistics", prune, PRUNE_SECONDS)
    name = f"courier-{os.getpid()}@{socket.gethostname()}"
    consume(app, name, "threads", THREADS)


def _repeat(name: str, chore: Callable[[], float], seconds: float) -> None:
    """Does the chore for ever in a thread, pausing for as long as it says, or else `seconds`."""

    def loop() -> None:
        outages, pause = Outages(name), seconds
        while True:
            time.sleep(pause)
            pause = seconds
            try:
                with outages.endured():
                    pause = chore()
            except Exception:
                log.exception("%s have failed", name)

    threading.Thread(target=loop, name=name, daemon=True).start()

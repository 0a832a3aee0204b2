"""A Celery worker with a prefork pool."""

import logging
import mmap
import os
import socket
from contextlib import suppress
from functools import cache
from typing import Any

from celery import bootsteps, signals
from celery.utils.log import get_multiprocessing_logger
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from kombu.exceptions import OperationalError
from redis import RedisError

from spawnworker.memory import relax_garbage_collection
from spawnworker.operations.backend import Backend
from spawnworker.settings import Settings
from spawnworker.store import redis_keys as keys
from spawnworker.store.pulse import Pulse
from spawnworker.worker.app import ROLL_CALL, TICK, create_app, queue_at, send
from spawnworker.worker.outages import Outages
from spawnworker.worker.tick import TickRunner, Worker

ROLL_CALL_SECONDS = 2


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
    redis, name = keys.connect_redis(settings), f"{os.getpid()}@{socket.gethostname()}"
    with keys.reaching_redis():
        ticks, roll_calls = redis.key(keys.QUEUE), redis.key(keys.ROLL_CALL + name)
    this = Worker(name, processes, lambda: send(app, TICK, ticks), lambda: bool(stopping[0]))
    outages = Outages()

    @cache  # first called after the fork, so that no connection is shared
    def runner() -> TickRunner:
        return TickRunner(Backend(settings), this)

    def tick() -> None:
        with outages.endured():
            runner().run_once()

    def answer_roll_call() -> None:
        with outages.endured():
            runner().answer_roll_call()

    def call_roll() -> None:
        """Through a queue of its own, so that it is heard from however large the fleet is."""
        with suppress(RedisError, OperationalError):  # the consumer logs an outage
            if not redis.llen(roll_calls):
                send(app, ROLL_CALL, roll_calls)
            redis.expire(roll_calls, 60)

    class RollCalls(bootsteps.StartStopStep):  # type: ignore[misc]
        """Starts again with each new connection of the consumer."""

        timer: Any = None

        def start(self, consumer: Consumer) -> None:
            call_roll()
            self.timer = consumer.timer.call_repeatedly(ROLL_CALL_SECONDS, call_roll)

        def stop(self, consumer: Consumer) -> None:
            if self.timer:
                self.timer.cancel()

    def stop(**_: object) -> None:
        stopping[0] = 1

    app.conf.task_queues = [queue_at(key) for key in (ticks, roll_calls, keys.COMMON_QUEUE)]
    app.steps["consumer"].add(RollCalls)
    app.task(tick, name=TICK, shared=False)
    app.task(answer_roll_call, name=ROLL_CALL, shared=False)
    signals.worker_shutting_down.connect(stop)
    signals.setup_logging.connect(_keep_our_logs)
    relax_garbage_collection()
    worker = app.Worker(
        hostname=name,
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
        Pulse(redis).leave(name, processes)
    return int(worker.exitcode or 0)


def _keep_our_logs(**_: object) -> None:
    """Celery sets up logging itself unless this signal has a receiver."""
    pool_log = get_multiprocessing_logger()  # it tells of processes that die
    pool_log.setLevel(logging.WARNING)
    pool_log.propagate = True

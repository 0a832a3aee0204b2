"""A Celery worker with a prefork pool."""

import mmap
import os
import socket
from contextlib import suppress
from functools import cache
from typing import Any

from celery import bootsteps, signals
from celery.worker.consumer import Consumer
from kombu.exceptions import OperationalError
from redis import RedisError

from spawnworker.memory import relax_garbage_collection
from spawnworker.operations.backend import Backend
from spawnworker.settings import Settings
from spawnworker.store import redis_keys as keys
from spawnworker.store.pulse import Pulse
from spawnworker.worker.app import ROLL_CALL, TICK, create_app, queue_at, send
from spawnworker.worker.consuming import consume
from spawnworker.worker.courier import courier_running
from spawnworker.worker.outages import Outages
from spawnworker.worker.tick import TickRunner, Worker

ROLL_CALL_SECONDS = 2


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
    relax_garbage_collection()
    with courier_running(settings):
        exit_code = consume(app, name, "prefork", processes)
    with suppress(RedisError):
        Pulse(redis).leave(name, processes)
    return exit_code

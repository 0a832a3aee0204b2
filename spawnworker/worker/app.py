"""The Celery application. Its messages only say "look now": timers are rows, never messages."""

import os
from typing import Any

from celery import Celery
from kombu.entity import Queue
from kombu.transport import redis as kombu_redis

from spawnworker.settings import Settings
from spawnworker.store import redis_keys as keys
from spawnworker.store.redis_connections import connection_options

TICK = "spawnworker.check"
ROLL_CALL = "spawnworker.roll_call"
TICK_SECONDS = 0.1

_ADDRESS = ("host", "port", "db", "username", "password", "ssl_")


def create_app(settings: Settings) -> Celery:
    # Another application's CELERY_BROKER_URL would win over REDIS_URL.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("spawnworker", fixups=[])
    app.conf.update(
        broker_url="redis://REDIS_URL",  # only for its logs
        broker_transport=_transport(settings.redis_url),
        broker_transport_options={
            "global_keyprefix": keys.PREFIX,
            "priority_steps": [0],
            "socket_timeout": 3,
            "socket_connect_timeout": 1,
            # A connection that has gone silent is given up after a few of these.
            "health_check_interval": 2,
            # Sending fails at once rather than wait for Redis: the next tick is on its way.
            "max_retries": 0,
        },
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        task_default_queue=keys.QUEUE,
        task_ignore_result=True,
        task_time_limit=120,
        # A tick stays in the queue until a process is free for it.
        worker_disable_prefetch=True,
        # No second limit. Kombu's counts unacknowledged messages, and one whose acknowledgement
        # met a dead Redis counts for ever: a worker with one process would never read again.
        worker_prefetch_multiplier=0,
        worker_enable_prefetch_count_reduction=False,
        # It cancels only tasks that are acknowledged late. Left unset, each outage logs a warning.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=30,
    )
    return app


def queue_at(key: str) -> Queue:
    """The queue that the list of that name holds. Undeclared, it leaves nothing else in Redis."""
    return Queue(key.removeprefix(keys.PREFIX), no_declare=True)  # type: ignore[no-untyped-call]


def send(app: Celery, task: str, key: str) -> None:
    app.send_task(task, queue=queue_at(key), ignore_result=True)


def _transport(url: str) -> type:
    """Kombu's, on our connections: it reads a URL otherwise, and would stay on a replica."""
    options = connection_options(url)
    address = {name: value for name, value in options.items() if name.startswith(_ADDRESS)}

    ours: Any = options["connection_class"]

    class Connection(ours):  # type: ignore[misc]
        def __init__(self, **from_kombu: Any) -> None:
            super().__init__(**from_kombu | address)

    channel = type("Channel", (kombu_redis.Channel,), {"connection_class": Connection})
    return type("Transport", (kombu_redis.Transport,), {"Channel": channel})

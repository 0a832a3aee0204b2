"""The Celery application: one queue and one task, the tick. Timers are rows, never messages."""

import os
from typing import Any
from urllib.parse import quote

from celery import Celery

from spawnworker.settings import Settings
from spawnworker.store import redis_keys as keys

CHECK = "spawnworker.check"
TICK_SECONDS = 0.1


def create_app(settings: Settings) -> Celery:
    # Another application's CELERY_BROKER_URL would win over REDIS_URL.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("spawnworker", fixups=[])
    server = keys.connect_redis(settings).get_connection_kwargs()
    app.conf.update(
        broker_url=_broker_url(server),
        broker_use_ssl=_tls_options(server) if settings.redis_url.startswith("rediss:") else None,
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
        task_default_queue=keys.QUEUE_NAME,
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


def _broker_url(server: dict[str, Any]) -> str:
    """Kombu reads a URL's query otherwise than redis-py, so it is given one without."""
    user, password = (quote(server.get(part, ""), safe="") for part in ("username", "password"))
    host = f"[{server['host']}]" if ":" in server["host"] else server["host"]
    return f"redis://{user}:{password}@{host}:{server.get('port', 6379)}/{server.get('db', 0)}"


def _tls_options(server: dict[str, Any]) -> dict[str, object]:
    """Left to itself, kombu would not verify the certificate."""
    given = {name: value for name, value in server.items() if name.startswith("ssl_")}
    check_name = given.get("ssl_cert_reqs") != "none" and given.get("ssl_check_hostname", True)
    return {"ssl_cert_reqs": "required", **given, "ssl_check_hostname": check_name}

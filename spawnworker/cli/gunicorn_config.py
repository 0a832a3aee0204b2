"""Gunicorn's configuration.

It must not import psycopg, which cooperates with gevent only if it is imported after the patching.
"""

import os
from typing import Any

from spawnworker.logs import configure_logs
from spawnworker.memory import relax_garbage_collection

wsgi_app = "spawnworker_admin.app:create_app()"
worker_class = "gevent"
control_socket_disable = True
backlog = 4096
limit_request_line = 8190  # the most it allows: a cursor grows with the number of shards
timeout = 120  # checking a very large game keeps a process from answering for a while
keepalive = 75  # longer than load balancers keep theirs
graceful_timeout = 10  # a long poll that is cut off loses nothing


def on_starting(server: Any) -> None:
    configure_logs(os.environ["SPAWNWORKER_LOG_LEVEL"])
    server.log.error_log.handlers.clear()
    server.log.error_log.propagate = True


def post_worker_init(worker: Any) -> None:
    relax_garbage_collection()

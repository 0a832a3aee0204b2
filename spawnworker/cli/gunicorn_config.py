"""Gunicorn's configuration.

It must not import psycopg, which cooperates with gevent only if it is imported after the patching.
"""

from typing import Any

from gunicorn.glogging import Logger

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


class JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        configure_logs(cfg.loglevel)
        self.error_log.propagate = True


logger_class = JsonLogger


def post_worker_init(worker: Any) -> None:
    relax_garbage_collection()

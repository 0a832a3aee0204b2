"""Gunicorn's configuration.

It must not import psycopg, which cooperates with gevent only if it is imported after the patching.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import gevent
from gunicorn.glogging import Logger
from gunicorn.workers.ggevent import GeventWorker

from spawnworker.logs import configure_logs
from spawnworker.memory import relax_garbage_collection

wsgi_app = "spawnworker_admin.app:create_app()"
worker_class = f"{__name__}.DrainingWorker"
control_socket_disable = True
backlog = 4096
limit_request_line = 8190  # the most it allows: a cursor grows with the number of shards
timeout = 120  # checking a very large game keeps a process from answering for a while
keepalive = 75  # longer than load balancers keep theirs
graceful_timeout = 10


class DrainingWorker(GeventWorker):  # type: ignore[misc]
    """The stock one waits out long polls and idle connections before it stops."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._idle: set[Any] = set()

    @contextmanager
    def timeout_ctx(self) -> Iterator[None]:
        """Surrounds a connection's wait for its next request."""
        self._idle.add(connection := gevent.getcurrent())
        try:
            # Gunicorn takes a wait that ends without a request for a client that has left.
            with super().timeout_ctx(), suppress(gevent.GreenletExit):
                yield
        finally:
            self._idle.discard(connection)

    def handle_exit(self, sig: int, frame: Any) -> None:
        super().handle_exit(sig, frame)
        if self.booted:
            gevent.spawn(self._drain)

    def _drain(self) -> None:
        self.wsgi.extensions["api"].waiters.close()
        while True:
            idle = set(self._idle)
            gevent.sleep(0.25)  # for a request that is on its way
            gevent.killall(idle & self._idle)


class JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        configure_logs(cfg.loglevel)
        self.error_log.propagate = True


logger_class = JsonLogger


def post_worker_init(worker: Any) -> None:
    from spawnworker.operations.upkeep.attendance import keep_attending  # it imports psycopg

    relax_garbage_collection()
    keep_attending(worker.wsgi.extensions["backend"])


def worker_exit(server: Any, worker: Any) -> None:
    gc.freeze()  # or the interpreter would spend its last seconds collecting the parsed games

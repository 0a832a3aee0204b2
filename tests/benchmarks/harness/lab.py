"""What the benchmarks of one run share: the servers, the product, and the run's options."""

import gc
import os
import resource
import signal
import sys
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx
import psycopg

from spawnworker.local.folder import LOOPBACK
from spawnworker.local.supervisor import Child
from spawnworker.settings import PREFIX
from tests.benchmarks.harness.api import Api
from tests.benchmarks.harness.product import Product
from tests.benchmarks.harness.registry import Skipped
from tests.servers import running_servers

ROOT = Path(__file__).parents[3]


class Lab:
    def __init__(self, servers, *, scale, trials, minutes, seconds, rate, fresh, alone):
        self.servers, self.scale, self.trials, self.minutes = servers, scale, trials, minutes
        self.seconds, self.rate, self.fresh, self.alone = seconds, rate, fresh, alone
        self.few_trials = min(trials, 3)  # for the slow ones, and those with no target
        self.folder = servers.folder.path
        self.server_programs = list(servers.supervisor.children)
        self.stop = servers.supervisor.stop
        self._time_commits()

    @cached_property
    def product(self):
        return Product(self)

    def scaled(self, number):
        return max(2, round(number * self.scale))

    def shared(self, path):
        """Other people's packs and examples are not part of the project."""
        folder = os.environ.get(f"{PREFIX}SHARED")
        if not folder or not (Path(folder) / path).exists():
            raise Skipped(f"{PREFIX}SHARED names no folder that holds {path}")
        return Path(folder).resolve() / path

    def start(self, name, *module_and_arguments, environment, stop=signal.SIGTERM, folder=None):
        command = [sys.executable, "-m", *module_and_arguments]
        options = {"env": os.environ | environment, "cwd": folder or ROOT}
        child = Child(name, command, self.servers.folder.log(name), stop, options)
        return self.servers.supervisor.start(child)

    def api_once_ready(self, server, port, path, token=None):
        api = Api(f"http://{LOOPBACK}:{port}", token)

        def answers():
            with suppress(httpx.TransportError):
                return api.http.get(path).is_success

        server.wait_until(answers)
        return api

    def _time_commits(self):
        """The only setting in which PostgreSQL differs from that of `spawnworker up`."""
        url, postgres = self.servers.database_url, self.server_programs[0]
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET track_commit_timestamp = on")
        self.stop(postgres)

        def answers():
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        self.servers.supervisor.start(postgres).wait_until(answers)


@contextmanager
def open_lab(**options):
    # A developer's own settings must not change what is measured.
    for name in list(os.environ):
        if name.startswith((PREFIX, "CELERY_")) and not name.endswith(("_SHARED", "_CACHE")):
            del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile itself
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    gc.freeze()  # a full collection of all that is imported would show in a p99
    with running_servers() as servers:
        try:
            yield Lab(servers, **options)
        finally:
            for child in servers.supervisor.children:
                child.process.send_signal(signal.SIGCONT)  # a frozen one cannot stop

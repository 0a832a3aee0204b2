"""Real servers and real processes for tests and benchmarks."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg
import pytest

from spawnworker.local.embedded import start_postgres, start_redis
from spawnworker.local.folder import DataFolder, free_port
from spawnworker.local.supervisor import Child, Supervisor
from spawnworker.settings import Settings
from spawnworker.store.database import connect
from spawnworker.store.migrate import migrate

SPAWNWORKER = str(Path(sys.executable).with_name("spawnworker"))


def eventually(condition, seconds=60):
    """The first true value of `condition()`. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def all_ended(processes):
    def ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def program(name):
    """A program that only some systems have. `.ci/run` installs them all."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not on PATH")


def certify(folder):
    """Writes `key`, and a self-signed `cert` that names only localhost. Returns the latter."""
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert"


class Servers:
    def __init__(self, supervisor, folder):
        self.supervisor, self.folder = supervisor, folder
        self.database_url = start_postgres(supervisor, folder)
        self.redis_url = start_redis(supervisor, folder)
        self._numbers = itertools.count()

    @cached_property
    def _template(self):
        url = self.new_database("template0")
        engine = connect(Settings(database_url=url, redis_url=self.redis_url))
        migrate(engine)
        engine.dispose()
        return url

    def new_database(self, template=None):
        """The URL of a new database: migrated, unless `template` is "template0"."""
        name = f"test_{next(self._numbers)}"
        self._run(f"CREATE DATABASE {name} TEMPLATE {template or _name_in(self._template)}")
        return f"{self.database_url.rpartition('/')[0]}/{name}"

    def drop_database(self, url):
        self._run(f"DROP DATABASE {_name_in(url)} WITH (FORCE)")

    def _run(self, statement):
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            connection.execute(statement)


def _name_in(url):
    return url.rpartition("/")[2]


@contextmanager
def running_servers():
    with tempfile.TemporaryDirectory(prefix="spawnworker-") as data, Supervisor() as supervisor:
        try:
            yield Servers(supervisor, DataFolder(Path(data)))
        finally:
            for child in supervisor.children:
                if child.name == "postgres":
                    child.stop_signal = signal.SIGQUIT  # no last checkpoint of data that is to go


@contextmanager
def pgbouncer(database_url, folder):
    """PgBouncer in transaction mode before that database. Yields the URL that leads through it."""
    server, port = urlsplit(database_url), free_port()
    (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={server.hostname} port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = {server.hostname}\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
        # Each transaction gets another connection than the last, which shows up session state.
        "server_round_robin = 1\nmin_pool_size = 4\ndefault_pool_size = 4\n"
    )
    account = ["--user", "nobody"] if os.geteuid() == 0 else []
    command = [program("pgbouncer"), *account, "pgbouncer.ini"]
    with Supervisor() as supervisor:
        child = Child("pgbouncer", command, folder / "log", signal.SIGKILL, {"cwd": folder})
        supervisor.start(child).wait_until(lambda: "process up" in child.log.read_text())
        yield database_url.replace(f":{server.port}/", f":{port}/")


class Stack:
    """`spawnworker up` on a folder. It can be stopped and started again."""

    def __init__(self, data, *options, environment=None):
        self.data = data
        self.port = free_port()
        self._options, self._environment = options, environment or {}
        self._output = data.with_name(f"{data.name}.out")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        env_file = self.data / "env"
        env_file.unlink(missing_ok=True)
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [SPAWNWORKER, "up", "--data", self.data, "--port", str(self.port), *self._options],
                stdout=output,
                stderr=output,
                env={**os.environ, **self._environment},
            )
        try:
            eventually(lambda: env_file.exists() or self.process.poll() is not None, 180)
            assert env_file.exists(), self.output
        except BaseException:
            self.process.kill()
            raise
        self.env = dict(line.split("=", 1) for line in env_file.read_text().splitlines())
        self.url, self.token = self.env["SPAWNWORKER_URL"], self.env["SPAWNWORKER_TOKEN"]
        self.settings = Settings(
            database_url=self.env["DATABASE_URL"], redis_url=self.env["REDIS_URL"]
        )
        self.api = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=120,
            trust_env=False,
        )
        return self

    def stop(self):
        self.api.close()
        self.process.terminate()
        return self.process.wait(90)

    @property
    def output(self):
        return self._output.read_text()

    def run(self, *arguments, **options):
        """Runs a `spawnworker` command, as in a terminal with the env file loaded."""
        return subprocess.run(
            [SPAWNWORKER, *map(str, arguments)],
            env={**os.environ, **self.env},
            capture_output=True,
            text=True,
            **options,
        )

    def child(self, name):
        """The process of postgres, redis, beat, worker or web."""
        for process in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if process.name().startswith(name) or name in " ".join(process.cmdline()).split():
                    return process
        return None

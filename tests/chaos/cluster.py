"""The processes under test: PostgreSQL, Redis, web, beat and two workers, on two hosts."""

import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
from redis import RedisError

from spawnworker.local.folder import LOOPBACK, DataFolder, free_port
from spawnworker.local.supervisor import Child
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from spawnworker.settings import PREFIX, Settings
from spawnworker.store import redis_keys
from tests.chaos import network
from tests.chaos.clocks import Clock
from tests.servers import Servers, all_ended, eventually

# With one process, a worker that has lost the use of it cannot hide behind another.
WORKERS = {"near worker": 2, "far worker": 1}


class Cluster:
    def __init__(self, supervisor, path, *, worker_module="spawnworker", **settings):
        self._supervisor, self.folder = supervisor, DataFolder(path / "data")
        path.chmod(0o711)  # PostgreSQL's user reads its clock there
        self.clock, self.far_clock = Clock(path / "clock"), Clock(path / "far-clock")
        self.far_host = None
        if network.is_permitted():
            self.far_host = network.FarHost(supervisor, self.folder.log("namespace"))
        self.servers = Servers(supervisor, self.folder)
        self._children = {child.name: child for child in supervisor.children}
        self.settings = Settings(
            database_url=self.servers.new_database(), redis_url=self.servers.redis_url
        )
        backend = Backend(self.settings)
        self.token, self.redis = people.create_token(backend, "bots", "admin"), backend.redis
        backend.db.dispose()
        self._adapt_servers()

        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(PREFIX)},
            **{PREFIX + name.upper(): str(value) for name, value in settings.items()},
        }
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self._define("web", "spawnworker", "web", f"--port={port}", "--processes=1")
        self._children["web"].stop_signal = signal.SIGINT
        for name, processes in WORKERS.items():
            self._define(name, worker_module, "worker", f"--processes={processes}")
        for name in ("beat", "second beat"):
            self._define(name, "spawnworker", "beat")
        self.start("web", *WORKERS, "beat")

    def _adapt_servers(self):
        """Lets the far host reach them, and puts PostgreSQL on a clock that can jump."""
        postgres, redis = self._children["postgres"], self._children["redis"]
        self.stop("postgres", "redis")
        postgres.options["env"] |= self.clock.environment
        if self.far_host:
            address = self.far_host.near_address
            postgres.command = [*postgres.command, "-h", f"{LOOPBACK},{address}"]
            redis.command = [*redis.command, "--bind", LOOPBACK, address]
            with (self.folder.path / "postgres" / "pg_hba.conf").open("a") as rules:
                print(f"host all all {self.far_host.address}/32 scram-sha-256", file=rules)
        self.start("postgres", "redis")

    def _define(self, name, *arguments):
        command, host, clock = [sys.executable, "-m", *arguments], LOOPBACK, {}
        if name in ("far worker", "beat"):
            clock = self.far_clock.environment
        if name == "far worker" and self.far_host:
            command, host = [*self.far_host.entering, *command], self.far_host.near_address
        urls = {
            "DATABASE_URL": self.settings.database_url.replace(LOOPBACK, host),
            "REDIS_URL": self.settings.redis_url.replace(LOOPBACK, host),
        }
        options = {"env": self._environment | urls | clock, "cwd": Path(__file__).parents[2]}
        self._children[name] = Child(name, command, self.folder.log(name), options=options)

    def start(self, *names):
        """Waits for PostgreSQL and Redis to answer, and for nothing else."""
        for name in names:
            child = self._supervisor.start(self._children[name])
            if name in ("postgres", "redis"):
                child.wait_until(
                    self._postgres_answers if name == "postgres" else self._redis_answers
                )

    def stop(self, *names):
        for name in names:
            self._supervisor.stop(self._children[name])

    def kill(self, *names):
        for name in names:
            leader, *_ = self.processes(name)
            leader.suspend()  # or it would start new children
            processes = self.processes(name)
            send(processes, signal.SIGKILL)
            eventually(lambda: all_ended(processes))  # noqa: B023
            self.stop(name)

    def command(self, name):
        return self._children[name].command

    def processes(self, name):
        """The one that was started, then its descendants."""
        leader = psutil.Process(self._children[name].process.pid)
        return [leader, *leader.children(recursive=True)]

    def crashed(self):
        """One that found a server down as it started is tried again, as any supervisor would."""
        for child in [child for child in self._supervisor.children if child.has_ended()]:
            if not re.search(r"^Error: .* is unavailable.*\n\Z", child.log.read_text(), re.M):
                return child
            self.stop(child.name)
            self.start(child.name)
        return None

    def workers_silent_since(self, moment):
        """Those that have completed no tick since, by the machine's clock."""
        ticked = self.redis.zrangebyscore(self.redis.key(redis_keys.WORKERS), moment * 1000, "+inf")
        pids = {int(each.partition(b"@")[0]) for each in ticked}
        return [name for name in WORKERS if self._children[name].process.pid not in pids]

    def connect(self):
        """To the server, beside the game's database."""
        return psycopg.connect(self.servers.database_url, autocommit=True)

    def _postgres_answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def _redis_answers(self):
        with suppress(RedisError):
            return self.redis.ping()


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)

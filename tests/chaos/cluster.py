"""The processes under test: PostgreSQL, Redis, their replicas, web, beat and two workers."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from spawnworker.local.folder import LOOPBACK, DataFolder, free_port
from spawnworker.local.supervisor import Child
from spawnworker.settings import PREFIX, Settings
from spawnworker.store import redis_keys
from tests import failovers
from tests.chaos import network
from tests.chaos.clocks import Clock
from tests.failovers import MovableAddress, on_port, port_of
from tests.servers import Servers, all_ended, eventually

# With one process, a worker that has lost the use of it cannot hide behind another.
WORKERS = {"near worker": 2, "far worker": 1}
PROGRAMS = ("web", *WORKERS, "beat")
# A Python, and a working folder: what lies in that is imported first.
_THIS_RELEASE = sys.executable, Path(__file__).parents[2]


class Cluster:
    def __init__(self, supervisor, path, *, worker_module="spawnworker", earlier=None, **settings):
        """`earlier` is the Python of another release's environment, which then runs at first."""
        self._worker_module = worker_module
        self._supervisor, self.folder = supervisor, DataFolder(path / "data")
        path.chmod(0o711)  # PostgreSQL's user reads its clock there
        self.clock, self.far_clock = Clock(path / "clock"), Clock(path / "far-clock")
        self.far_host = None
        if network.is_permitted():
            self.far_host = network.FarHost(supervisor, self.folder.log("namespace"))
        self._start_servers(path)
        self.redis = redis_keys.connect_redis(self.settings)
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(PREFIX)},
            **{PREFIX + name.upper(): str(value) for name, value in settings.items()},
        }
        self._port = free_port()
        self.url = f"http://{LOOPBACK}:{self._port}"
        self._python, self._cwd = (earlier, path) if earlier else _THIS_RELEASE
        self._run("migrate")
        every_game = [] if earlier else ["--all-games"]
        self.token = self._run("token", "create", "bots", "--role=admin", *every_game).strip()
        for name in (*PROGRAMS, "second beat"):
            self._define(name)
        self.start(*PROGRAMS)

    def migrate_to_this_release(self):
        self._python, self._cwd = _THIS_RELEASE
        self._run("migrate")
        self._define("second beat")

    def restart_on_this_release(self, names):
        for name in names:
            self.stop(name)
            self._define(name)
            self.start(name)

    def _run(self, *arguments):
        urls = {"DATABASE_URL": self.primary_url, "REDIS_URL": self._redis_url}
        command = [self._python, "-m", "spawnworker", *arguments]
        with self.folder.log("commands").open("a") as log:
            options = {"cwd": self._cwd, "env": self._environment | urls, "stderr": log}
            return subprocess.check_output(command, text=True, **options)

    def close(self):
        self._postgres_address.close()
        self._redis_address.close()

    def _start_servers(self, path):
        """PostgreSQL on a clock that can jump, and Redis with a replica. Each has two ports."""
        servers = Servers(self._supervisor, self.folder)
        self._children = {child.name: child for child in self._supervisor.children}
        self.primary_url, self._redis_url = servers.new_database("template0"), servers.redis_url
        self.database = self.primary_url.rpartition("/")[2]
        self._standby_url = on_port(self.primary_url, free_port())
        self._replica_url = on_port(self._redis_url, free_port())
        self._standby_data = itertools.cycle([path / "standby-1", path / "standby-2"])

        postgres, hosts = self._children["postgres"], []
        self.stop("postgres")
        postgres.options["env"] |= self.clock.environment
        if self.far_host:
            hosts = [self.far_host.near_address]
            postgres.command = [*postgres.command, "-h", f"{LOOPBACK},{hosts[0]}"]
            with (self.folder.path / "postgres" / "pg_hba.conf").open("a") as rules:
                print(f"host all all {self.far_host.address}/32 scram-sha-256", file=rules)
        self.start("postgres")
        self._children["replica"] = failovers.start_redis_like(
            self._supervisor, self._children["redis"], self._redis_url, port_of(self._replica_url)
        )
        self._pair_redises()

        self._postgres_address = MovableAddress(port_of(self.primary_url))
        self._redis_address = MovableAddress(port_of(self._redis_url), *hosts)
        self.settings = Settings(
            database_url=on_port(self.primary_url, self._postgres_address.port),
            redis_url=on_port(self._redis_url, self._redis_address.port),
        )

    def _define(self, name):
        """Web and the near worker use PostgreSQL's movable address. The others name both hosts."""
        arguments = ["spawnworker", "beat"]
        if name == "web":
            arguments = ["spawnworker", "web", f"--port={self._port}", "--processes=1"]
        elif name in WORKERS:
            arguments = [self._worker_module, "worker", f"--processes={WORKERS[name]}"]
        command, host, clock = [self._python, "-m", *arguments], LOOPBACK, {}
        if name in ("far worker", "beat"):
            clock = self.far_clock.environment
        if name == "far worker" and self.far_host:
            command, host = [*self.far_host.entering, *command], self.far_host.near_address
        database_url = self.settings.database_url
        if name not in ("web", "near worker"):
            both = f"{port_of(self.primary_url)},{LOOPBACK}:{port_of(self._standby_url)}"
            database_url = on_port(database_url, both)
        urls = {
            "DATABASE_URL": database_url.replace(LOOPBACK, host),
            "REDIS_URL": self.settings.redis_url.replace(LOOPBACK, host),
        }
        options = {"env": self._environment | urls | clock, "cwd": self._cwd}
        self._children[name] = Child(name, command, self.folder.log(name), options=options)
        if name == "web":
            self._children[name].stop_signal = signal.SIGINT

    def start_standby(self):
        """A new synchronous replica, in the place of the primary before this one."""
        if self._children.get("standby") in self._supervisor.children:
            self.kill("standby")
        data = next(self._standby_data)
        shutil.rmtree(data, ignore_errors=True)
        self._children["standby"] = failovers.start_standby(
            self._supervisor,
            self._children["postgres"],
            self.primary_url,
            data,
            port_of(self._standby_url),
        )

    def promote_standby(self):
        failovers.promote(self._standby_url)
        self.primary_url, self._standby_url = self._standby_url, self.primary_url
        self._swap("postgres", "standby")
        self._postgres_address.target = port_of(self.primary_url)

    def promote_redis_replica(self):
        """The former primary becomes the replica, and keeps its connections."""
        self._redis_url, self._replica_url = self._replica_url, self._redis_url
        self._swap("redis", "replica")
        self._redis_address.target = port_of(self._redis_url)
        self._pair_redises()

    def _pair_redises(self):
        failovers.follow(self._redis_url, None)
        failovers.follow(self._replica_url, self._redis_url)

    def _swap(self, one, other):
        children = self._children
        children[one], children[other] = children[other], children[one]
        children[one].name, children[other].name = one, other

    def client_port(self, seen_by_postgres):
        return self._postgres_address.client_ports.get(seen_by_postgres, seen_by_postgres)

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

    def web_is_down(self):
        with suppress(httpx.TransportError):
            httpx.get(f"{self.url}/healthz", trust_env=False)
            return None
        return "web"

    def workers_silent_since(self, moment):
        """Those that have completed no tick since, by the machine's clock."""
        ticked = self.redis.zrangebyscore(self.redis.key(redis_keys.WORKERS), moment * 1000, "+inf")
        pids = {int(each.partition(b"@")[0]) for each in ticked}
        return [name for name in WORKERS if self._children[name].process.pid not in pids]

    def connect(self, database="postgres"):
        """Straight to the primary."""
        return psycopg.connect(self.primary_url, dbname=database, autocommit=True)

    def _postgres_answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def _redis_answers(self):
        return failovers.redis_answers(self._redis_url)


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)

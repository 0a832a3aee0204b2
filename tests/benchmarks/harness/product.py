"""The whole product, as it is deployed: beat, a Celery worker and web, each its own program."""

import signal
import time
from contextlib import contextmanager

import httpx

from spawnworker.engine.model.inputs import Start
from spawnworker.local.folder import free_port
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import due_work, instances
from spawnworker.operations.upkeep import bookkeeping
from spawnworker.operations.upkeep.health import health
from spawnworker.settings import PREFIX, Settings
from spawnworker.store import redis_keys
from spawnworker.store.database import NOW
from spawnworker.store.migrate import VERSION_TABLE
from tests.benchmarks.harness import aging
from tests.benchmarks.harness.api import Game
from tests.benchmarks.harness.checks import require, run_program
from tests.benchmarks.harness.database import Database
from tests.benchmarks.harness.measuring import cpu_seconds
from tests.servers import SPAWNWORKER, eventually

_NOT_ABOUT_GAMES = (VERSION_TABLE, "users", "tokens", "passes", "deployment")


class Product:
    def __init__(self, lab, source=None):
        """`source` is a folder with another copy of the package, for the programs to run."""
        self._lab, self._source = lab, source
        url, redis_url = lab.servers.new_database(), lab.servers.redis_url
        self.database = Database(url, kept=_NOT_ABOUT_GAMES)
        self.backend = Backend(Settings(database_url=url, redis_url=redis_url))
        self._token = people.create_token(self.backend, "benchmarks", "admin")
        self.environment = {"DATABASE_URL": url, "REDIS_URL": redis_url}
        self.environment[f"{PREFIX}WEBHOOK_NETWORKS"] = "127.0.0.1/32"
        self.beat = self._start("beat")
        self.workers = [self._start("worker", "--processes=2")]
        self.web, self.api = self.start_web(processes=2)
        self.environment |= {f"{PREFIX}URL": self.api.url, f"{PREFIX}TOKEN": self._token}
        self._wait_for_workers(2)

    @property
    def spawning(self):
        """The programs that have a part in a run."""
        return [*self._lab.server_programs, self.beat, *self.workers]

    def stop(self):
        self.release_ticks()
        for program in (self.web, *self.workers, self.beat):
            self._lab.stop(program)

    def fold_statistics(self):
        """Does now what a worker would do within seconds. Returns the CPU time that it took."""
        before, own = cpu_seconds(self._lab.server_programs), time.thread_time()
        bookkeeping.settle(self.backend)
        own = time.thread_time() - own
        return own + (cpu_seconds(self._lab.server_programs) - before).total()

    def start_web(self, processes):
        port = free_port()
        web = self._start("web", f"--port={port}", f"--processes={processes}", stop=signal.SIGINT)
        return web, self._lab.api_once_ready(web, port, "/readyz", self._token)

    @contextmanager
    def with_workers(self, *processes, **settings):
        """Fresh workers with that many processes each, in place of the usual one."""
        try:
            self._replace_workers(processes, settings)
            yield
        finally:
            self._replace_workers([2], {})

    def apply(self, file):
        game = Game(self.api, file["game"])
        game.apply(file)
        return game

    def start_in_the_past(self, game, names, age, **options):
        """As if the workers had been down for the `age` seconds since."""
        with self._clock_set_back(age):
            facts = aging.usual_facts(self._lab) | options.pop("facts", {})
            for seed, name in enumerate(names):
                start = Start(seed=seed, facts=facts, **options)
                instances.start(self.backend, game.name, name, start, "benchmarks")

    def work_in_the_past(self, age):
        with self._clock_set_back(age):
            while due := due_work.due(self.backend, 100):
                due_work.work(self.backend, [shard.id for shard in due])

    def command(self, *arguments):
        """Runs `spawnworker` as in a terminal, and returns what it prints."""
        return run_program(SPAWNWORKER, *arguments, environment=self.environment)

    def console_headers(self):
        """Those of a browser that has signed in."""
        people.ensure_user(self.backend, "admin", "admin")
        link = people.one_time_link(self.backend, "admin")
        cookies = httpx.post(
            self.api.url + link, headers={"Sec-Fetch-Site": "same-origin"}, trust_env=False
        ).cookies
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}

    def hold_ticks(self):
        """Freezes beat, so that work falls due and waits, with the workers warm and idle."""
        self.beat.process.send_signal(signal.SIGSTOP)
        redis = self.backend.redis
        eventually(
            lambda: not redis.exists(redis.key(redis_keys.QUEUE), redis.key(redis_keys.LEASES))
        )
        time.sleep(0.1)  # a tick that has been taken may have leased nothing yet

    def release_ticks(self):
        self.beat.process.send_signal(signal.SIGCONT)

    def wait_until_done(self, due_by=None):
        """Until the work that was due by then is done, and every save has been taken in."""
        due_by = round(1000 * due_by) if due_by else self.database.value(f"SELECT {NOW}")
        left = """SELECT EXISTS (SELECT FROM shards WHERE due_at <= %s) OR EXISTS (
            SELECT FROM games g, LATERAL (SELECT min(revision) FROM shards WHERE game_id = g.id) s
            WHERE s.min < g.revision)"""
        eventually(lambda: not self.database.value(left, due_by), seconds=180)
        require(self.database.value("SELECT max(error) FROM shards"), None, "a shard's error")

    def call_off_work(self):
        """Also holds the ticks. Workers that are behind would otherwise go on without any."""
        self.database.run("UPDATE shards SET due_at = NULL")
        self.hold_ticks()

    def reset(self):
        """No games, and ticks flowing."""
        self.call_off_work()
        self.database.empty()
        self.release_ticks()

    @contextmanager
    def _clock_set_back(self, seconds):
        moment = round(1000 * (time.time() - seconds))
        self.backend.clock = lambda: moment
        try:
            yield
        finally:
            self.backend.clock = None

    def _start(self, name, *arguments, settings=(), **options):
        chosen = {PREFIX + key.upper(): str(value) for key, value in dict(settings).items()}
        options["folder"] = self._source
        return self._lab.start(
            name, "spawnworker", name, *arguments, environment=self.environment | chosen, **options
        )

    def _replace_workers(self, processes, settings):
        self.reset()
        while self.workers:
            self._lab.stop(self.workers.pop())
        for count in processes:
            self.workers.append(self._start("worker", f"--processes={count}", settings=settings))
        self._wait_for_workers(sum(processes))

    def _wait_for_workers(self, processes):
        self.workers[-1].wait_until(lambda: health(self.backend).workers == processes)

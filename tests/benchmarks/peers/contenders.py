"""Trials of the best peer, and of the limit: the peer's rows by ready-made COPY."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from tests.benchmarks.games import OBJECTS_PER_RUN, SCENES, SPAWNERS, TYPES
from tests.benchmarks.harness.database import Database
from tests.benchmarks.harness.measuring import Trial, cpu_seconds
from tests.benchmarks.peers import orm
from tests.benchmarks.peers.deployment import deployed
from tests.servers import eventually

_PROCESSES = 2

_SPAWNERS = f"""
    INSERT INTO spawners SELECT i, s, s % {SCENES}, s % {TYPES}, now(), 0
    FROM generate_series(1, {{instances}}) i, generate_series(0, {SPAWNERS - 1}) s ORDER BY 1, 2
"""
_EACH_SEAT = f"FROM spawners, generate_series(1, {OBJECTS_PER_RUN}) seat ORDER BY instance"
_TIMERS = f"INSERT INTO timers SELECT instance, number, seat, now() {_EACH_SEAT}"
_OBJECTS = f"""
    INSERT INTO objects SELECT row_number() OVER (), instance, number, scene, type, 0, 0, now()
    {_EACH_SEAT}
"""

# By task: the rows that it starts with, and its change to them, for a range of instances.
_TASKS = {
    "run": (
        [_SPAWNERS],
        f"UPDATE spawners SET total = {OBJECTS_PER_RUN}, next_run_at = now() + '1 hour' {{range}}",
    ),
    "respawn": (
        [_SPAWNERS, _TIMERS],
        f"DELETE FROM timers {{range}}; UPDATE spawners SET total = {OBJECTS_PER_RUN} {{range}}",
    ),
    "expire": ([_SPAWNERS, _OBJECTS], "DELETE FROM objects {range}"),
}


class Peers:
    def __init__(self, lab, database, worker, task, work):
        self._database, self._task, self._work = database, task, work
        self._programs = [*lab.server_programs, worker]
        self._rows = None
        self.orm()  # to warm up, and to have rows for the limit to copy

    def orm(self):
        def send_tasks():
            for instance in range(1, self._work.instances + 1):
                getattr(orm, self._task).delay(instance)
            done = "SELECT count(*) >= %s FROM feed"
            eventually(lambda: self._database.value(done, self._work.instances), seconds=600)

        return self._trial(send_tasks)

    def limit(self):
        """One transaction on each of two connections, with nothing left to compute."""

        def write(database, part):
            where, tables = part
            with database.connection.transaction():
                for table, rows in tables.items():
                    database.copy_in(table, rows)
                database.run(_TASKS[self._task][1].format(range=where))

        with ExitStack() as stack:
            threads = stack.enter_context(ThreadPoolExecutor(_PROCESSES))
            writers = [
                stack.enter_context(closing(Database(self._database.url))) for _ in self._rows
            ]
            return self._trial(lambda: list(threads.map(write, writers, self._rows)))

    def _trial(self, act):
        database = self._database
        for statement in _TASKS[self._task][0]:
            database.run(statement.format(instances=self._work.instances))
        database.settle()
        before, started, own = cpu_seconds(self._programs), time.time(), time.process_time()
        act()
        cpu = cpu_seconds(self._programs) - before
        cpu["sender"] = time.process_time() - own
        seconds = database.last_commit("feed") - started
        self._check()
        self._rows = self._rows or [self._written(part) for part in range(_PROCESSES)]
        database.empty()
        return Trial(seconds, cpu)

    def _check(self):
        feeds = {}
        for instance, events in self._database.run("SELECT instance, events FROM feed"):
            feeds.setdefault(instance, []).extend((each["kind"], each["id"]) for each in events)
        live = self._database.run("SELECT instance, count(*) FROM objects GROUP BY instance")
        self._work.check(feeds, dict(live.fetchall()))

    def _written(self, part):
        """A range of instances, and the rows that the peer wrote for them, as COPY takes them."""
        low, high = (self._work.instances * each // _PROCESSES for each in (part, part + 1))
        where = f"WHERE instance > {low} AND instance <= {high}"
        return where, {
            table: self._database.copy_out(f"SELECT * FROM {table} {where} ORDER BY 1")
            for table in ("objects", "feed")
        }


@contextmanager
def running_peers(lab, task, work):
    with deployed(lab, orm.Base) as peer:
        orm.app.conf.broker_url = peer.redis_url
        yield Peers(lab, peer.database, peer.start_worker(orm), task, work)

"""More work than the workers can do, for minutes, with expiry, pruning and vacuum going on."""

import time
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean

from tests.benchmarks import games
from tests.benchmarks.games import INSTANCES, OBJECTS, OBJECTS_PER_RUN, SPAWNERS
from tests.benchmarks.harness.backlog import HOUR, Backlog
from tests.benchmarks.harness.checks import Work, require
from tests.benchmarks.harness.figures import Figure, costs, number
from tests.benchmarks.harness.measuring import cpu_seconds, memory
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import burst_rate

READINGS = 20
SETTLED = 4  # the readings before this one are left out: nothing is pruned at first
LEVEL = 1.1


@dataclass
class Reading:
    time: float
    runs: float
    log_bytes: float
    table_megabytes: float
    worker_megabytes: float


@benchmark
def sustained(lab):
    """Each spawner runs every second, and its objects live for three."""
    product, burst, mixed_burst = lab.product, burst_rate(lab), _burst_rate_with_expiries(lab)
    hours_kept = max(6, 60 * lab.minutes / 10) / HOUR
    with product.with_workers(2, feed_hours=hours_kept, history_hours=hours_kept):
        product.hold_ticks()
        game = product.apply(games.game("sustained", when={"every": "1s"}, lifetime="3s"))
        witness = game.start_many(round(1.2 * max(burst, mixed_burst) / SPAWNERS))[0]
        product.database.settle()
        readings, cpu = _play(lab, game, witness)
    runs = readings[-1].runs - readings[0].runs
    require(runs > 0, True, "whether anything ran")
    rates = [(b.runs - a.runs) / (b.time - a.time) for a, b in pairwise(readings[SETTLED:])]
    for what, rate, target in (
        (f"runs a second for {lab.minutes:g} minutes, against the standard burst", burst, 0.7),
        ("the same, against a burst that has the expiries too", mixed_burst, None),
    ):
        detail = f"{number(mean(rates))} against {number(rate)}"
        yield Figure(what, [each / rate for each in rates], detail, at_least=target)
    yield _levelling("the tables' size", [each.table_megabytes for each in readings])
    yield _levelling("a worker process's memory", [each.worker_megabytes for each in readings])
    yield costs("CPU time of a run with its expiries, pruning and vacuum", cpu, runs)
    logged = readings[-1].log_bytes - readings[0].log_bytes
    yield Figure("write-ahead log of such a run", [logged / runs], unit=" bytes")


def _burst_rate_with_expiries(lab):
    work = Work(lab.scaled(INSTANCES), spawned=OBJECTS, removed=OBJECTS, live=OBJECTS)
    backlog = Backlog(lab.product, games.game("mixed", lifetime="30m"), work)
    return work.instances * SPAWNERS / mean(backlog.trial().seconds for _ in range(lab.few_trials))


def _play(lab, game, witness):
    """One instance is followed all along: its feed must add up to its last snapshot."""
    product = lab.product
    cursors, mirror = game.cursors([witness]), set(game.ids(witness))

    def follow():
        while news := game.news(cursors):
            for event in news[witness]:
                if event["kind"] == "spawned":
                    mirror.add(event["object"]["id"])
                else:
                    mirror.remove(event["id"])

    before, readings = cpu_seconds(product.spawning), [_read(product)]
    product.release_ticks()
    for count in range(1, READINGS + 1):
        while time.monotonic() < readings[0].time + 60 * lab.minutes * count / READINGS:
            time.sleep(0.5)
            follow()
        readings.append(_read(product))
    cpu = cpu_seconds(product.spawning) - before
    product.call_off_work()
    follow()
    require(mirror, set(game.ids(witness)), "the objects that the feed adds up to")
    return readings, cpu


def _read(product):
    events, live, log_bytes, table_bytes = product.database.run("""
        SELECT sum(feed_end)::float, sum(live), (pg_current_wal_lsn() - '0/0')::float, (
            SELECT sum(pg_total_relation_size(tablename::text))::float
            FROM pg_tables WHERE schemaname = 'public'
        ) FROM shards
    """).fetchone()
    spawned = (events + live) / 2  # each of the other events is a removal
    runs, used = spawned / OBJECTS_PER_RUN, memory(product.workers[0])
    return Reading(time.monotonic(), runs, log_bytes, table_bytes / 1e6, used)


def _levelling(what, sizes):
    quarter = READINGS // 4
    third, last = max(sizes[-2 * quarter : -quarter]), max(sizes[-quarter:])
    detail = f"{number(last)} MB against {number(third)} MB"
    what = f"{what} in the last quarter, against the third"
    return Figure(what, [last / third], detail, at_most=LEVEL)

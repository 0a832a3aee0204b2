"""From the moment that a run is due until a waiting client has its objects."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from statistics import median

from tests.benchmarks import games
from tests.benchmarks.games import OBJECTS_PER_RUN, SPAWNERS
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, costs, duration
from tests.benchmarks.harness.measuring import cpu_seconds, p99
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import burst_rate, made_up

CLIENTS = 10
RUNS_A_SECOND = SPAWNERS / 2  # in one instance of the scattered game
SETTLING_SECONDS = 4
SECONDS = 15


@benchmark
def lateness(lab):
    """At a tenth of the burst rate, with each run due at a moment of its own."""
    product = lab.product
    instances = max(CLIENTS, round(burst_rate(lab) / 10 / RUNS_A_SECOND))
    game = product.apply(games.scattered("scattered"))
    with _listening(game, game.start_many(instances)[:CLIENTS]) as delays:
        before, live = cpu_seconds(product.spawning), sum(game.live().values())
        time.sleep(SECONDS)
        runs = (sum(game.live().values()) - live) / OBJECTS_PER_RUN
        cpu = cpu_seconds(product.spawning) - before
    yield _figure(f"p99 lateness at {runs / SECONDS:,.0f} runs a second", delays, at_most=200)
    yield costs("CPU time of a run that is due by itself", cpu, runs)


@benchmark
def neighbour(lab):
    """Small instances, while one of 60,000 NPCs starts again and again."""
    giant = made_up(lab, games.npcs("giant", 60_000)).game
    game = lab.product.apply(games.scattered("scattered"))
    with _listening(game, game.start_many(CLIENTS)) as delays:
        ends = time.monotonic() + SECONDS / 2
        while time.monotonic() < ends:
            giant.stop("i0")
            require(giant.start("i0")["live"], 60_000, "NPCs in the instance that started")
    yield _figure("p99 lateness beside a 60,000-NPC instance that is starting", delays, at_most=500)


def _figure(what, delays, at_most):
    detail = f"median {duration(median(delays))}, worst {duration(max(delays))}"
    return Figure(what, [1000 * p99(delays)], detail, unit=" ms", at_most=at_most)


@contextmanager
def _listening(game, names):
    """A long poll on each instance. Yields the list of delays, which is whole after the block."""
    delays, done = [], threading.Event()

    def listen(name, cursor):
        caller = Caller(game.api)
        while not done.is_set():
            caller.timed("GET", f"{game.at(name)}/feed?wait=1&cursor={cursor}")
            received, page = time.time(), caller.answer
            cursor = page["cursor"]
            dues = (datetime.fromisoformat(event["time"]) for event in page["events"])
            delays.extend(received - due.timestamp() for due in dues)

    with ThreadPoolExecutor(len(names)) as threads:
        listeners = [threads.submit(listen, *each) for each in game.cursors(names).items()]
        try:
            time.sleep(SETTLING_SECONDS)
            delays.clear()
            started = time.monotonic()
            yield delays
            expected = (time.monotonic() - started) * len(names) * RUNS_A_SECOND * OBJECTS_PER_RUN
        finally:
            done.set()
        for listener in listeners:
            listener.result()
    # Work that is very late is stamped with the present, so it shows only as missing runs.
    require(len(delays) > 0.85 * expected, True, f"{len(delays)} of {expected:.0f} events came")

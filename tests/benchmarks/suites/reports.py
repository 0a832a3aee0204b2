"""The calls that a game server makes all the time."""

import selectors
import time
from contextlib import contextmanager
from functools import partial
from statistics import median
from uuid import uuid4

from tests.benchmarks import games
from tests.benchmarks.harness.api import side_by_side
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, compared
from tests.benchmarks.harness.measuring import interleaved, p99
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.peers import bare_flask
from tests.benchmarks.peers.deployment import deployed
from tests.benchmarks.workloads import Hunter, made_up

WAITERS = 2_000


@benchmark
def reports(lab):
    """Reports and feed reads, against a bare Flask route that commits one row."""
    subject, caller = made_up(lab, games.npcs("hunt", 2_000)), Caller(lab.product.api)
    hunter, quiet = Hunter(lab, subject, caller), subject.game.start_many(2)[1]
    cursor = subject.game.snapshot(quiet)["cursor"]
    subject.game.report(quiet, removed=subject.game.ids(quiet)[:1])

    def read_feed():
        seconds = caller.timed("GET", f"{subject.game.at(quiet)}/feed?cursor={cursor}")
        require(len(caller.answer["events"]), 1, "events read")
        return seconds

    with deployed(lab) as peer:
        flask = peer.start_web(f"{bare_flask.__name__}:app", processes=1)
        bare, one, keyed, read, hundred = interleaved(
            lab.trials,
            _typical(partial(Caller(flask).timed, "POST", "/deaths", {"removed": ["k3f9"]})),
            _typical(hunter.kill),
            _typical(lambda: hunter.kill(headers={"Idempotency-Key": str(uuid4())})),
            _typical(read_feed),
            _typical(partial(hunter.kill, 100), calls=15),
        )
    yield compared("a report of one death, against the bare route", one, bare, at_most=3)
    yield compared("the same with an idempotency key", keyed, bare)
    yield compared("a feed read, against the bare route", read, bare, at_most=3)
    yield compared("a report of 100 scattered deaths, against one", hundred, one, at_most=5)


@benchmark
def death(lab):
    """One death in a large instance, against one in a small instance."""
    caller = Caller(lab.product.api)
    hunters = [Hunter(lab, made_up(lab, games.npcs(f"npcs-{n}", n)), caller) for n in (33_000, 30)]
    large, small = interleaved(lab.trials, *(_typical(hunter.kill) for hunter in hunters))
    yield compared("a death among 33,000 NPCs, against one among 30", large, small, at_most=2)


@benchmark
def waiters(lab):
    """2,000 long polls on one web process, which also takes another instance's reports."""
    count = lab.scaled(WAITERS)
    quiet = lab.product.apply(games.game("quiet", spawners=1))
    cursors = quiet.cursors(quiet.start_many(max(1, count // 4)))
    subject = made_up(lab, games.npcs("hunt", 2_000))
    web, api = lab.product.start_web(processes=1)
    hunter, held = Hunter(lab, subject, Caller(api)), []

    def slowest():
        return p99([hunter.kill() for _ in range(600)])

    def slowest_beside_waiters():
        with _waiting(api, quiet, cursors, count, pace=hunter.kill):
            busy = """SELECT count(*) FROM pg_stat_activity
                WHERE application_name = 'spawnworker' AND xact_start < now() - interval '0.5 s'"""
            held.append(lab.product.database.value(busy))
            return slowest()

    try:
        hunter.kill()
        alone, beside = interleaved(lab.few_trials, slowest, slowest_beside_waiters)
    finally:
        lab.stop(web)
    yield compared(f"p99 of reports beside {count:,} waiting clients", beside, alone, at_most=2)
    yield Figure("database connections that they hold", [max(held)], unit="", at_most=0)


def _typical(call, calls=100):
    return lambda: median(call() for _ in range(calls))


@contextmanager
def _waiting(api, game, cursors, count, pace):
    """Afterwards, checks that all of them were still waiting, and that news reaches each."""
    names, callers = list(cursors), []
    for number in range(count):
        name = names[number % len(names)]
        callers.append(Caller(api))
        callers[-1].send("GET", f"{game.at(name)}/feed?wait=60&cursor={cursors[name]}")
        if number % 10 == 0:
            pace()
    time.sleep(1)
    yield
    with selectors.DefaultSelector() as selector:
        for caller in callers:
            selector.register(caller.connection.sock, selectors.EVENT_READ)
        require(len(selector.select(0)), 0, "clients that were answered early")
    load = {"scene": "s0", "type": "t0"}
    side_by_side(lambda name: game.api.send("POST", f"{game.at(name)}/load", load), names)
    for number, caller in enumerate(callers):
        caller.receive()
        require(len(caller.answer["events"]), 1, "events that a waiting client got")
        cursors[names[number % len(names)]] = caller.answer["cursor"]
        caller.connection.close()

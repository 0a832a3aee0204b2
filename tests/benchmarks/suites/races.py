"""The product beside the best peer and the limit, with everything due at once."""

from statistics import median

from tests.benchmarks import games
from tests.benchmarks.games import INSTANCES, OBJECTS, SPAWNERS
from tests.benchmarks.harness.backlog import Backlog
from tests.benchmarks.harness.checks import Work
from tests.benchmarks.harness.figures import Figure, duration, number, ratios
from tests.benchmarks.harness.measuring import interleaved, total_cpu
from tests.benchmarks.harness.registry import quick_benchmark
from tests.benchmarks.peers.contenders import running_peers
from tests.benchmarks.workloads import kill_everything, standard_backlog


@quick_benchmark
def standard(lab):
    """1,000 instances of 20 spawners. A run checks a limit and places 3 objects with a lifetime."""
    backlog = standard_backlog(lab)
    # The peer starts with no objects to count, and the product with those of its first runs.
    work = Work(backlog.work.instances, spawned=OBJECTS, live=OBJECTS)
    yield from _race(lab, backlog, "run", work, SPAWNERS, "runs", of_peer=20, of_limit=0.5)


@quick_benchmark
def respawn(lab):
    """The same spawners keep 3 objects each. All have been reported dead, and are due back."""
    work = Work(lab.scaled(INSTANCES), spawned=OBJECTS, live=OBJECTS)
    backlog = Backlog(lab.product, games.population("respawn"), work, prepare=kill_everything)
    yield from _race(lab, backlog, "respawn", work, OBJECTS, "respawns")


@quick_benchmark
def expiry(lab):
    """The objects of one run of each spawner have all reached the end of their lifetime."""
    work = Work(lab.scaled(INSTANCES), removed=OBJECTS)
    file = games.game("expiry", when={"every": "1d"}, lifetime="1h")
    yield from _race(lab, Backlog(lab.product, file, work), "expire", work, OBJECTS, "expiries")


def _race(lab, backlog, task, work, per_instance, unit, of_peer=10, of_limit=None):
    with running_peers(lab, task, work) as peers:
        ours, peer, limit = interleaved(lab.trials, backlog.trial, peers.orm, peers.limit)
    count = work.instances * per_instance
    trials = {"Spawnworker": ours, "the best peer": peer, "the limit": limit}
    rates = {name: [count / each.seconds for each in own] for name, own in trials.items()}
    for rival, target in (("the best peer", of_peer), ("the limit", of_limit)):
        speeds = (number(median(rates[name])) for name in ("Spawnworker", rival))
        yield Figure(
            f"{unit} a second, against {rival}",
            ratios(rates["Spawnworker"], rates[rival]),
            " against ".join(speeds),
            at_least=target,
            rates=rates,
        )
    yield Figure(
        f"{unit} a CPU second, against the best peer",
        ratios([each.cpu.total() for each in peer], [each.cpu.total() for each in ours]),
        f"each: {_cpu(ours, count)}; the peer's: {_cpu(peer, count)}",
    )


def _cpu(trials, count):
    largest = total_cpu(trials).most_common(2)
    return ", ".join(f"{name} {duration(used / len(trials) / count)}" for name, used in largest)

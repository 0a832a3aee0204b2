"""How costs grow with the size of a game and of a fleet."""

import time
from collections import Counter
from statistics import mean

from tests.benchmarks import games
from tests.benchmarks.games import OBJECTS, SCENES, SPAWNERS
from tests.benchmarks.harness.backlog import HOUR, Backlog, costs_against
from tests.benchmarks.harness.checks import Work
from tests.benchmarks.harness.figures import Figure, costs, number, ratios, shares
from tests.benchmarks.harness.measuring import cpu_seconds, total_cpu
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import large_fleet, quiet_fleet, second_runs, standard_backlog

IDLE_SECONDS = 4


@benchmark
def growth(lab):
    """The CPU time of an object, with ten times as much of one thing."""
    instances = lab.scaled(300)

    def nine_more_runs(*_):
        for hours_ago in range(9, 0, -1):
            lab.product.work_in_the_past(hours_ago * HOUR)

    wide = games.game("wide", spawners=10 * SPAWNERS, scenes=10 * SCENES + 1)
    crowded = Work(instances, spawned=OBJECTS, live=11 * OBJECTS)
    variants = {
        "ten times the instances": second_runs(lab, games.game("many"), 10 * instances),
        "ten times the spawners": second_runs(lab, wide, instances),
        "ten times the live objects": Backlog(
            lab.product, games.game("crowded"), crowded, age=10 * HOUR, prepare=nine_more_runs
        ),
    }
    plain = second_runs(lab, games.game("plain"), instances)
    yield from costs_against(lab, plain, variants, at_most=1.3)


@benchmark
def idle(lab):
    """Beat, a worker, PostgreSQL and Redis with nothing due."""
    quiet_fleet(lab, 10)
    few, _ = _idling(lab)
    instances = len(large_fleet(lab).game.live())
    many, writes = _idling(lab)
    yield Figure(
        f"idle CPU with {instances:,} instances of 100 spawners, against 10",
        ratios(many, few),
        f"{mean(many):.1%} of a core against {mean(few):.1%}",
        at_most=1.5,
    )
    yield Figure("tables written to meanwhile", [writes], unit="", at_most=0)


@benchmark
def at_rest(lab):
    """The whole deployment, web included, with one small game that nobody plays."""
    product = lab.product
    quiet_fleet(lab, 1)
    programs, used = [*product.spawning, product.web], []
    time.sleep(IDLE_SECONDS)
    for _ in range(lab.few_trials):
        before = cpu_seconds(programs)
        time.sleep(IDLE_SECONDS)
        used.append(cpu_seconds(programs) - before)
    percent = [100 * each.total() / IDLE_SECONDS for each in used]
    detail = shares(sum(used, Counter()))
    yield Figure("CPU of a deployment at rest", percent, detail, "% of a core", at_most=3)


@benchmark
def scale_out(lab):
    """The standard workload on one worker of one process, and on two such workers."""
    backlog, trials = standard_backlog(lab), []
    for workers in ([1], [1, 1]):
        with lab.product.with_workers(*workers):
            backlog.trial()
            trials.append([backlog.trial() for _ in range(lab.trials)])
    runs = backlog.work.instances * SPAWNERS
    one, two = ([runs / trial.seconds for trial in own] for own in trials)
    detail = f"{number(mean(two))} against {number(mean(one))}"
    yield Figure("runs a second with two workers, against one", ratios(two, one), detail)
    yield costs("CPU time of a run in a burst", total_cpu(trials[1]), runs * lab.trials)


def _idling(lab):
    """The share of a core in each of a few spells, and how many tables were written to."""
    product, loads = lab.product, []
    at_first = product.database.fingerprints()
    for _ in range(lab.few_trials):
        before = cpu_seconds(product.spawning)
        time.sleep(IDLE_SECONDS)
        loads.append((cpu_seconds(product.spawning) - before).total() / IDLE_SECONDS)
    return loads, len(product.database.fingerprints() - at_first)

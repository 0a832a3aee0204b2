"""From the call that changes a game until every instance has taken the change in."""

import time

from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import large_fleet, quiet_fleet


@benchmark
def saves(lab):
    """A new spawner, which runs at once, and a rate, in instances of 100 spawners."""
    game = quiet_fleet(lab, 10).game
    yield _set_rate(lab, game)
    game = quiet_fleet(lab, lab.scaled(1_000)).game
    yield _set_rate(lab, game)
    yield _add_spawner(lab, game, at_most=2)
    yield _add_spawner(lab, large_fleet(lab).game)


def _add_spawner(lab, game, **target):
    before, spawner = game.live(), {"scene": "s0", "rules": [{"type": "t0"}]}
    trials = range(lab.few_trials)
    seconds = [_reaching_all(lab, f"{game.path}/spawners/new{n}", spawner) for n in trials]
    added = {live - before[instance] for instance, live in game.live().items()}
    require(added, {len(trials)}, "objects of the new spawners in each instance")
    return Figure(f"a save reaches {len(before):,} instances", seconds, unit=" s", **target)


def _set_rate(lab, game):
    rates = [2 + trial for trial in range(lab.few_trials)]
    seconds = [_reaching_all(lab, f"{game.path}/rate", {"rate": n, "for": "1d"}) for n in rates]
    require(game.api.call("GET", f"{game.at('i1')}/spawners/p0")["rate"], rates[-1], "the rate")
    return Figure(f"a rate reaches {len(game.live()):,} instances", seconds, unit=" s")


def _reaching_all(lab, path, body):
    started = time.time()
    lab.product.api.send("PUT", path, body)
    lab.product.wait_until_done()
    return lab.product.database.last_commit("shards") - started

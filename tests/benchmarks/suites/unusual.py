"""Games and fleets that are unlike the standard workload."""

import math

from tests.benchmarks import games
from tests.benchmarks.games import OBJECTS, OBJECTS_PER_RUN
from tests.benchmarks.harness.api import instance_names, side_by_side
from tests.benchmarks.harness.backlog import Backlog, costs_against
from tests.benchmarks.harness.checks import Work, require
from tests.benchmarks.harness.figures import Figure
from tests.benchmarks.harness.measuring import timed
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import second_runs

DEPTH = 7


@benchmark
def unusual_games(lab):
    """The CPU time of an event, against that in the standard game."""
    instances = lab.scaled(200)
    geo = games.game("geo", area={"at": {"lat": 64.1, "lon": 179.99}, "radius": 2_000})
    geo["world"]["coordinates"] = "geo"
    huge = games.game("huge", spawners=20 * instances, scenes=2 * instances + 1)
    behind = games.game("behind", when={"every": "15m"}, lifetime="10m-50m")
    nested = Work(lab.scaled(50), spawned=DEPTH * OBJECTS, live=2 * DEPTH * OBJECTS)
    caught_up = Work(instances, spawned=OBJECTS, removed=OBJECTS, live=OBJECTS)
    variants = {
        "a geo world on the date line": second_runs(lab, geo, instances),
        "a concave territory of 1,000 points, with holes": second_runs(
            lab, games.game("star", area=_star(1_000)), instances
        ),
        f"kits and contents {2 * DEPTH - 1} deep": Backlog(lab.product, _nested_kits(), nested),
        f"one instance of {len(huge['spawners']):,} spawners": second_runs(lab, huge, 1),
        "an hour's backlog of runs and expiries": Backlog(lab.product, behind, caught_up),
    }
    yield from costs_against(lab, second_runs(lab, games.game("plain"), instances), variants)


@benchmark
def caps(lab):
    """The CPU time of an event under a limit that is never reached, against that without it."""
    types = [f"t{number}" for number in range(games.TYPES)]

    def sharded(name, keys=(), **spawner):
        file = games.game(name, scenes=20, **spawner) | {"shards": 16, **dict(keys)}
        return second_runs(lab, file, lab.scaled(100))

    def fleet(name, keys=()):
        return second_runs(lab, games.game(name) | dict(keys), lab.scaled(games.INSTANCES))

    def cap(**bound):
        return {"caps": {"all": {"of": types, **bound}}}

    over_shards = {
        "a cap over 16 shards": sharded("capped", cap(in_instance=1_000)),
        "`in_instance` limits over 16 shards": sharded("limited", limits={"in_instance": 1_000}),
    }
    yield from costs_against(lab, sharded("sharded"), over_shards, at_most=1.5)
    in_game = {
        "an `in_game` cap over 1,000 instances": fleet("rare", cap(in_game={"total": 10**6}))
    }
    yield from costs_against(lab, fleet("common"), in_game, at_most=1.5)


@benchmark
def short_lived(lab):
    """Instances of the standard game that start, are read once and stop, four at a time."""
    product, names = lab.product, instance_names(lab.scaled(2_000))
    game = product.apply(games.game("short-lived"))

    def play(name):
        game.start(name)
        require(len(game.ids(name)), OBJECTS, f"objects in {name}")
        game.stop(name)

    seconds, detail = timed(side_by_side, play, names), f"{len(names):,} in all"
    yield Figure("instances started and stopped", [len(names) / seconds], detail, unit=" a second")


def _star(points):
    def corner(number):
        radius, angle = 1000 if number % 2 else 400, 2 * math.pi * number / points
        return [round(radius * math.cos(angle), 2), round(radius * math.sin(angle), 2)]

    holes = [{"at": [x, 0], "radius": 90} for x in range(-600, 601, 200)]
    return {"polygon": [corner(number) for number in range(points)], "except": holes}


def _nested_kits():
    """Each kit holds one object, which contains the next kit."""
    kits = {f"k{n}": [{"type": "t0", "contains": [{"kit": f"k{n + 1}"}]}] for n in range(1, DEPTH)}
    kits[f"k{DEPTH}"] = [{"type": "t1"}]
    return games.game("nested", rule={"kit": "k1", "count": OBJECTS_PER_RUN}) | {"kits": kits}

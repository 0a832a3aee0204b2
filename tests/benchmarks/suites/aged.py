"""What a call costs must not grow with a world's past, nor with the parts that it leaves alone."""

import random
from statistics import mean, median

from tests.benchmarks import games
from tests.benchmarks.harness import aging
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, compared, number, ratios
from tests.benchmarks.harness.measuring import interleaved
from tests.benchmarks.harness.registry import benchmark

DEATHS = 30  # in a trial
_FIRST_SCENE_NPCS = 200


def _fresh(game):
    return game.ids("i0")


def _wandered(game):
    aging.move_everything(game, "i0", 20)
    return game.ids("i0")


def _laden(game):
    ids, noise = game.ids("i0"), random.Random(0)
    game.report(
        "i0", updated=[{"id": id, "props": {"bag": noise.randbytes(1024).hex()}} for id in ids]
    )
    return ids


def _full_of_facts(game):
    game.report("i0", facts=aging.facts(10_000))
    return game.ids("i0")


def _added_by_the_game(game):
    game.report("i0", facts=aging.facts(10_000))
    added = [
        {"id": f"g-{number}", "type": "t0", "scene": f"s{number % 64}", "at": [1, 2]}
        for number in range(games.MOBS)
    ]
    game.report("i0", added=added)
    return [each["id"] for each in added]


# How each world differs in its game file, and its past, which returns the objects to kill.
_WORLDS = {
    "after every mob has moved 20 times": ({}, _wandered),
    "with 2 KB of props on each object": ({}, _laden),
    "with 10,000 facts": ({}, _full_of_facts),
    "of a `g-` object in 16 shards, with those facts": (
        {"shards": 16, "scenes": 64},
        _added_by_the_game,
    ),
}


@benchmark
def aged_log(lab):
    """The write-ahead log of one death, against that in a fresh instance."""
    lab.product.hold_ticks()
    fresh = _logged(lab, "fresh", {}, _fresh)
    for index, (what, world) in enumerate(_WORLDS.items()):
        aged = _logged(lab, f"aged-{index}", *world)
        detail = f"{number(median(aged))} bytes against {number(median(fresh))}"
        yield Figure(f"log of a death {what}", ratios(aged, fresh), detail, at_most=3)


def _logged(lab, name, keys, past):
    """The mean bytes of a death, in each trial."""
    database = lab.product.database
    game = lab.product.apply(games.hunting_ground(name, respawn="1h", **keys))
    game.start("i0")
    living = past(game)
    random.Random(0).shuffle(living)
    database.vacuum()  # but no checkpoint, after which whole pages would be logged

    def one_death():
        id, before = living.pop(), database.value("SELECT pg_current_wal_insert_lsn()")
        require(game.report("i0", removed=[id])["removed"], [id], "removals won")
        return database.value("SELECT (pg_current_wal_insert_lsn() - %s::pg_lsn)::float", before)

    return [mean(one_death() for _ in range(DEATHS)) for _ in range(lab.few_trials)]


@benchmark
def snapshots(lab):
    """A filtered snapshot among 30,000 NPCs, against the same answer among 3,000."""
    caller, worlds = Caller(lab.product.api), []
    for count in (30_000, 3_000):
        file = games.npcs(f"npcs-{count}", count)
        file["world"]["types"]["rare"] = {"kind": "mob"}
        for spawner in ("p1", "p101", "p201"):
            file["spawners"][spawner]["rules"][0]["type"] = "rare"
        worlds.append(lab.product.apply(file))
        worlds[-1].start("i0", seed=1)
        aging.age(lab, worlds[-1], ["i0"])
    lab.product.database.settle()

    def timer(game, query, expected):
        def snapshot():
            seconds = caller.timed("GET", f"{game.at('i0')}/objects?{query}")
            require(len(caller.answer["objects"]), expected, f"objects with {query}")
            return seconds

        return lambda: median(snapshot() for _ in range(9))

    for by, value, expected in (
        ("scene", "s0", _FIRST_SCENE_NPCS),
        ("spawner", "p0", 10),
        ("type", "rare", 30),
    ):
        timers = (timer(game, f"{by}={value}", expected) for game in worlds)
        large, small = interleaved(lab.trials, *timers)
        yield compared(f"by {by}, in a world ten times as large", large, small, at_most=1.5)

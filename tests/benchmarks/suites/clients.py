"""What each shipped client costs the game server that it runs in."""

import random
import time
from functools import partial

import psutil
import pytest

from tests.benchmarks import games
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, duration
from tests.benchmarks.harness.measuring import p99
from tests.benchmarks.harness.registry import benchmark
from tests.conformance import toolchains
from tests.conformance.players import Player

OBJECTS = 33_000
DEATHS_A_SECOND = 100

_CLIENTS = {
    "Python": toolchains.python,
    "C# on .NET": toolchains.dotnet,
    "C# on Mono": toolchains.mono,
    "C++": partial(toolchains.cpp, "cpp-optimized", "-O2"),
}


@benchmark
def clients(lab):
    """Each in a program that prints every change, with a world of 33,000 mobs that respawn."""
    file, api = games.npcs("npcs", OBJECTS), lab.product.api
    for spawner in file["spawners"].values():
        spawner["rules"][0]["respawn"] = games.RESPAWN
    game = lab.product.apply(file)
    for number, (name, build) in enumerate(_CLIENTS.items()):
        try:
            command = build()
        except pytest.skip.Exception:
            continue
        game.start(instance := f"i{number}")
        started = time.monotonic()
        with Player(command, api.url, api.token, game.name, instance) as player:
            player.hears("synced")
            synced, dump = player.heard_at["synced", None] - started, player.dump()
            require(len(dump["objects"]), OBJECTS, "objects in the mirror")
            cpu, delays = _hunt(player, list(dump["objects"]), round(lab.seconds * DEATHS_A_SECOND))
            require(set(player.dump()["objects"]), set(game.ids(instance)), "the mirror's objects")
        longest = f"its longest poll took {duration(dump['longest_poll'])}"
        yield Figure(f"{name}: from its launch until it has the snapshot", [synced], longest, " s")
        detail = f"p99 from report to delivery {duration(p99(delays))}"
        yield Figure(f"{name}: its CPU time for a death", [1000 * cpu], detail, " ms")


def _hunt(player, living, deaths):
    """The CPU time of a death, until all have respawned, and how long each took to come back."""
    process, reported, answers = psutil.Process(player.process.pid), {}, []
    before = sum(process.cpu_times()[:2])
    for id in random.Random(0).sample(living, deaths):
        reported[id] = time.monotonic()
        answers.append(player.report(removed=[id]))
        time.sleep(1 / DEATHS_A_SECOND)
    require([each.result(60)[1]["removed"] for each in answers], [[id] for id in reported], "wins")
    player.hears("spawned", OBJECTS + deaths)
    cpu = sum(process.cpu_times()[:2]) - before
    return cpu / deaths, [player.heard_at["removed", id] - at for id, at in reported.items()]

"""The command line, each command as a process of its own."""

import shutil
import sys
from functools import partial

import msgspec

from tests.benchmarks import games, workloads
from tests.benchmarks.harness.checks import require, run_program
from tests.benchmarks.harness.figures import Figure, compared, number
from tests.benchmarks.harness.measuring import interleaved, timed
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.rounds import small_and_large


@benchmark
def start_up(lab):
    """Against starting an interpreter that does nothing."""
    subject, command = workloads.made_up(lab, games.npcs("small", 30)), lab.product.command
    bare, helping, status = interleaved(
        3 * lab.trials,
        partial(timed, run_program, sys.executable, "-c", ""),
        partial(timed, command, "--help"),
        partial(timed, command, "status", subject.game.name, subject.instance),
    )
    yield compared("`spawnworker --help`, against a bare interpreter", helping, bare, at_most=10)
    yield compared("`spawnworker status`, against the same", status, bare, at_most=25)


@benchmark
def simulate(lab):
    """One process of the simulator, less its start-up, against the two of the workers."""
    spawners, hours = 500, 100
    document = games.game("simulated", spawners=spawners, scenes=51, lifetime="30d")
    for spawner in document["spawners"].values():
        spawner["limits"] = {"in_scene": 10_000}
    file = lab.folder / "simulated.json"
    file.write_bytes(msgspec.json.encode(document))

    def play(hours):
        summary = lab.product.command("simulate", file, "--for", f"{hours}h", "--json")
        spawned = sum(each["spawned"] for each in msgspec.json.decode(summary)["spawners"])
        require(spawned, spawners * hours * games.OBJECTS_PER_RUN, "objects simulated")

    workers = workloads.burst_rate(lab)
    rates = [
        spawners * hours / (timed(play, hours + 1) - timed(play, 1)) for _ in range(lab.few_trials)
    ]
    yield Figure(
        "runs a second of `simulate`, against the workers",
        [rate / workers for rate in rates],
        f"{number(sorted(rates)[len(rates) // 2])} against {number(workers)}",
        at_least=1,
    )


@benchmark
def commands(lab):
    """On the C4 pack, against a game of 30 NPCs. Each is run once: most of it is start-up."""
    yield from small_and_large(lab, partial(_round, lab), trials=1)


def _round(lab, subject):
    game, spawner, scene, file = subject.game.name, subject.spawner, subject.scene, subject.file
    instance, output = (game, subject.instance), lab.folder / "output"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()

    def command(name, *arguments):
        return f"`{name}`", timed(lab.product.command, *name.split(), *arguments)

    yield command("init", output / "starter.yaml")
    yield command("schema")
    yield command("check", file)
    yield command("simulate --for 24h", file)
    yield command("simulate --for 1h --take 1% --seeds 2 --report", output / "report.html", file)
    yield command("apply", file)
    yield command("export", game, "-o", output / "game.yaml")
    yield command("export --format l2j", game, "-o", output / "lists")
    yield command("import l2j", output / "lists", "--game", game, "-o", output / "imported.yaml")
    yield command("games")
    yield command("spawners", game)
    yield command("odds", game, spawner)
    yield command("revisions", game, spawner)
    yield command("restore", game, spawner, 1)
    yield command("audit", game)
    yield command("instance list", game)
    yield command("status", *instance)
    yield command("objects", *instance)
    yield command("watch --existing --count 1", *instance)
    victim = subject.game.ids(subject.instance, spawner=spawner)[0]
    yield command("report", *instance, "--removed", victim)
    yield command("history", *instance, victim)
    yield command("timer", *instance, spawner, "--in", "5m")
    for name in ("why", "despawn", "pause", "resume", "run"):
        yield command(name, *instance, spawner)
    yield command("repopulate", *instance, scene)
    yield command("load", *instance, subject.type, "--scene", scene, "--at", "0,0")
    yield command("event", *instance, "dawn")
    yield command("rate", game, 2, "--for", "1h")
    for name in ("upgrade", "stop", "start"):
        yield command(f"instance {name}", *instance)

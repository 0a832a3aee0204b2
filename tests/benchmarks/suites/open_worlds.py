"""One scene that holds a continent. What a call costs must follow what is near."""

import random
from statistics import median

import msgspec

from tests.benchmarks import games
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import compared
from tests.benchmarks.harness.measuring import interleaved
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.peers import bare_flask
from tests.benchmarks.peers.deployment import deployed

SIDE = 100_000


@benchmark
def distance(lab):
    """The 20 nearest of 100,000 objects, against a bare Flask route with a GiST index."""
    area = {"box": [[0, 0], [SIDE, SIDE]]}
    keys = {"keep": 100, "spawners": lab.scaled(1_000), "scenes": 1, "area": area, "limits": None}
    game = lab.product.apply(games.population("continent", **keys))
    game.start("i0")
    objects = msgspec.json.encode(game.snapshot("i0")["objects"]).decode()
    lab.product.database.settle()

    def asker(api, path):
        caller, dice, found = Caller(api), random.Random(0), []

        def ask():
            near = f"{dice.uniform(0, SIDE):.0f},{dice.uniform(0, SIDE):.0f}"
            seconds = caller.timed("GET", f"{path}?scene=s0&near={near}&radius=1000&limit=20")
            found.append([each["id"] for each in caller.answer["objects"]])
            return seconds

        ask()  # a web process reads the whole scene for its first
        return lambda: median(ask() for _ in range(100)), found

    with deployed(lab) as peer:
        peer.database.run(
            """CREATE TABLE objects AS SELECT body, point((body->'at'->>0)::float,
                (body->'at'->>1)::float) AS at FROM jsonb_array_elements(%s::jsonb) body""",
            [objects],
        )
        peer.database.run("CREATE INDEX ON objects USING gist (at)")
        peer.database.settle()
        ours, our_answers = asker(lab.product.api, f"{game.at('i0')}/objects")
        bare, its_answers = asker(peer.start_web(f"{bare_flask.__name__}:app", 1), "/objects")
        times = interleaved(lab.trials, ours, bare)
    require(any(our_answers) and our_answers == its_answers, True, "whether the answers agree")
    yield compared("a query by distance, against the bare route", *times, at_most=3)

"""One scene that holds a continent. What a call costs must follow what is near."""

import math
import random
import time
from functools import partial
from statistics import median

import msgspec

from tests.benchmarks import games, workloads
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, compared
from tests.benchmarks.harness.measuring import interleaved
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.peers import bare_flask
from tests.benchmarks.peers.deployment import deployed

SIDE = 100_000
PLAYERS = 5_000
_SHARDS = 8
_IDLE_SECONDS = 4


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


@benchmark
def continent(lab):
    """One scene of 200,000 tagged places, 1,000 spawners and 20,000 live objects."""
    regions, caller = lab.scaled(1_000), Caller(lab.product.api)
    spawners = {
        f"r{number}": {"rules": [_mobs(20) | {"where": {"spots": {"tagged": f"r{number}"}}}]}
        for number in range(regions)
    }
    game = _open_world(lab, "continent", 200 * regions, lambda place: f"r{place // 200}", spawners)
    yield _death(lab, game, 20 * regions)

    def start(game, options, live):
        game.stop("i0")
        seconds = caller.timed("PUT", game.at("i0"), options)
        require(caller.answer["live"], live, "objects at the start")
        return seconds

    pack = workloads.pack(lab).game, {"facts": {"period": "day"}}, workloads.PACK_NPCS_BY_DAY
    starts = [partial(start, game, {}, 20 * regions), partial(start, *pack)]
    interleaved(1, *starts)  # this web process compiles the games
    yield compared("its start, against C4's", *interleaved(lab.trials, *starts), at_most=3)


@benchmark
def copies(lab):
    """One spawner with a copy at each of 100,000 places."""
    product, count = lab.product, lab.scaled(100_000)
    spawner = {"for_each": {"tagged": "camp"}, "rules": [_mobs(1)]}
    game = _open_world(lab, "camps", count, lambda _: "camp", {"camp": spawner})
    product.wait_until_done()
    product.fold_statistics()
    at_first = product.database.fingerprints()
    time.sleep(_IDLE_SECONDS)
    written = product.database.fingerprints() - at_first
    yield Figure("tables written to while idle", [len(written)], unit="", at_most=0)
    yield _death(lab, game, count)


@benchmark
def positions(lab):
    """Among 5,000 players and 10,000 sleeping copies, of which the players wake none."""
    count, players, dice = lab.scaled(10_000), lab.scaled(PLAYERS), random.Random(0)
    spawner = {"for_each": {"tagged": "camp"}, "only_while": [{"player_within": 100}]}
    spawners = {"camp": spawner | {"rules": [_mobs(3)]}}
    game = _open_world(lab, "sleepers", count, lambda _: "camp", spawners)
    caller = Caller(lab.product.api)

    def walk(numbers):
        def between_camps(number):
            return [each + dice.uniform(300, 700) for each in _grid_point(number, count)]

        walkers = [{"id": f"p{n}", "scene": "land", "at": between_camps(n)} for n in numbers]
        return caller.timed("POST", f"{game.at('i0')}/reports", {"positions": walkers})

    def walks():
        return median(walk(dice.sample(range(players), min(100, players))) for _ in range(50))

    walk(range(players))
    hunter = workloads.Hunter(lab, workloads.made_up(lab, games.npcs("hunt", 2_000)), caller)
    times = interleaved(lab.trials, walks, lambda: median(hunter.kill() for _ in range(50)))
    view = game.api.call("GET", game.at("i0"))
    require((view["live"], view["scenes"]["land"]["players"]), (0, players), "objects and players")
    yield compared("a report of 100 positions, against one of a death", *times, at_most=2)


def _mobs(count):
    return {"type": "mob", "keep": count, "respawn": "1ms"}


def _grid_point(number, count):
    return [1_000 * each for each in divmod(number, math.isqrt(count))]


def _open_world(lab, name, places, tag_of, spawners, shards=_SHARDS):
    """A running game of one scene, whose places stand on a grid."""
    land = {
        f"p{number}": {"area": {"at": _grid_point(number, places)}, "tags": [tag_of(number)]}
        for number in range(places)
    }
    world = {"types": {"mob": {"kind": "mob"}}, "scenes": {"land": {"places": land}}}
    spawners = {name: {"scene": "land", **keys} for name, keys in spawners.items()}
    game = lab.product.apply({"game": name, "world": world, "spawners": spawners, "shards": shards})
    game.start("i0")
    return game


def _death(lab, large, live):
    """With no ticks, each report also brings back the mob of the last one in its shard."""
    rules = {"rules": [_mobs(30) | {"where": {"at": [0, 0], "radius": 100}}]}
    small, caller = (
        _open_world(lab, "small", 1, lambda _: "camp", {"a": rules}, 1),
        Caller(large.api),
    )
    lab.product.wait_until_done()
    lab.product.hold_ticks()

    def deaths(game, live):
        def kill(id):
            seconds = caller.timed("POST", f"{game.at('i0')}/reports", {"removed": [id]})
            require(caller.answer["removed"], [id], "removals won")
            time.sleep(0.002)
            return seconds

        def trial():
            living = game.ids("i0")
            require(0 <= live - len(living) <= _SHARDS, True, f"{len(living)} of {live} are back")
            return median(map(kill, random.sample(living, min(25, live // 2))))

        trial()
        return trial

    times = interleaved(lab.trials, deaths(large, live), deaths(small, 30))
    lab.product.release_ticks()
    return compared("a death and its respawn, against those among 30 mobs", *times, at_most=2)

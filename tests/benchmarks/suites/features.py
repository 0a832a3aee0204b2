"""What each feature adds to the CPU time of an object, against the same game without it."""

import time

from tests.benchmarks import games
from tests.benchmarks.games import OBJECTS_PER_RUN, SCENES, SPAWNERS
from tests.benchmarks.harness.backlog import Backlog, costs_against
from tests.benchmarks.harness.checks import Work
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import second_runs

RUNS = 4_000


@benchmark
def tables_and_spots(lab):
    """Weighted tables, pools of spots and spacing, in the standard game."""

    def variant(types=games.TYPES, kits=None, **rule):
        file = games.game("variant", types=types, rule={"count": OBJECTS_PER_RUN, **rule})
        return second_runs(lab, file | {"kits": kits or {}}, lab.scaled(RUNS / SPAWNERS))

    def table(entries):
        return [{"type": f"t{number}", "weight": 1 + number % 7} for number in range(entries)]

    def spots(count):
        return {"spots": [{"at": [number, number]} for number in range(count)]}

    kits = {f"k{number}": [{"pick": table(5)}] for number in range(5)}
    variants = {
        "a table of 5 entries": variant(pick=table(5)),
        "a table of 1,000 entries": variant(pick=table(1_000), types=1_000),
        "a table of tables": variant(pick=[{"kit": kit, "weight": 1} for kit in kits], kits=kits),
        "100 spots": variant(where=spots(100)),
        "1,000 spots": variant(where=spots(1_000)),
        "spacing among 6 objects": variant(spacing=20),
    }
    yield from costs_against(lab, variant(), variants)


@benchmark
def spacing(lab):
    """Respawns in a population of 500 that keep their distance, against one that does not."""
    for dead, instances in ((500, 24), (1, 200)):

        def kill(game, names, dead=dead):
            for name in names:
                game.report(name, removed=game.ids(name)[:dead])
            time.sleep(1)  # the respawn delay

        work = Work(lab.scaled(instances), spawned=dead, live=500)
        plain, spaced = (
            Backlog(lab.product, _herd(rule), work, prepare=kill) for rule in ({}, {"spacing": 20})
        )
        yield from costs_against(lab, plain, {f"spacing, {dead} of 500 respawning": spaced})


@benchmark
def live_events(lab):
    """Links, crowds, announcements, calendars and trials, on few spawners and on many."""
    for spawners, scenes in ((SPAWNERS, SCENES), (1_000, 101)):

        def variant(start=None, spawners=spawners, scenes=scenes, **keys):
            file = games.game("variant", spawners=spawners, scenes=scenes, **keys)
            return second_runs(lab, file, lab.scaled(RUNS / spawners), **start or {})

        players = {f"s{number}": 10 for number in range(scenes)}
        variants = {
            "`alive`": second_runs(lab, _linked(spawners, scenes), lab.scaled(RUNS / spawners)),
            # Player counts lapse after five minutes, so this one cannot wait an hour.
            "`crowd`": variant(
                {"age": 121, "players": players},
                when={"every": "4m"},
                crowd={"players": 5, "floor": "1m"},
            ),
            "`announce`": variant(announce="5m"),
            "`during`": variant(only_while=[{"during": {"cron": "0 * * * *", "for": "2h"}}]),
            "`only_instances`": variant(only_instances=["i*"]),
        }
        named = {f"{what} on {spawners:,} spawners": each for what, each in variants.items()}
        yield from costs_against(lab, variant(), named)


def _herd(rule):
    return games.population("herd", spawners=1, scenes=1, keep=500, rule=rule, limits=None)


def _linked(spawners, scenes):
    """The first spawner of each scene is the boss of all its others."""
    file = games.game("linked", spawners=spawners, scenes=scenes)
    for number in range(scenes, spawners):
        helper = {"only_while": [{"alive": f"p{number % scenes}"}], "otherwise": "despawn"}
        file["spawners"][f"p{number}"] |= helper
    return file

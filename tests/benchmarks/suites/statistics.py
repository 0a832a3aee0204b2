"""What statistics and webhooks cost the game, and what it costs to ask for a fleet's."""

import shutil
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from statistics import median

from spawnworker.definition.times import DAY, HOUR
from spawnworker.engine.model.ledger import SPAWNED, Ledger
from spawnworker.operations.statistics.folding import fold
from spawnworker.store.database import transaction
from spawnworker.store.ledgers import Noted, StepNote
from tests.benchmarks import games
from tests.benchmarks.harness.api import Game
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import compared
from tests.benchmarks.harness.lab import ROOT
from tests.benchmarks.harness.measuring import interleaved
from tests.benchmarks.harness.product import Product
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.live import game_servers, services
from tests.benchmarks.live.play import play
from tests.benchmarks.workloads import FLEET, second_runs
from tests.liveops.receiver import receiving

_DEATHS_A_SECOND = 500
_MOST = 1.11  # times the CPU time, which is a loss of a tenth of the rate
_DAYS = 7

# The product has no switch for statistics, so a copy of it gets these lines at the ends of files.
_SWITCHED_OFF = {
    "store/ledgers.py": "row_of = lambda *_: None",
    "engine/model/ledger.py": "Ledger.count = Ledger.removed = Ledger.given = lambda *_: None",
}


@benchmark
def statistics(lab):
    """CPU time with statistics and a webhook for one instance, against a copy that has neither."""
    with _without_statistics(lab) as plain, receiving() as receiver:

        def watch(game, _=None):
            hook = {"url": receiver.url, "on": ["spawned"], "instance": "i0"}
            game.api.call("POST", f"{game.path}/webhooks", hook)

        products = lab.product, plain
        ours, theirs = (services.spawnworker(lab, each) for each in products)
        watch(Game(ours.api, ours.game))
        deaths = interleaved(lab.few_trials, *(partial(_death, lab, s) for s in (ours, theirs)))
        require(bool(receiver.got), True, "whether the webhook was called")
        counted = [each.database.value("SELECT EXISTS (TABLE stat_days)") for each in products]
        require(counted, [True, False], "which of the two keeps statistics")
        yield compared("a death on the stream", *deaths, at_most=_MOST)

        instances = lab.scaled(games.INSTANCES)
        backlogs = [
            second_runs(lab, games.game("standard"), instances, prepare=watch),
            second_runs(lab, games.game("standard"), instances, plain),
        ]
        bursts = interleaved(lab.trials, *(partial(_burst, each) for each in backlogs))
        yield compared("the standard burst", *bursts, at_most=_MOST)


@benchmark
def fleet_statistics(lab):
    """A week's statistics by type and day: of 10,000 instances, against those of one."""
    caller, first_day = Caller(lab.product.api), (int(time.time() * 1000) // DAY - _DAYS) * DAY
    since = datetime.fromtimestamp(first_day / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def timer(name, instances):
        game = lab.product.apply(games.game(name))
        _make_up_a_week(lab.product, name, instances, first_day)

        def ask():
            seconds = caller.timed("GET", f"{game.path}/stats?from={since}&by=type,day")
            spawned = [row["spawned"] for row in caller.answer["rows"]]
            require(spawned, [instances] * _DAYS * games.TYPES, "objects by type and day")
            return seconds

        return lambda: median(ask() for _ in range(9))

    timers = [timer("fleet", lab.scaled(FLEET)), timer("single", 1)]
    lab.product.database.settle()
    yield compared("the call for the fleet", *interleaved(lab.trials, *timers), at_most=3)


def _death(lab, service):
    def measure(hunt):
        return hunt.whole_cost(lab.scaled(_DEATHS_A_SECOND), lab.seconds)

    spell = play(service, game_servers.one_host, measure)
    return spell.cpu.total() / spell.deaths


def _burst(backlog):
    return backlog.trial(with_statistics=True).cpu.total()


@contextmanager
def _without_statistics(lab):
    folder = lab.folder / "without-statistics"
    shutil.copytree(ROOT / "spawnworker", folder / "spawnworker", dirs_exist_ok=True)
    for file, line in _SWITCHED_OFF.items():
        with (folder / "spawnworker" / file).open("a") as source:
            print(line, file=source)
    product = Product(lab, folder)
    try:
        yield product
    finally:
        product.stop()


def _make_up_a_week(product, game, instances, first_day):
    """Each instance spawns one object of each type a day, at an hour of its own."""
    game_id = product.database.value("SELECT id FROM games WHERE name = %s", game)
    for day in range(first_day, first_day + _DAYS * DAY, DAY):
        notes = []
        for number in range(instances):
            at = day + number % 24 * HOUR
            counts = [(at, f"p{n}", f"t{n}", "s0", "", SPAWNED, 1, 0) for n in range(games.TYPES)]
            step = StepNote(f"i{number}", number, number, at, Ledger(counts=counts))
            notes.append(Noted(game_id, at, True, step))
        with transaction(product.backend.db) as connection:
            fold(connection, notes)

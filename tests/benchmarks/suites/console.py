"""The console's pages on a large game and a large fleet, against the same on a small game."""

from statistics import median

from tests.benchmarks import workloads
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.figures import compared
from tests.benchmarks.harness.registry import benchmark

_INSTANCE = "/games/{game.name}/instances/{instance}"
PAGES = {
    "fleet": "/",
    "game": "/games/{game.name}",
    "panel": _INSTANCE,
    "panel, filtered by reason": _INSTANCE + "?reason=condition",
    "spawner": _INSTANCE + "/spawners/{spawner}",
    "spawner across instances, before its counts arrive": "/games/{game.name}/across/{spawner}",
    "map": _INSTANCE + "/map?scene={scene}",
    "list of spawners": "/games/{game.name}/spawners",
    "editor": "/games/{game.name}/spawners/{spawner}",
}


@benchmark
def console(lab):
    """The time until a page's HTML has arrived: on the C4 pack, against a game of four spawners."""
    yield from _against_a_small_game(lab, workloads.pack)


@benchmark
def console_fleet(lab):
    """The same pages with 10,000 instances, against one."""
    yield from _against_a_small_game(lab, workloads.large_fleet)


def _against_a_small_game(lab, set_up):
    park = _page_times(lab, workloads.Subject.of(lab, lab.shared("examples/park.yaml")))
    lab.product.reset()
    for page, seconds in _page_times(lab, set_up(lab)).items():
        yield compared(page, seconds, park[page], at_most=3)


def _page_times(lab, subject):
    caller = Caller(lab.product.api, lab.product.console_headers())
    return {
        page: [
            median(caller.timed("GET", path.format(**vars(subject))) for _ in range(7))
            for _ in range(lab.few_trials)
        ]
        for page, path in PAGES.items()
    }

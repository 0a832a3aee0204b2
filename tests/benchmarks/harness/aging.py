"""Gives instances a past, since a world that has been played in stores more than a fresh one."""

import random

from tests.benchmarks.harness.api import side_by_side
from tests.benchmarks.harness.checks import require

USUAL_MOVES, USUAL_FACTS = 5, 1_000
_MOST_ENTRIES = 10_000  # of one report


def facts(count):
    """Such as a game keeps of its quests. The values are random, or they would compress away."""
    values = random.Random(0)
    return {f"quest-{number}": values.getrandbits(40) for number in range(count)}


def move_everything(game, instance, times):
    spots, ids = random.Random(0), game.ids(instance)
    moves = [
        {"id": id, "at": [round(spots.uniform(0, 1000), 2) for _ in "xy"]}
        for _ in range(times)
        for id in ids
    ]
    for first in range(0, len(moves), _MOST_ENTRIES):
        receipt = game.report(instance, moved=moves[first : first + _MOST_ENTRIES])
        require(receipt["gone"], [], "objects that could not be moved")


def usual_facts(lab):
    return {} if lab.fresh else facts(USUAL_FACTS)


def age(lab, game, instances):
    """Each instance gets many facts, and each of its mobs has wandered."""

    def play(instance):
        game.report(instance, facts=usual_facts(lab))
        move_everything(game, instance, USUAL_MOVES)

    if not lab.fresh:
        side_by_side(play, instances)

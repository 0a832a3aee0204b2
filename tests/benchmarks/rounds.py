"""A round of steps, played on a game of 30 NPCs and on the C4 pack."""

from tests.benchmarks import games, workloads
from tests.benchmarks.harness.figures import Figure, compared
from tests.benchmarks.harness.measuring import interleaved
from tests.benchmarks.harness.registry import Skipped


def small_and_large(lab, play_round, trials):
    """`play_round(subject)` gives each step's name and seconds, and can be played again."""
    subjects, skipped = [workloads.made_up(lab, games.npcs("small", 30))], None
    try:
        subjects.append(workloads.pack(lab))
    except Skipped as reason:
        skipped = reason
    rounds = interleaved(trials, *(lambda s=s: dict(play_round(s)) for s in subjects))
    for step in rounds[0][0]:
        small, *large = ([each[step] for each in own] for own in rounds)
        if large:
            yield compared(step, *large, small)
        else:
            yield Figure(step, [1000 * seconds for seconds in small], unit=" ms")
    if skipped:
        raise skipped

"""Deals faults into rounds. The faults of a round overlap."""

from tests.chaos.faults import FAULTS

MOST_IN_ROUND = 11


def deal(kinds, count, random):
    """At least one of each kind, and `count` in all."""
    drawn = random.choices(kinds, [kind.weight for kind in kinds], k=max(0, count - len(kinds)))
    waiting = [*kinds, *drawn]
    random.shuffle(waiting)
    while waiting:
        # A run of each kind once is meant to be short, so its rounds are full.
        size = random.randint(3, MOST_IN_ROUND) if drawn else MOST_IN_ROUND
        chosen = []
        for fault in waiting:
            if len(chosen) < size and not any(fault.targets & other.targets for other in chosen):
                chosen.append(fault)
        for fault in chosen:
            waiting.remove(fault)
        yield sorted(chosen, key=FAULTS.index)

"""Clocks: wall time, and the CPU time of groups of processes."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Trial:
    seconds: float
    cpu: Counter  # seconds, by group of processes


def family(child):
    """A supervised program's process, and all that it has started."""
    parent = psutil.Process(child.process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(children):
    """The CPU time used so far, by the programs' names. That of ended children counts too."""
    used = Counter()
    for child in children:
        for process in family(child):
            with suppress(psutil.NoSuchProcess):
                used[child.name] += sum(process.cpu_times()[:4])
    return used


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def interleaved(trials, *contenders):
    """Each contender's results. They take turns, so that noise falls on all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(trials)]
    return [list(results) for results in zip(*rounds, strict=True)]

"""Clocks: wall time, and the CPU time of groups of processes."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from statistics import quantiles
from timeit import timeit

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
    """The CPU time used so far, by the programs' names."""
    used = Counter()
    for child in children:
        for process in family(child):
            with suppress(psutil.NoSuchProcess, OSError):  # it has just ended
                times = process.cpu_times()
                own = _cpu_clock(process.pid) if psutil.LINUX else times.user + times.system
                used[child.name] += own + times.children_user + times.children_system
    return used


def _cpu_clock(pid):
    """The clock that clock_getcpuclockid(3) names. psutil counts in steps of 10 ms."""
    return time.clock_gettime(~pid << 3 | 2)


def memory(child):
    """The resident megabytes of a program's largest process."""
    return max(process.memory_info().rss for process in family(child)) / 1e6


def total_cpu(trials):
    return sum((trial.cpu for trial in trials), Counter())


def p99(values):
    return quantiles(values, n=100, method="inclusive")[-1]


def timed(action, *arguments):
    """Seconds, with this process's garbage collector kept out of them."""
    return timeit(lambda: action(*arguments), number=1)


def interleaved(trials, *contenders):
    """Each contender's results. They take turns, so that noise falls on all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(trials)]
    return [list(results) for results in zip(*rounds, strict=True)]

"""The benchmarks by name. Each is a function that takes the Lab and yields Figures."""

BENCHMARKS = {}
QUICK = []


class Skipped(Exception):
    """Something that the benchmark needs is not there."""


def benchmark(function):
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function


def quick_benchmark(function):
    """One that runs without `--full` too."""
    QUICK.append(function.__name__.replace("_", "-"))
    return benchmark(function)

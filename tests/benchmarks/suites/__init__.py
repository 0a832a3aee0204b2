"""Importing a suite registers its benchmarks. They run in this order."""

from importlib import import_module

from tests.benchmarks.harness.registry import BENCHMARKS, QUICK

__all__ = ["BENCHMARKS", "QUICK"]

for suite in (
    *(
        "live",
        "races",
        "growth",
        "lateness",
        "saves",
        "reports",
        "aged",
        "pack",
        "console",
        "commands",
    ),
    *("calls", "clients", "features", "statistics", "open_worlds", "unusual", "sustained"),
):
    import_module(f"{__name__}.{suite}")

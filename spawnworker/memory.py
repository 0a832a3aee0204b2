"""Garbage collection in processes that run the engine."""

import gc


def relax_garbage_collection() -> None:
    """The engine makes many short-lived objects and few cycles: collecting often only costs."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)

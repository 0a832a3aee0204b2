"""Garbage collection that keeps out of the way of large games."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def relax_garbage_collection() -> None:
    """The engine makes many short-lived objects and few cycles: collecting often only costs."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A game is a great many objects and no cycles; looking for some takes a third of the time."""
    if not gc.isenabled():  # Whoever paused it resumes it, perhaps on another thread.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()

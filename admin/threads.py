"""Long calculations in a web process, whose requests otherwise take turns on one thread."""

from collections.abc import Callable
from typing import TypeVar

import gevent
from gevent import monkey, util

T = TypeVar("T")


def in_own_thread(calculate: Callable[[], T]) -> T:
    """Game servers are answered meanwhile. It may use neither the request nor a connection."""
    if not monkey.is_module_patched("threading"):
        return calculate()
    # The pool would print an exception as well as pass it on.
    caught = util.wrap_errors(Exception, calculate)
    result: T = gevent.get_hub().threadpool.apply(caught)
    if isinstance(result, Exception):
        raise result
    return result

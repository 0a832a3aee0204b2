"""Calls that race each other."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def together(calls, *, returning=()):
    """The result of each call or, if it is one of the kinds in `returning`, its error."""
    barrier = Barrier(len(calls))

    def call_with_the_others(call):
        barrier.wait()
        try:
            return call()
        except returning as error:
            return error

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call_with_the_others, calls))

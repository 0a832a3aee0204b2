"""Dice whose rolls follow from a key alone, so that the same history gives the same world."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from struct import Struct

from spawnworker.definition.geometry import Roll as Roll
from spawnworker.definition.model import Span

_words = Struct("<16I").unpack


def dice(key: str) -> Roll:
    """Uniform rolls in [0, 1). Hashing the key is several times cheaper than seeding `random`."""
    return _rolls(key.encode()).__next__


def _rolls(block: bytes) -> Iterator[float]:
    while True:
        block = blake2b(block).digest()
        for word in _words(block):
            yield word * 2**-32


def whole(span: Span, roll: Roll) -> int:
    """A whole number of the range, both ends included."""
    low, high = span
    return low if low == high else low + int(roll() * (high - low + 1))


def number(span: Span, roll: Roll) -> float:
    """A number of the range, which is whole if both ends are."""
    low, high = span
    if isinstance(low, int) and isinstance(high, int):
        return whole(span, roll)
    return float(low + roll() * (high - low))


def weighted(thresholds: Sequence[float], roll: Roll) -> int:
    """An index, given the running totals of the weights."""
    return bisect(thresholds, roll() * thresholds[-1], hi=len(thresholds) - 1)

"""Timed rates. A delay is an amount of waiting, which a rate of 2 uses up twice as fast."""

from collections.abc import Iterator, Sequence
from math import ceil, inf

from spawnworker.definition.revision import Rate
from spawnworker.engine.model.state import ShardHead


def for_scene(head: ShardHead, scene: str) -> list[Rate]:
    """The rates that bear on a scene, the most specific first. The first in force wins."""
    rates = [*head.rates, *head.game_rates]
    return [r for r in rates if r.scene == scene] + [r for r in rates if r.scene is None]


def in_force(rates: Sequence[Rate], time: float) -> float:
    return next((rate.rate for rate in rates if rate.start <= time < rate.until), 1.0)


def end_of_wait(rates: Sequence[Rate], start: int, waiting: float) -> int:
    """When that much waiting, begun at `start`, is used up."""
    for begins, ends, pace in _stretches(rates, start):
        if waiting <= (ends - begins) * pace:
            break
        waiting -= (ends - begins) * pace
    return ceil(begins + waiting / pace)


def retime(due: int, now: int, before: Sequence[Rate], after: Sequence[Rate]) -> int:
    """The new end of a running timer, when the rates change now."""
    if due <= now:
        return due
    waiting = sum(
        (min(ends, due) - begins) * pace
        for begins, ends, pace in _stretches(before, now)
        if begins < due
    )
    return end_of_wait(after, now, waiting)


def replaced(
    rates: Sequence[Rate], scene: str | None, new: Rate | None, now: int
) -> tuple[Rate, ...]:
    """An instance's own rates, with that of the scene (or of the whole) set anew or cleared."""
    kept = [rate for rate in rates if rate.scene != scene and rate.until > now]
    return tuple(kept if new is None else [*kept, new])


def _stretches(rates: Sequence[Rate], start: int) -> Iterator[tuple[float, float, float]]:
    edges = sorted({edge for rate in rates for edge in (rate.start, rate.until) if edge > start})
    for begins, ends in zip([start, *edges], [*edges, inf], strict=True):
        yield begins, ends, in_force(rates, begins)

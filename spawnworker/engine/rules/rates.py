"""Timed rates. A delay is an amount of waiting, which a rate of 2 uses up twice as fast."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import ceil, inf

from spawnworker.definition.revision import Rate
from spawnworker.engine.model.state import ShardHead
from spawnworker.errors import Invalid

MOST_RATES = 100  # running or to come, of one game or one instance


def for_scene(head: ShardHead, scene: str, types: Collection[str] = ()) -> list[Rate]:
    """The rates that bear on a wait for those types there. The first that is in force wins.

    A rate for a type comes before one for a scene, and an instance's own before the game's.
    """
    bearing = [
        rate
        for rate in (*head.rates, *head.game_rates)
        if rate.scene in (None, scene) and (rate.type is None or rate.type in types)
    ]
    return sorted(bearing, key=lambda rate: (rate.type is None, rate.scene is None))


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


def with_rate(rates: Sequence[Rate], new: Rate, now: int) -> tuple[Rate, ...]:
    """One more rate. Those for the same scene and type that it overlaps end when it starts."""
    if new.until <= now:
        raise Invalid("That rate would be over already.")
    new = replace(new, start=max(new.start, now))
    cut = (
        replace(rate, until=min(rate.until, new.start))
        if rate.scope == new.scope and rate.start < new.until
        else rate
        for rate in rates
    )
    kept = [rate for rate in cut if rate.until > max(now, rate.start)]
    if len(kept) >= MOST_RATES:
        raise Invalid(f"At most {MOST_RATES} rates can be running or planned. End some first.")
    return (*kept, new)


def without(
    rates: Sequence[Rate],
    scene: str | None,
    type: str | None,
    now: int,
    *,
    only: bool = False,
    start: int | None = None,
) -> tuple[Rate, ...]:
    """The rates that remain once those that name this scene and this type are ended.

    None stands for any or, with `only`, for none. `start` picks one among several that are planned.
    """

    def ends(rate: Rate) -> bool:
        named = scene in (None, rate.scene) and type in (None, rate.type)
        return (rate.scope == (scene, type) if only else named) and start in (None, rate.start)

    return tuple(rate for rate in rates if rate.until > now and not ends(rate))


def _stretches(rates: Sequence[Rate], start: int) -> Iterator[tuple[float, float, float]]:
    edges = sorted({edge for rate in rates for edge in (rate.start, rate.until) if edge > start})
    for begins, ends in zip([start, *edges], [*edges, inf], strict=True):
        yield begins, ends, in_force(rates, begins)

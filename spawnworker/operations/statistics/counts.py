"""How many objects were spawned, given, taken, expired and despawned, in any grouping."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from operator import add
from typing import Any, Literal, get_args

import sqlalchemy as sa
from msgspec import UNSET, Struct, UnsetType, field

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.times import DAY, HOUR
from spawnworker.errors import Invalid, TooLarge
from spawnworker.operations.backend import Backend
from spawnworker.operations.patterns import like_pattern
from spawnworker.operations.statistics.folding import Counts, summed
from spawnworker.operations.statistics.retention import (
    DETAIL_DAYS,
    TOTALS_DAYS,
    ceiling,
    days_before,
    floor,
)
from spawnworker.store import instances, statistics
from spawnworker.store.database import transaction

Dimension = Literal["type", "spawner", "scene", "place", "instance", "hour", "day"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
MOST_ROWS = 100_000
MOST_INSTANCE_BYTES = 32 * 1024 * 1024
_NARROW = "Ask for a shorter time, for fewer instances, or by less."

# The values of the dimensions that were asked for, and the numbers of `statistics.COUNTS`.
Part = tuple[tuple[Any, ...], Sequence[int]]


class StatsRow(Struct, kw_only=True):
    """It has the keys that `by` named. One is null where objects had no such thing."""

    type: str | UnsetType = UNSET
    spawner: str | UnsetType | None = UNSET
    scene: str | UnsetType | None = UNSET
    place: str | UnsetType | None = UNSET
    instance: str | UnsetType = UNSET
    hour: str | UnsetType = UNSET
    day: str | UnsetType = UNSET
    spawned: int
    given: int
    taken: int
    expired: int
    despawned: int
    mean_seconds_to_take: float | None


class Stats(Struct):
    """`from` and `until` are the times between which it counted."""

    rows: list[StatsRow]
    start: str = field(name="from")
    until: str


@dataclass(frozen=True)
class Question:
    by: tuple[Dimension, ...] = ("type",)
    start: int | None = None
    until: int | None = None
    type: str | None = None
    spawner: str | None = None
    scene: str | None = None
    instances: tuple[str, ...] = ()  # patterns, all of which must match

    @property
    def filters(self) -> dict[str, str]:
        named = {"spawner": self.spawner, "type": self.type, "scene": self.scene}
        return {name: value for name, value in named.items() if value is not None}

    @property
    def needs_instances(self) -> bool:
        return bool(self.instances) or "instance" in self.by

    @property
    def needs_detail(self) -> bool:
        asked = {*self.by, *self.filters}
        return self.needs_instances or bool(asked & {"scene", "place", "hour"})


def count(backend: Backend, game: str, question: Question) -> Stats:
    parts: Iterable[Part]
    with transaction(backend.db, snapshot=True) as connection:
        game_id = instances.find(connection, game, "").game_id
        start, until = _period(connection, game_id, question, backend.now(connection))
        if question.needs_instances:
            parts = _unpacked(_bodies(connection, game_id, question, start, until), question)
        else:
            parts = [
                part
                for table, begin, end in _stretches(question, start, until)
                for part in _sum_rows(connection, table, game_id, question, begin, end)
            ]
    groups = defaultdict(list)
    for key, numbers in parts:
        groups[key].append(numbers)
    _require_few(len(groups))
    rows = [_row(question.by, key, summed(groups[key])) for key in sorted(groups)]
    return Stats(rows, rfc3339(start), rfc3339(until))


def count_instances(backend: Backend, game: str, start: int, pattern: str) -> int:
    """How many instances that match have had anything counted since then."""
    c = statistics.by_instance.c
    query = sa.select(sa.func.count(c.instance.distinct()))
    query = query.where(c.start >= start, c.instance.like(like_pattern(pattern)))
    with transaction(backend.db, snapshot=True) as connection:
        game_id = instances.find(connection, game, "").game_id
        return connection.execute(query.where(c.game_id == game_id)).scalar_one()


def _period(
    connection: sa.Connection, game_id: int, question: Question, now: int
) -> tuple[int, int]:
    """Widened to whole hours, or to whole days where the hours are gone."""
    start, until, detailed = question.start, question.until, days_before(now, DETAIL_DAYS)
    if start is not None and until is not None and until < start:
        raise Invalid("`until` is before `from`.")
    until = floor(now, HOUR) + HOUR if until is None else until
    until = ceiling(until, HOUR if until > detailed else DAY)
    oldest = detailed if question.needs_detail else days_before(now, TOTALS_DAYS)
    if start is not None and start < detailed and question.needs_detail:
        lost = _within(statistics.days, game_id, floor(start, DAY), min(until, detailed))
        if connection.scalar(sa.select(sa.exists().where(lost))):
            raise Invalid(
                f"Before {rfc3339(detailed)[:10]} there are totals by day, type and spawner only. "
                f"The other detail is kept for {DETAIL_DAYS} days."
            )
    start = oldest if start is None else max(start, oldest)
    return min(floor(start, HOUR if start > detailed else DAY), until), until


def _stretches(question: Question, start: int, until: int) -> list[tuple[sa.Table, int, int]]:
    """Whole days come from the totals if those will do, and the rest from the hours."""
    first_day, last_day = ceiling(start, DAY), floor(until, DAY)
    if question.needs_detail or first_day >= last_day:
        return [(statistics.hours, start, until)]
    return [
        (statistics.hours, start, first_day),
        (statistics.days, first_day, last_day),
        (statistics.hours, last_day, until),
    ]


def _within(table: sa.Table, game_id: int, start: int, until: int) -> sa.ColumnElement[bool]:
    return (table.c.game_id == game_id) & (table.c.start >= start) & (table.c.start < until)


def _sum_rows(
    connection: sa.Connection,
    table: sa.Table,
    game_id: int,
    question: Question,
    start: int,
    until: int,
) -> list[Part]:
    day = table.c.start - table.c.start % sa.literal_column(str(DAY))
    times = {"hour": table.c.start, "day": day}
    keys = [(times[name] if name in times else table.c[name]).label(name) for name in question.by]
    sums = [sa.cast(sa.func.sum(table.c[name]), sa.BigInteger) for name in statistics.COUNTS]
    query = (
        sa.select(*keys, *sums)
        .where(_within(table, game_id, start, until))
        .where(*(table.c[name] == value for name, value in question.filters.items()))
        .group_by(table.c.game_id, *keys)
        .limit(MOST_ROWS + 1)
    )
    return [(row[: len(keys)], row[len(keys) :]) for row in connection.execute(query)]


def _bodies(
    connection: sa.Connection, game_id: int, question: Question, start: int, until: int
) -> Sequence[sa.Row[str, int, bytes]]:
    table = statistics.by_instance
    wanted = [_within(table, game_id, start, until)]
    wanted += [table.c.instance.like(like_pattern(pattern)) for pattern in question.instances]
    size = connection.scalar(sa.select(sa.func.sum(sa.func.length(table.c.body))).where(*wanted))
    if (size or 0) > MOST_INSTANCE_BYTES:
        raise TooLarge(f"That is too much to count instance by instance. {_NARROW}")
    query = sa.select(table.c.instance, table.c.start, table.c.body).where(*wanted)
    return connection.execute(query).all()


def _unpacked(bodies: Sequence[sa.Row[str, int, bytes]], question: Question) -> Iterator[Part]:
    """Sums first by what a body's row says, then by what each of its entries says."""
    inner, outer = ("spawner", "type", "scene", "place"), ("instance", "hour", "day")

    def kept(names: Sequence[str], values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(v if n in question.by else None for n, v in zip(names, values, strict=True))

    @cache
    def key_of(values: tuple[str, ...]) -> tuple[Any, ...] | None:
        filtered = all(values[inner.index(n)] == v for n, v in question.filters.items())
        return kept(inner, values) if filtered else None

    groups: defaultdict[tuple[Any, ...], dict[tuple[Any, ...], list[int]]] = defaultdict(dict)
    made = 0
    for index, (instance, hour, body) in enumerate(bodies, 1):
        if not index % 500:
            time.sleep(0.0001)  # lets the process's other requests in
        group = groups[kept(outer, (instance, hour, floor(hour, DAY)))]
        for values, numbers in statistics.unpack(body, Counts).items():
            if (key := key_of(values)) is None:
                continue
            if key in group:
                group[key] = list(map(add, group[key], numbers))
            else:
                group[key], made = numbers, made + 1
        _require_few(made)
    picked = [(inner + outer).index(name) for name in question.by]
    for rest, group in groups.items():
        for key, numbers in group.items():
            yield tuple((key + rest)[at] for at in picked), numbers


def _require_few(rows: int) -> None:
    if rows > MOST_ROWS:
        raise TooLarge(f"The answer would have over {MOST_ROWS:,} rows. {_NARROW}")


def _row(by: Sequence[Dimension], key: tuple[Any, ...], numbers: list[int]) -> StatsRow:
    names = {name: value or None for name, value in zip(by, key, strict=True)}
    for name, length in (("hour", None), ("day", 10)):
        if name in names:
            names[name] = rfc3339(names[name] or 0)[:length]
    spawned, given, taken, expired, despawned, life = numbers
    return StatsRow(
        **names,  # type: ignore[arg-type]
        spawned=spawned,
        given=given,
        taken=taken,
        expired=expired,
        despawned=despawned,
        mean_seconds_to_take=round(life / taken / 1000, 3) if taken else None,
    )

"""Sums over shard rows, for an overview that reads no spawner's state."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Float, Select, Text, cast, func, or_, select, true
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from spawnworker.definition.revision import Rate
from spawnworker.definition.times import MINUTE
from spawnworker.engine.agenda import LATE_AFTER
from spawnworker.store.catalog import games
from spawnworker.store.failures import failures, is_current
from spawnworker.store.shards import decode_head
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE, instances, shards

_FADED_AFTER = 30 * MINUTE  # far later, exp() would underflow, which PostgreSQL calls an error


@dataclass(frozen=True, slots=True)
class Totals:
    """One game, over all its instances. The rate is in objects a minute."""

    id: int
    name: str
    instances: int
    troubled: int
    live: int
    spawn_rate: float


@dataclass(frozen=True, slots=True)
class InstanceRow:
    name: str
    started_at: int
    version: int
    live: int
    spawn_rate: float
    worked_at: int
    overdue_since: int | None
    error: str | None
    # The spawners that failed at their last try, and the error of the first.
    failing: list[str] | None
    failure: str | None


def totals(connection: Connection, now: int, only: int | None = None) -> list[Totals]:
    """Games in trouble come first."""
    sums = select(
        shards.c.game_id,
        func.count().filter(shards.c.number == 0).label("instances"),
        func.sum(shards.c.live).label("live"),
        _spawn_rate(now).label("spawn_rate"),
        func.array_agg(shards.c.instance_id).filter(_in_trouble(now)).label("troubled"),
    ).group_by(shards.c.game_id)
    names = select(games.c.id, games.c.name)
    if only is not None:
        names = names.where(games.c.id == only)
        sums = sums.where(shards.c.game_id == only)
    by_game = {
        row.game_id: (row.instances, len(set(row.troubled or ())), row.live, row.spawn_rate or 0)
        for row in connection.execute(sums)
    }
    found = [
        Totals(game_id, name, *by_game.get(game_id, (0, 0, 0, 0)))
        for game_id, name in connection.execute(names)
    ]
    return sorted(found, key=lambda each: (-each.troubled, not each.instances, each.name))


def page_of_instances(
    connection: Connection, now: int, game: Totals, search: str, offset: int, limit: int
) -> tuple[list[InstanceRow], int]:
    """Those in trouble, worst first, then the rest by name; and how many match in all."""
    matching = select(instances.c.id).where(instances.c.game_id == game.id)
    total, troubled = game.instances, game.troubled
    if search:
        # Names are sorted as bytes, under which only ASCII letters have a case.
        name = instances.c.name.collate("default")
        matching = matching.where(name.icontains(search, autoescape=True))
        total = _count(connection, matching)
    ids: list[int] = []
    if troubled:
        in_trouble = (
            select(shards.c.instance_id)
            .where(shards.c.game_id == game.id, _in_trouble(now))
            .group_by(shards.c.instance_id)
        )
        if search:
            in_trouble = in_trouble.where(shards.c.instance_id.in_(matching))
            troubled = _count(connection, in_trouble)
        worst_first = in_trouble.order_by(
            func.count(shards.c.error).desc(),
            _has_failures(now).desc(),
            func.min(shards.c.due_at),
            shards.c.instance_id,
        )
        ids += connection.scalars(worst_first.offset(offset).limit(limit))
        matching = matching.where(instances.c.id.not_in(in_trouble))
    if len(ids) < limit:
        by_name = matching.order_by(instances.c.name).offset(max(0, offset - troubled))
        ids += connection.scalars(by_name.limit(limit - len(ids)))
    rows = _rows(connection, now, instances.c.id.in_(ids))
    return [rows[each] for each in ids], total


def instance(connection: Connection, now: int, game_id: int, name: str) -> InstanceRow | None:
    rows = _rows(connection, now, (instances.c.game_id == game_id) & (instances.c.name == name))
    return next(iter(rows.values()), None)


def own_rates(
    connection: Connection, game_id: int, names: list[str]
) -> dict[str, tuple[Rate, ...]]:
    """The rates that were set for each of these instances alone, ended ones included."""
    query = (
        select(instances.c.name, shards.c.head)
        .join(shards, shards.c.id == instances.c.id * SHARD_IDS_PER_INSTANCE)
        .where(instances.c.game_id == game_id, instances.c.name.in_(names))
    )
    rates = {}
    for name, head in connection.execute(query):
        with suppress(ValueError):  # an instance that cannot be read is listed as failing
            rates[name] = decode_head(head).rates
    return rates


def _rows(connection: Connection, now: int, which: ColumnElement[bool]) -> dict[int, InstanceRow]:
    first = instances.c.id * SHARD_IDS_PER_INSTANCE
    own = (
        select(
            func.min(shards.c.version),
            func.sum(shards.c.live),
            func.coalesce(_spawn_rate(now), 0),
            func.max(shards.c.worked_at),
            func.min(shards.c.due_at).filter(shards.c.due_at < now - LATE_AFTER),
            func.min(shards.c.error),
        )
        .where(shards.c.id.between(first, first + SHARD_IDS_PER_INSTANCE - 1))
        .lateral()
    )
    in_order = aggregate_order_by(failures.c.spawner, failures.c.spawner)
    errors = aggregate_order_by(failures.c.error, failures.c.spawner)
    failing = (
        select(func.array_agg(in_order), func.array_agg(errors, type_=ARRAY(Text))[1])
        .where(failures.c.instance_id == instances.c.id, is_current(now))
        .lateral()
    )
    query = (
        select(instances.c.id, instances.c.name, instances.c.started_at, own, failing)
        .join_from(instances, own, true())
        .join(failing, true())
        .where(which)
    )
    return {row[0]: InstanceRow(*row[1:]) for row in connection.execute(query)}


def _in_trouble(now: int) -> ColumnElement[bool]:
    return or_(shards.c.error.is_not(None), shards.c.due_at < now - LATE_AFTER, _has_failures(now))


def _has_failures(now: int) -> ColumnElement[bool]:
    return shards.c.instance_id.in_(select(failures.c.instance_id).where(is_current(now)))


def _spawn_rate(now: int) -> ColumnElement[float]:
    minutes = cast(func.greatest(now - shards.c.worked_at, 0), Float) * (1 / MINUTE)
    recent = shards.c.worked_at > now - _FADED_AFTER
    faded = shards.c.spawn_rate * func.exp(-minutes)
    return func.sum(faded).filter(recent, shards.c.spawn_rate > 1e-6)


def _count(connection: Connection, query: Select[Any]) -> int:
    return connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()

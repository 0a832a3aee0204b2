"""The tables of statistics. `start` is when a row's minute, hour or day begins, in UTC.

They go by name, so that they outlive instances. A name that does not apply is "".
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from spawnworker.store.bodies import compress, expand
from spawnworker.store.bulk import columns, run
from spawnworker.store.tables import metadata

Body = TypeVar("Body")

# In the order of the ledger's SPAWNED to DESPAWNED, then the summed lives of those taken.
COUNTS = ("spawned", "given", "taken", "expired", "despawned", "life")


def _table(name: str, keys: Sequence[str | sa.Column[Any]], *values: sa.Column[Any]) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        _key("game_id", sa.Integer()),
        _key("start", sa.BigInteger()),
        *(_key(key, sa.Text(collation="C")) if isinstance(key, str) else key for key in keys),
        *values,
    )


def _key(name: str, kind: sa.types.TypeEngine[Any]) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _sums(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False) for name in names]


def _body() -> sa.Column[bytes]:
    return sa.Column("body", sa.LargeBinary, nullable=False)


days = _table("stat_days", ["spawner", "type"], *_sums(*COUNTS))
hours = _table("stat_hours", ["spawner", "type", "scene", "place"], *_sums(*COUNTS))
# By the hour, with all of an instance's counts in one body: a row each would cost more than a run.
by_instance = _table("stat_instances", ["instance"], _body())
# By the day.
heat = _table("stat_heat", ["scene"], _body())
draws = _table(
    "stat_draws",
    ["spawner", _key("fingerprint", sa.BigInteger()), _key("entry", sa.Integer())],
    *_sums("drawn"),
)
# `lateness` is the sum over the `steps` that had work due.
minutes = _table("stat_minutes", [], *_sums("spawned", "errors", "steps", "lateness", "worst"))

# The changes in an instance's populations, a batch to a row.
shifts = sa.Table(
    "stat_shifts",
    metadata,
    _key("instance_id", sa.BigInteger()),
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("start", sa.BigInteger, nullable=False, index=True),
    _body(),
)


def pack(value: object) -> bytes:
    return compress(msgspec.msgpack.encode(value))


def unpack(body: bytes, kind: type[Body]) -> Body:
    return msgspec.msgpack.decode(expand(body), type=kind)


def add(connection: sa.Connection, table: sa.Table, rows: Mapping[Any, Sequence[int]]) -> None:
    """Adds each key's numbers to its row. A column named `worst` keeps the greater instead."""
    values = [column.name for column in table.c if not column.primary_key]
    changes = [
        f"worst = greatest({table.name}.worst, excluded.worst)"
        if name == "worst"
        else f"{name} = {table.name}.{name} + excluded.{name}"
        for name in values
    ]
    _upsert(connection, table, [(*key, *numbers) for key, numbers in rows.items()], changes)


def merge(
    connection: sa.Connection,
    table: sa.Table,
    bodies: Mapping[tuple[int, int, str], Body],
    kind: type[Body],
    absorb: Callable[[Body, Body], object],
) -> None:
    """Stores each body. Where one is stored already, `absorb(stored, new)` adds to that."""
    if not bodies:
        return
    name = table.primary_key.columns[2].name
    query = f"""
        SELECT wanted.*, found.body FROM unnest(%s::int[], %s::bigint[], %s::text[])
            wanted (game_id, start, name),
        LATERAL (
            SELECT body FROM {table.name} WHERE game_id = wanted.game_id AND start = wanted.start
            AND {name} = wanted.name COLLATE "C" LIMIT 1
        ) found
    """
    packed = {}
    for game_id, start, own_name, body in run(connection, query, columns(list(bodies))):
        key, stored = (game_id, start, own_name), unpack(body, kind)
        absorb(stored, bodies[key])
        packed[key] = pack(stored)
    rows = [(*key, packed.get(key) or pack(body)) for key, body in bodies.items()]
    _upsert(connection, table, rows, ["body = excluded.body"])


def append_shifts(connection: sa.Connection, rows: Sequence[tuple[int, int, bytes]]) -> None:
    query = """
        INSERT INTO stat_shifts (instance_id, start, body)
        SELECT * FROM unnest(%s::bigint[], %s::bigint[], %b::bytea[])
    """
    if rows:
        run(connection, query, columns(rows))


def prune(connection: sa.Connection, table: sa.Table, before: int, limit: int) -> bool:
    """Deletes rows that start before then. Returns whether there may be more."""
    old = f"SELECT ctid FROM {table.name} WHERE start < %s"
    if "game_id" in table.c:  # game by game, so that the primary key serves
        old = f"SELECT old.* FROM games, LATERAL ({old} AND game_id = games.id LIMIT {limit:d}) old"
    query = f"DELETE FROM {table.name} WHERE ctid = ANY(ARRAY({old} LIMIT {limit:d})) RETURNING 1"
    return len(run(connection, query, [before])) == limit


def _upsert(
    connection: sa.Connection, table: sa.Table, rows: list[tuple[Any, ...]], changes: list[str]
) -> None:
    if not rows:
        return
    arrays = ", ".join(_ARRAYS[column.type.python_type] for column in table.c)
    query = f"""
        INSERT INTO {table.name} ({", ".join(table.c.keys())}) SELECT * FROM unnest({arrays})
        ON CONFLICT ({", ".join(table.primary_key.columns.keys())})
        DO UPDATE SET {", ".join(changes)}
    """
    run(connection, query, columns(rows))


_ARRAYS = {int: "%s::bigint[]", str: "%s::text[]", bytes: "%b::bytea[]"}

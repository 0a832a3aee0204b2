"""Statements over many rows at once, sent straight to psycopg with each column as one array."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast, get_type_hints

import msgspec
import psycopg
from sqlalchemy import Connection

from spawnworker.errors import Unavailable
from spawnworker.store.database import as_unavailable, driver_of

_ARRAYS = {
    int: "%s::bigint[]",
    int | None: "%s::bigint[]",
    float: "%s::float8[]",
    str: "%s::text[]",
    str | None: "%s::text[]",
    bytes: "%b::bytea[]",
}


def run(connection: Connection, statement: str, parameters: Sequence[Any]) -> list[Any]:
    """The rows of a statement, if it has any. Results come in binary, which halves a bytea."""
    try:
        cursor = driver_of(connection).execute(statement.encode(), parameters, binary=True)
    except psycopg.OperationalError as error:
        # Pages are read from inside the engine, which must not take this for a spawner's fault.
        raise as_unavailable(error) or Unavailable(str(error)) from None
    return cursor.fetchall() if cursor.rownumber is not None else []


def array(values: Iterable[int | float | str | None]) -> str:
    """An array literal. psycopg adapts a list item by item, at ten times the cost."""
    values = list(values)
    if values and isinstance(values[0], str | None) and any(type(each) is str for each in values):
        if None in values:
            return "{" + ",".join(["NULL" if v is None else array([v])[1:-1] for v in values]) + "}"
        escaped = "\0".join(cast(list[str], values)).replace("\\", "\\\\").replace('"', '\\"')
        return '{"' + escaped.replace("\0", '","') + '"}'
    return "{" + msgspec.json.encode(values).decode()[1:-1] + "}"


def unnest(row_type: type[NamedTuple]) -> str:
    """SQL for a table of such rows, with their fields' names. `columns` gives its parameters."""
    fields = get_type_hints(row_type)
    arrays = ", ".join(_ARRAYS[kind] for kind in fields.values())
    names = ", ".join(f'"{name}"' for name in fields)
    return f"unnest({arrays}) AS given ({names})"


def columns(rows: Sequence[tuple[Any, ...]]) -> list[Any]:
    """One array for each column. Those of bytes are lists, for a `%b` placeholder."""
    return [
        list(column) if isinstance(column[0], bytes) else array(column)
        for column in zip(*rows, strict=True)
    ]

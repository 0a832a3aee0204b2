"""The first answer to each request that came with an idempotency key."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from spawnworker.store.bulk import array, run
from spawnworker.store.tables import metadata

idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    # No foreign key: checking it would lock the game's row for every report.
    sa.Column("game_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text(collation="C"), primary_key=True),
    sa.Column("fingerprint", sa.LargeBinary, nullable=False),
    sa.Column("answer", sa.LargeBinary),  # null only inside the transaction that inserted it
    sa.Column(
        "created_at",
        sa.DateTime(timezone=True),
        nullable=False,
        server_default=sa.func.now(),
        index=True,
    ),
    # The run of the instance that used it. Null for a game's own keys, and in rows of 0.1.0.
    sa.Column("instance_id", sa.BigInteger),
)


class KeyRow(NamedTuple):
    game_id: int
    key: str
    instance_id: int
    fingerprint: bytes
    answer: bytes


class FirstUse(NamedTuple):
    fingerprint: bytes
    answer: bytes


class KeyTaken(Exception):
    """Another transaction has used one of the keys since they were looked up."""


_USED = """
    SELECT wanted.key, k.fingerprint, k.answer, k.instance_id
    FROM unnest(%s::text[]) wanted (key), LATERAL (
        SELECT * FROM idempotency_keys WHERE game_id = %s AND key = wanted.key COLLATE "C" LIMIT 1
    ) k
"""


def used_in(
    connection: sa.Connection, game_id: int, keys: Mapping[str, int]
) -> dict[str, FirstUse]:
    """Those of the keys that the instances with these ids have used.

    An earlier namesake's are deleted.
    """
    used, inherited = {}, []
    for key, fingerprint, answer, user in run(connection, _USED, [array(keys), game_id]):
        if user in (keys[key], None):
            used[key] = FirstUse(fingerprint, answer)
        else:
            inherited.append(key)
    if inherited:
        query = "DELETE FROM idempotency_keys WHERE game_id = %s AND key = ANY(%s::text[])"
        run(connection, query, [game_id, array(inherited)])
    return used


def insert_key(connection: sa.Connection, game_id: int, key: str, fingerprint: bytes) -> bool:
    """Whether the key is new. Waits for a transaction that has inserted it and not yet ended."""
    query = """
        INSERT INTO idempotency_keys (game_id, key, fingerprint) VALUES (%s, %s, %b)
        ON CONFLICT DO NOTHING RETURNING true
    """
    return bool(run(connection, query, [game_id, key, fingerprint]))


def read_key(connection: sa.Connection, game_id: int, key: str) -> tuple[bytes, bytes] | None:
    """The fingerprint of the first request, and its answer."""
    query = "SELECT fingerprint, answer FROM idempotency_keys WHERE game_id = %s AND key = %s"
    return next(iter(run(connection, query, [game_id, key])), None)


def write_answer(connection: sa.Connection, game_id: int, key: str, answer: bytes) -> None:
    query = "UPDATE idempotency_keys SET answer = %b WHERE game_id = %s AND key = %s"
    run(connection, query, [answer, game_id, key])

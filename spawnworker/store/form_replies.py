"""The console's replies to forms that had an effect. They are pruned with the API's keys."""

from sqlalchemy import Connection

from spawnworker.store import idempotency

_NO_GAME = 0  # games are numbered from 1


def read(connection: Connection, key: str) -> bytes | None:
    first = idempotency.read_key(connection, _NO_GAME, key)
    return first and first[1]


def write(connection: Connection, key: str, reply: bytes) -> None:
    """The first reply to a key stays."""
    if idempotency.insert_key(connection, _NO_GAME, key, b""):
        idempotency.write_answer(connection, _NO_GAME, key, reply)

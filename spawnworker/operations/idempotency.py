"""A request that is sent again with the same key has no second effect, and gets the first answer.

Claim the key before taking any other lock, and remember the answer in the same transaction.
A request that fails is rolled back with its key, so it can be tried again. The commands of an
instance claim nothing, since the locks of its shards keep a repeat behind its original.
"""

from sqlalchemy import Connection

from spawnworker.errors import Conflict
from spawnworker.store import idempotency


def claim(
    connection: Connection, game_id: int, key: str | None, fingerprint: bytes
) -> bytes | None:
    """The first answer if this request is a repeat, else None: go ahead."""
    if key is None:
        return None
    while not idempotency.insert_key(connection, game_id, key, fingerprint):
        first = idempotency.read_key(connection, game_id, key)
        if first is None:
            continue  # pruned between the two statements
        first_fingerprint, answer = first
        require_same_request(first_fingerprint, fingerprint)
        return answer
    return None


def require_same_request(first_fingerprint: bytes, fingerprint: bytes) -> None:
    if first_fingerprint != fingerprint:
        raise Conflict("This Idempotency-Key was already used for a different request.")


def remember(connection: Connection, game_id: int, key: str | None, answer: bytes) -> None:
    if key is not None:
        idempotency.write_answer(connection, game_id, key, answer)

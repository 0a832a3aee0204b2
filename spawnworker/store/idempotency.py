"""The first answer to each request that came with an idempotency key."""

import sqlalchemy as sa

from spawnworker.store.bulk import run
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
)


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

"""The first answer to each request that came with an idempotency key."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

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

_IS_KEY = sa.and_(
    idempotency_keys.c.game_id == sa.bindparam("of_game"),
    idempotency_keys.c.key == sa.bindparam("of_key"),
)
_INSERT = insert(idempotency_keys).on_conflict_do_nothing().returning(idempotency_keys.c.game_id)
_SELECT = sa.select(idempotency_keys.c.fingerprint, idempotency_keys.c.answer).where(_IS_KEY)
_UPDATE = sa.update(idempotency_keys).where(_IS_KEY)


def insert_key(connection: sa.Connection, game_id: int, key: str, fingerprint: bytes) -> bool:
    """Whether the key is new. Waits for a transaction that has inserted it and not yet ended."""
    values = {"game_id": game_id, "key": key, "fingerprint": fingerprint}
    return connection.execute(_INSERT, values).first() is not None


def read_key(connection: sa.Connection, game_id: int, key: str) -> tuple[bytes, bytes] | None:
    """The fingerprint of the first request, and its answer."""
    row = connection.execute(_SELECT, {"of_game": game_id, "of_key": key}).first()
    return (row.fingerprint, row.answer) if row else None


def write_answer(connection: sa.Connection, game_id: int, key: str, answer: bytes) -> None:
    connection.execute(_UPDATE, {"of_game": game_id, "of_key": key, "answer": answer})

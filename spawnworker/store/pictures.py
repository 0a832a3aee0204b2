"""The pictures of levels that lie under scenes' maps."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from spawnworker.store.catalog import game_key
from spawnworker.store.tables import metadata

pictures = sa.Table(
    "pictures",
    metadata,
    game_key(),
    sa.Column("scene", sa.Text, primary_key=True),
    sa.Column("facts", sa.LargeBinary, nullable=False),  # JSON: its size, and how it is fitted
    sa.Column("image", sa.LargeBinary, nullable=False),
)


def _of(game_id: int, scene: str) -> sa.ColumnElement[bool]:
    return (pictures.c.game_id == game_id) & (pictures.c.scene == scene)


def read(connection: sa.Connection, game_id: int, scene: str, column: str) -> bytes | None:
    if not scene.isprintable():  # PostgreSQL refuses NUL, and no name holds it
        return None
    found: Any = connection.scalar(sa.select(pictures.c[column]).where(_of(game_id, scene)))
    return None if found is None else bytes(found)


def write(connection: sa.Connection, game_id: int, scene: str, facts: bytes, image: bytes) -> None:
    new = insert(pictures).values(game_id=game_id, scene=scene, facts=facts, image=image)
    replaced = {"facts": new.excluded.facts, "image": new.excluded.image}
    connection.execute(
        new.on_conflict_do_update(index_elements=["game_id", "scene"], set_=replaced)
    )


def write_facts(connection: sa.Connection, game_id: int, scene: str, facts: bytes) -> None:
    connection.execute(pictures.update().where(_of(game_id, scene)).values(facts=facts))


def delete(connection: sa.Connection, game_id: int, scene: str) -> bool:
    return connection.execute(pictures.delete().where(_of(game_id, scene))).rowcount > 0

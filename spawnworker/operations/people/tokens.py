"""API tokens: each has a role, in one game or in all."""

import time
from dataclasses import dataclass, fields

from sqlalchemy import bindparam, insert, select, update

from spawnworker.definition.values import read_name
from spawnworker.errors import Invalid, NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.people.actors import COMMAND_LINE, Actor, Role
from spawnworker.operations.people.digests import digest, new_secret
from spawnworker.store import audit
from spawnworker.store.database import NOW, transaction
from spawnworker.store.people import tokens

PREFIX = "sw_"  # lets people and secret scanners tell what they are looking at
LONGEST_NAME = 100
REMEMBERED_SECONDS = 1.0  # how long a web process may trust a token without asking again


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    name: str
    role: Role
    game: str | None
    created_by: str
    created_at: int
    revoked_at: int | None


_BY_DIGEST = select(tokens.c.name, tokens.c.role, tokens.c.game).where(
    tokens.c.digest == bindparam("digest"), tokens.c.revoked_at.is_(None)
)


def authenticate_token(backend: Backend, text: str) -> Actor | None:
    with transaction(backend.db) as connection:
        row = connection.execute(_BY_DIGEST, {"digest": digest(text)}).first()
    return Actor(f"token {row.name}", row.role, row.game) if row else None


def create_token(
    backend: Backend, name: str, role: Role, game: str | None = None, by: Actor = COMMAND_LINE
) -> str:
    """Returns the token's text, which cannot be had again."""
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Invalid(f"A token's name is one line of 1 to {LONGEST_NAME} characters.")
    try:
        game = None if game is None else read_name(game)
    except ValueError as error:
        raise Invalid(f"The game's name: {error}.") from None
    text = PREFIX + new_secret()
    with transaction(backend.db) as connection:
        connection.execute(
            insert(tokens).values(
                digest=digest(text),
                name=name,
                role=role,
                game=game,
                created_by=by.name,
                created_at=NOW,
            )
        )
        audit.record(connection, None, by.name, "create token", name, {"role": role, "game": game})
    return text


def list_tokens(backend: Backend) -> list[Token]:
    """Those in force first, then the newest."""
    query = select(*(tokens.c[field.name] for field in fields(Token))).order_by(
        tokens.c.revoked_at.is_not(None), tokens.c.id.desc()
    )
    with transaction(backend.db) as connection:
        return [Token(*row) for row in connection.execute(query)]


def revoke_token(backend: Backend, token_id: int, by: Actor = COMMAND_LINE) -> None:
    """Returns once no web process remembers it any more."""
    unknown = NotFound(f"No token in force has the id {token_id}.")
    if not 0 < token_id < 2**31:
        raise unknown
    with transaction(backend.db) as connection:
        name = connection.scalar(
            update(tokens)
            .where(tokens.c.id == token_id, tokens.c.revoked_at.is_(None))
            .values(revoked_at=NOW)
            .returning(tokens.c.name)
        )
        if name is None:
            raise unknown
        audit.record(connection, None, by.name, "revoke token", name, {"id": token_id})
    time.sleep(REMEMBERED_SECONDS)

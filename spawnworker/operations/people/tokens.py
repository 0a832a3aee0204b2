"""API tokens: each has a role, in one game or in all, and in some of its instances or in all."""

import time
from dataclasses import dataclass, fields
from itertools import count

from sqlalchemy import Connection, bindparam, func, insert, select, update

from spawnworker.definition.values import read_name
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.patterns import read_pattern
from spawnworker.operations.people.actors import COMMAND_LINE, Actor, Role
from spawnworker.operations.people.digests import digest, new_secret
from spawnworker.store import audit
from spawnworker.store.database import NOW, transaction
from spawnworker.store.people import tokens

PREFIX = "sw_"  # lets people and secret scanners tell what they are looking at
LONGEST_NAME = 100
REMEMBERED_SECONDS = 1.0  # how long a web process may trust a token without asking again
_NAMING = 0x5370_546B  # an advisory lock


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    name: str
    role: Role
    game: str | None
    instances: str | None
    created_by: str
    created_at: int
    revoked_at: int | None


_BY_DIGEST = select(
    tokens.c.name, tokens.c.role, tokens.c.game, tokens.c.instances, tokens.c.id
).where(tokens.c.digest == bindparam("digest"), tokens.c.revoked_at.is_(None))


def authenticate_token(backend: Backend, text: str) -> Actor | None:
    with transaction(backend.db) as connection:
        row = connection.execute(_BY_DIGEST, {"digest": digest(text)}).first()
    return Actor(f"token {row.name}", row.role, row.game, row.instances, row.id) if row else None


def create_token(
    backend: Backend,
    name: str,
    role: Role,
    game: str | None = None,
    by: Actor = COMMAND_LINE,
    *,
    instances: str | None = None,
) -> str:
    """Returns the token's text, which cannot be had again."""
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Invalid(f"A token's name is one line of 1 to {LONGEST_NAME} characters.")
    try:
        game = None if game is None else read_name(game)
    except ValueError as error:
        raise Invalid(f"The game's name: {error}.") from None
    if instances is not None:
        check_narrowing(role, instances)
    text = PREFIX + new_secret()
    with transaction(backend.db) as connection:
        # Not a unique index, since tokens of an earlier release may share a name.
        connection.execute(select(func.pg_advisory_xact_lock(_NAMING)))
        if name in _names_in_force(connection):
            raise Conflict(
                f"A token named {name} is in force. Choose another name, or revoke that one."
            )
        connection.execute(
            insert(tokens).values(
                digest=digest(text),
                name=name,
                role=role,
                game=game,
                instances=instances,
                created_by=by.name,
                created_at=NOW,
            )
        )
        scope = {"role": role, "game": game} | ({"instances": instances} if instances else {})
        audit.record(connection, None, by.name, "create token", name, scope)
    return text


def check_narrowing(role: Role, instances: str) -> None:
    if role in ("designer", "admin"):
        raise Invalid(f"The role {role} edits a whole game, so it cannot be kept to instances.")
    try:
        read_pattern(instances)
    except ValueError as error:
        raise Invalid(f"{error}.") from None


def free_token_name(backend: Backend, name: str) -> str:
    """The name itself or, if a token in force has it, the name with a number."""
    with transaction(backend.db) as connection:
        taken = _names_in_force(connection)
    numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if each not in taken)


def _names_in_force(connection: Connection) -> set[str]:
    return set(connection.scalars(select(tokens.c.name).where(tokens.c.revoked_at.is_(None))))


def token_in_force(backend: Backend, token_id: int) -> Token:
    for token in list_tokens(backend):
        if token.id == token_id and token.revoked_at is None:
            return token
    raise NotFound(f"No token in force has the id {token_id}.")


def list_tokens(backend: Backend) -> list[Token]:
    """Those in force first, then the newest."""
    query = select(*(tokens.c[field.name] for field in fields(Token))).order_by(
        tokens.c.revoked_at.is_not(None), tokens.c.id.desc()
    )
    with transaction(backend.db) as connection:
        return [Token(*row) for row in connection.execute(query)]


def revoke_token(backend: Backend, token_id: int, by: Actor = COMMAND_LINE) -> str:
    """Returns its name, once no web process remembers it any more."""
    name = token_in_force(backend, token_id).name
    with transaction(backend.db) as connection:
        in_force = (tokens.c.id == token_id) & tokens.c.revoked_at.is_(None)
        if connection.execute(update(tokens).where(in_force).values(revoked_at=NOW)).rowcount:
            audit.record(connection, None, by.name, "revoke token", name, {"id": token_id})
    time.sleep(REMEMBERED_SECONDS)
    return name

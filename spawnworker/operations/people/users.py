"""The console's users and their passwords."""

import re
import unicodedata
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.postgresql import insert
from werkzeug.security import generate_password_hash

from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.people.actors import COMMAND_LINE, Actor, Role
from spawnworker.operations.people.digests import digest
from spawnworker.store import audit
from spawnworker.store.database import NOW, transaction
from spawnworker.store.people import passes, users

SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 1000

USERS = select(users.c.name, users.c.role, users.c.created_at, users.c.password_hash.is_not(None))


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: Role
    created_at: int
    has_password: bool


def user_name(typed: str) -> str:
    """The one spelling of a name, whatever its letter case and the keyboard it came from."""
    name = unicodedata.normalize("NFKC", typed).strip().lower()
    # Many scripts write letters with combining marks, which `\w` leaves out.
    unmarked = re.sub(r"(?<=.)\W", lambda c: "a" if _is_mark(c[0]) else c[0], name)
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", unmarked):
        raise Invalid(
            "A user's name starts with a letter or digit, and has up to 100 letters, digits "
            "and . _ - + @"
        )
    return name


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def password(typed: str) -> str:
    text = unicodedata.normalize("NFKC", typed)
    if not (SHORTEST_PASSWORD <= len(text) <= LONGEST_PASSWORD and text.isprintable()):
        raise Invalid(
            f"A password is one line of {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
        )
    return text


def create_user(
    backend: Backend, name: str, role: Role, secret: str | None = None, by: Actor = COMMAND_LINE
) -> str:
    """Returns the name as it is stored. Without a password, the user needs a link."""
    name = user_name(name)
    hashed = None if secret is None else generate_password_hash(password(secret))
    with transaction(backend.db) as connection:
        if not _add(connection, name, role, hashed, by):
            raise Conflict(f"There is a user named {name} already.")
    return name


def ensure_user(backend: Backend, name: str, role: Role) -> None:
    """Creates a user without a password, unless there is one of that name."""
    with transaction(backend.db) as connection:
        _add(connection, user_name(name), role, None, COMMAND_LINE)


def list_users(backend: Backend) -> list[User]:
    query = USERS.order_by(users.c.name)
    with transaction(backend.db) as connection:
        return [User(*row) for row in connection.execute(query)]


def has_password(backend: Backend, name: str) -> bool:
    with transaction(backend.db) as connection:
        return bool(connection.scalar(select(users.c.password_hash).where(users.c.name == name)))


def set_password(
    backend: Backend, name: str, secret: str, by: Actor = COMMAND_LINE, *, in_session: str = ""
) -> None:
    hashed = generate_password_hash(password(secret))
    with transaction(backend.db) as connection:
        name = lock_user(connection, name)
        store_password(connection, name, hashed, by=by.name, keep=digest(in_session))


def store_password(connection: Connection, name: str, hashed: str, *, by: str, keep: bytes) -> None:
    """Also ends the user's sessions and links, which may be in the wrong hands, but for one."""
    connection.execute(update(users).where(users.c.name == name).values(password_hash=hashed))
    connection.execute(delete(passes).where(passes.c.user_name == name, passes.c.digest != keep))
    audit.record(connection, None, by, "set password", name, {})


def set_role(backend: Backend, name: str, role: Role, by: Actor = COMMAND_LINE) -> None:
    with transaction(backend.db) as connection:
        name = _lock_another_user(connection, name, by)
        connection.execute(update(users).where(users.c.name == name).values(role=role))
        audit.record(connection, None, by.name, "set role", name, {"role": role})


def delete_user(backend: Backend, name: str, by: Actor = COMMAND_LINE) -> None:
    with transaction(backend.db) as connection:
        name = _lock_another_user(connection, name, by)
        connection.execute(delete(users).where(users.c.name == name))
        audit.record(connection, None, by.name, "delete user", name, {})


def lock_user(connection: Connection, typed: str) -> str:
    name = user_name(typed)
    if not connection.scalar(select(users.c.name).where(users.c.name == name).with_for_update()):
        raise NotFound(f"There is no user named {name}.")
    return name


def _lock_another_user(connection: Connection, typed: str, by: Actor) -> str:
    name = lock_user(connection, typed)
    if name == by.name:
        raise Conflict("That would lock you out. Ask another admin to do it.")
    return name


def _add(connection: Connection, name: str, role: Role, hashed: str | None, by: Actor) -> bool:
    added = connection.scalar(
        insert(users)
        .values(name=name, role=role, password_hash=hashed, created_at=NOW)
        .on_conflict_do_nothing()
        .returning(users.c.name)
    )
    if added:
        audit.record(connection, None, by.name, "create user", name, {"role": role})
    return added is not None

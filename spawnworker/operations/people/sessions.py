"""Trading a password or a one-time link for a session."""

from functools import cache
from typing import Literal

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.postgresql import insert
from werkzeug.security import check_password_hash, generate_password_hash

from spawnworker.definition.times import DAY, MINUTE
from spawnworker.errors import Invalid, SpawnworkerError
from spawnworker.operations.backend import Backend
from spawnworker.operations.people.actors import COMMAND_LINE, Actor
from spawnworker.operations.people.digests import digest, new_secret
from spawnworker.operations.people.users import lock_user, password, user_name
from spawnworker.store import audit
from spawnworker.store.database import NOW, now, transaction
from spawnworker.store.people import passes, sign_in_attempts, users

LIFE = {"link": DAY, "session": 14 * DAY}
ATTEMPT_WINDOW = 5 * MINUTE
MOST_FAILURES_PER_NAME = 10
MOST_FAILURES_PER_ADDRESS = 50


class TooManyAttempts(SpawnworkerError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many failed sign-ins. Try again in {seconds} seconds.")
        self.seconds = seconds


def sign_in(backend: Backend, name: str, secret: str, address: str) -> str | None:
    """Returns a session, or None if the name or the password is wrong."""
    hashed = _matching_hash(backend, name, secret, address)
    if hashed is None:
        return None
    with transaction(backend.db) as connection:
        # The check is slow. A password that was replaced meanwhile must open no session.
        same_password = (users.c.name == user_name(name)) & (users.c.password_hash == hashed)
        user = connection.scalar(select(users.c.name).where(same_password).with_for_update())
        return None if user is None else _open_session(connection, user, "password")


def check_password(backend: Backend, name: str, secret: str, address: str) -> bool:
    """Raises TooManyAttempts after too many failures for the name or from the address."""
    return _matching_hash(backend, name, secret, address) is not None


def _matching_hash(backend: Backend, name: str, secret: str, address: str) -> str | None:
    try:
        name, secret = user_name(name), password(secret)
    except Invalid:
        return None
    limits = {
        digest(f"address {address}"): MOST_FAILURES_PER_ADDRESS,
        digest(f"name {name}"): MOST_FAILURES_PER_NAME,
    }
    # Counted before the slow check and given back after it, so guesses sent at once all count.
    with transaction(backend.db) as connection:
        _count_attempt(connection, limits)
        hashed: str | None = connection.scalar(
            select(users.c.password_hash).where(users.c.name == name)
        )
    if not check_password_hash(hashed or _decoy_hash(), secret):
        return None
    with transaction(backend.db) as connection:
        for key in limits:
            connection.execute(
                update(sign_in_attempts)
                .where(sign_in_attempts.c.key == key)
                .values(attempts=sign_in_attempts.c.attempts - 1)
            )
    return hashed


def one_time_link(backend: Backend, name: str, by: Actor = COMMAND_LINE) -> str:
    """A path on the console that signs the user in once, within a day."""
    with transaction(backend.db) as connection:
        name = lock_user(connection, name)
        audit.record(connection, None, by.name, "create link", name, {})
        return f"/sign-in/{_issue(connection, name, 'link')}"


def sign_in_by_link(backend: Backend, code: str) -> str | None:
    with transaction(backend.db) as connection:
        name = connection.scalar(
            delete(passes)
            .where(
                passes.c.digest == digest(code),
                passes.c.kind == "link",
                passes.c.expires_at > NOW,
            )
            .returning(passes.c.user_name)
        )
        return None if name is None else _open_session(connection, name, "link")


def authenticate_session(backend: Backend, session: str) -> Actor | None:
    with transaction(backend.db) as connection:
        row = connection.execute(
            select(users.c.name, users.c.role)
            .join(passes)
            .where(
                passes.c.digest == digest(session),
                passes.c.kind == "session",
                passes.c.expires_at > NOW,
            )
        ).first()
    return Actor(row.name, row.role) if row else None


def sign_out(backend: Backend, session: str) -> None:
    with transaction(backend.db) as connection:
        connection.execute(delete(passes).where(passes.c.digest == digest(session)))


def _count_attempt(connection: Connection, limits: dict[bytes, int]) -> None:
    moment = now(connection)
    connection.execute(delete(sign_in_attempts).where(sign_in_attempts.c.expires_at <= moment))
    for key, most in limits.items():
        attempts, expires_at = connection.execute(
            insert(sign_in_attempts)
            .values(key=key, attempts=1, expires_at=moment + ATTEMPT_WINDOW)
            .on_conflict_do_update(
                index_elements=["key"], set_={"attempts": sign_in_attempts.c.attempts + 1}
            )
            .returning(sign_in_attempts.c.attempts, sign_in_attempts.c.expires_at)
        ).one()
        if attempts > most:
            raise TooManyAttempts((expires_at - moment) // 1000 + 1)


@cache
def _decoy_hash() -> str:
    """Checked in place of a missing one, so that timing doesn't tell which users exist."""
    return generate_password_hash(new_secret())


def _open_session(connection: Connection, name: str, means: str) -> str:
    audit.record(connection, None, name, "sign in", name, {"by": means})
    return _issue(connection, name, "session")


def _issue(connection: Connection, name: str, kind: Literal["link", "session"]) -> str:
    moment, secret = now(connection), new_secret()
    connection.execute(
        delete(passes).where(passes.c.user_name == name, passes.c.expires_at <= moment)
    )
    connection.execute(
        insert(passes).values(
            digest=digest(secret), kind=kind, user_name=name, expires_at=moment + LIFE[kind]
        )
    )
    return secret

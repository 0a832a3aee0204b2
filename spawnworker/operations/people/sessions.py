"""Trading a password or a one-time link for a session."""

from functools import cache
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from werkzeug.security import check_password_hash, generate_password_hash

from spawnworker.definition.times import DAY, MINUTE
from spawnworker.errors import Invalid, SpawnworkerError
from spawnworker.operations.backend import Backend
from spawnworker.operations.people.actors import COMMAND_LINE, Actor
from spawnworker.operations.people.digests import digest, new_secret
from spawnworker.operations.people.users import (
    USERS,
    User,
    lock_user,
    password,
    store_password,
    user_name,
)
from spawnworker.store import audit
from spawnworker.store.database import NOW, now, transaction
from spawnworker.store.people import passes, sign_in_attempts, users

LIFE = {"link": DAY, "session": 14 * DAY}
LINK_RETRIES_FOR = 10 * MINUTE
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
    """A path on the console that signs the user in once, within a day. It ends any earlier one."""
    with transaction(backend.db) as connection:
        name = lock_user(connection, name)
        connection.execute(
            delete(passes).where(passes.c.user_name == name, passes.c.kind == "link")
        )
        audit.record(connection, None, by.name, "create link", name, {})
        return f"/sign-in/{_issue(connection, name, 'link')}"


def user_of_link(backend: Backend, code: str, browser: str | None = None) -> User | None:
    """Whom a link would sign in. Asking does not use it up."""
    with transaction(backend.db) as connection:
        row = connection.execute(USERS.join(passes).where(_is_link(code, browser))).first()
    return User(*row) if row else None


def sign_in_by_link(
    backend: Backend, code: str, browser: str | None = None, *, new_password: str = ""
) -> str | None:
    """Returns a session, or None if the link was used or has expired.

    `browser` is a secret that only the asking browser has. With it, that browser may use the link
    again for a few minutes, in case the reply with its session is lost.
    """
    hashed = generate_password_hash(password(new_password)) if new_password else None
    claimed = _claimed(code, browser or new_secret())
    with transaction(backend.db) as connection:
        name = connection.scalar(
            update(passes)
            .where(_is_link(code, browser))
            .values(
                digest=claimed,
                expires_at=func.least(passes.c.expires_at, NOW + LINK_RETRIES_FOR),
            )
            .returning(passes.c.user_name)
        )
        if name is None:
            return None
        if hashed is not None:
            store_password(connection, name, hashed, by=name, keep=claimed)
        return _open_session(connection, name, "link")


def _is_link(code: str, browser: str | None) -> ColumnElement[bool]:
    digests = [digest(code), _claimed(code, browser)] if browser else [digest(code)]
    return passes.c.digest.in_(digests) & (passes.c.kind == "link") & (passes.c.expires_at > NOW)


def _claimed(code: str, browser: str) -> bytes:
    return digest(f"{code}/{browser}")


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

"""Brings a database to this release's schema, and refuses to work on any other."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psycopg
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from psycopg.errors import InsufficientPrivilege
from sqlalchemy import Connection, Engine, exc, func, select, text

from spawnworker.errors import Conflict, Unavailable
from spawnworker.store.database import ask, transaction

VERSION_TABLE = "spawnworker_version"

_MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATING = 0x5370_4D69  # an advisory lock
_OUT_OF_DATE = "The database is not up to date: run `spawnworker migrate`."
_CANCEL_WAITING_BLOCKERS = """
    SELECT pg_cancel_backend(pid) FROM (
        SELECT pid FROM pg_stat_activity
        WHERE pid = ANY(pg_blocking_pids(%s::int)) AND wait_event_type = 'Lock'
          AND usename = current_user AND application_name = current_setting('application_name')
        OFFSET 0
    ) AS deadlocked
"""


def migrate(engine: Engine) -> bool:
    """Applies the missing migrations, all or none. Returns whether there were any."""
    try:
        with transaction(engine) as connection:
            # Waits for another `migrate` however long it takes, and only then looks.
            connection.execute(text("SET LOCAL lock_timeout = 0"))
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATING)))
            if _known_version(connection) == _versions()[0]:
                return False
            # A migration that queues for a table's lock makes every request queue behind it.
            connection.execute(text("SET LOCAL lock_timeout = '10s'"))
            with _winning_deadlocks(connection):
                command.upgrade(alembic_config(connection), "head")
            return True
    except exc.ProgrammingError as error:
        cause = str(error.orig).partition("\n")[0]
        remedy = (
            "Let DATABASE_URL's user create tables."
            if isinstance(error.orig, InsufficientPrivilege)
            else "Spawnworker needs a database of its own."
        )
        raise Conflict(f"Could not migrate, and changed nothing: {cause}. {remedy}") from None


@contextmanager
def _winning_deadlocks(connection: Connection) -> Iterator[None]:
    """Migrations lock several tables, and calls take the same in other orders.

    PostgreSQL would end either side of the deadlock. This ends the call's statement first, from a
    second connection. The call gets 503 and is sent again, and a worker's batch stays due.
    """
    pid, done = connection.scalar(select(func.pg_backend_pid())), threading.Event()

    def cancel_those_in_the_way() -> None:
        while not done.wait(0.05):
            with suppress(Unavailable, psycopg.Error):
                ask(connection.engine, _CANCEL_WAITING_BLOCKERS, [pid])

    threading.Thread(target=cancel_those_in_the_way, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def require_current(engine: Engine) -> None:
    """Raises Unavailable unless PostgreSQL answers and has exactly this release's schema."""
    with transaction(engine) as connection:
        if _known_version(connection) != _versions()[0]:
            raise Unavailable(_OUT_OF_DATE)


def require_not_older(engine: Engine) -> None:
    """For a process that is running already: it serves on while the next release is rolled out."""
    with transaction(engine) as connection:
        if _stored_version(connection) in (None, *_versions()[1:]):
            raise Unavailable(_OUT_OF_DATE)


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


@cache
def _versions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory(_MIGRATIONS).walk_revisions()]


def _stored_version(connection: Connection) -> str | None:
    if connection.scalar(select(func.to_regclass(VERSION_TABLE))) is None:
        return None
    version: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return version


def _known_version(connection: Connection) -> str | None:
    version = _stored_version(connection)
    if version is not None and version not in _versions():
        raise Unavailable(
            f"The database has schema {version}, from a newer release of Spawnworker; "
            f"this one knows up to {_versions()[0]}. Upgrade Spawnworker."
        )
    return version

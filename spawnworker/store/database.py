"""Connections and transactions. Behind PgBouncer, nothing here outlives a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import (
    BigInteger,
    Connection,
    Engine,
    create_engine,
    event,
    exc,
    literal_column,
    select,
)

from spawnworker.errors import Invalid, Unavailable
from spawnworker.settings import Settings
from spawnworker.store.stalls import end_stalled

# The database's clock, in milliseconds. Unlike now(), it moves on while a lock is awaited.
NOW = literal_column("floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint", BigInteger)
_SELECT_NOW = select(NOW)

# A peer that has dropped off the network is given up within seconds. The URL may override these.
_CONNECTION_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 3,
    "keepalives_interval": 1,
    "keepalives_count": 3,
    "tcp_user_timeout": 6000,
}
_LONGEST_IDLE_TRANSACTION = "60s"
_PLAN_ONCE = "SET LOCAL plan_cache_mode = force_generic_plan;SET LOCAL enable_seqscan = off;"
_LOCKED = "PostgreSQL is busy: another transaction holds the same rows."


def connect(settings: Settings) -> Engine:
    """A bounded pool, which connects when it is first used."""
    try:
        given = conninfo_to_dict(settings.database_url)
        well_formed = "@" not in str(given.get("host")) and all(
            port.isdigit() for port in str(given.get("port", "")).split(",") if port
        )
    except psycopg.ProgrammingError:  # its text may quote the password
        well_formed = False
    if not well_formed:
        raise Invalid(
            "DATABASE_URL must be postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "the password percent-encoded."
        )
    engine = create_engine(
        "postgresql+psycopg://",
        connect_args={
            **_CONNECTION_DEFAULTS,
            **given,
            "application_name": "spawnworker",
            "client_encoding": "utf8",
            "prepare_threshold": None,
        },
        pool_size=settings.pool_size,
        max_overflow=0,
        pool_timeout=settings.pool_timeout_seconds,
        pool_use_lifo=True,
        hide_parameters=True,
        use_native_hstore=False,
        execution_options={
            "preamble": f"SET LOCAL lock_timeout = {round(settings.lock_timeout_seconds * 1000)};"
            f"SET LOCAL idle_in_transaction_session_timeout = '{_LONGEST_IDLE_TRANSACTION}';"
            "SET LOCAL jit = off",
            "stalled_seconds": settings.stalled_seconds,
        },
    )
    event.listen(engine, "connect", _prepare_unless_pooled)
    return engine


def _prepare_unless_pooled(driver: psycopg.Connection[Any], _: object) -> None:
    """A prepared statement belongs to a server process. A pooler greets with a made-up one."""
    serving = driver.execute("SELECT pg_backend_pid()").fetchone()
    driver.rollback()
    if serving == (driver.info.backend_pid,):
        driver.prepare_threshold = 1


@contextmanager
def transaction(
    engine: Engine, *, snapshot: bool = False, by_key: bool = False
) -> Iterator[Connection]:
    """Commits unless the block raises. A `snapshot` reads one moment and cannot write.

    `by_key` says that an index serves each statement, so that one plan suits all of its values.
    """
    try:
        with _transaction(engine, snapshot, _PLAN_ONCE if by_key else "") as connection:
            yield connection
    except Unavailable as error:
        # Ticks end stalled transactions too, but there are none without Redis or a live worker.
        if str(error) == _LOCKED:
            with _transaction(engine, snapshot=False) as connection:
                end_stalled(connection, engine.get_execution_options()["stalled_seconds"])
        raise


@contextmanager
def _transaction(engine: Engine, snapshot: bool, planning: str = "") -> Iterator[Connection]:
    mode = "REPEATABLE READ READ ONLY" if snapshot else "READ COMMITTED"
    try:
        with engine.connect() as connection:
            preamble = connection.get_execution_options()["preamble"]
            begin = f"BEGIN ISOLATION LEVEL {mode};{planning}{preamble}"
            try:
                driver = _begin(connection, begin)
            except psycopg.Error:
                # It died while it lay in the pool, and nothing has been done on it yet.
                connection.invalidate()
                driver = _begin(connection, begin)
            try:
                with connection.begin():
                    yield connection
            finally:
                if driver.pgconn.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                    driver.autocommit = False
                else:
                    connection.invalidate()
    except exc.TimeoutError:
        raise Unavailable("PostgreSQL is busy: no connection came free in time.") from None
    except (exc.DBAPIError, psycopg.Error) as error:
        if reason := passing_trouble(error.orig if isinstance(error, exc.DBAPIError) else error):
            raise Unavailable(reason) from None
        raise


def now(connection: Connection) -> int:
    return connection.execute(_SELECT_NOW).scalar_one()


def _begin(connection: Connection, statements: str) -> psycopg.Connection[Any]:
    """Begins, sets the timeouts and tests the connection, all in one round trip."""
    driver = cast("psycopg.Connection[Any]", connection.connection.driver_connection)
    driver.autocommit = True  # or psycopg would send a BEGIN of its own first
    driver.execute(statements.encode(), prepare=False)
    return driver


def passing_trouble(error: BaseException | None) -> str | None:
    """One line about a failure that trying again may cure. None for any other."""
    errors = psycopg.errors
    if isinstance(error, errors.LockNotAvailable | errors.DeadlockDetected):
        return _LOCKED
    if isinstance(error, errors.ProgramLimitExceeded):
        return None
    if isinstance(
        error,
        psycopg.OperationalError
        | errors.IdleInTransactionSessionTimeout
        | errors.ReadOnlySqlTransaction,
    ):
        cause = str(error).partition("\n")[0].removeprefix("connection failed: ")
        return f"PostgreSQL (DATABASE_URL) is unavailable: {' '.join(cause.split())}"
    return None

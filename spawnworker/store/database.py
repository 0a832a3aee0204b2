"""Connections and transactions. Behind PgBouncer, nothing here outlives a transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar, cast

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
from sqlalchemy.pool import ConnectionPoolEntry

from spawnworker.errors import Invalid, Unavailable
from spawnworker.settings import Settings
from spawnworker.store.stalls import end_stalled
from spawnworker.store.watchdog import WHICH_SERVER, Watchdog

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
# Of several hosts, the primary is taken, and little time is spent on one that is gone.
_SEVERAL_HOSTS_DEFAULTS = {"target_session_attrs": "read-write", "connect_timeout": 2}

_PLAN_ONCE = "SET LOCAL plan_cache_mode = force_generic_plan;SET LOCAL enable_seqscan = off;"
# A standby, or a former primary that was fenced off, has one of these on.
_READ_ONLY_SIGNS = ("in_hot_standby", "default_transaction_read_only")
_ASK_READ_ONLY = "SELECT " + ", ".join(f"current_setting('{sign}')" for sign in _READ_ONLY_SIGNS)

# In the `info` of a connection that leads through a pooler: what each transaction must set.
_LOCAL_LIMITS = "local limits"

Driver = psycopg.Connection[Any]
T = TypeVar("T")


class Locked(Unavailable):
    """A lock was not granted in time."""


class _ReadOnlyServer(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__("it is read-only. DATABASE_URL must lead to the primary.")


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
    limits = {
        "lock_timeout": round(settings.lock_timeout_seconds * 1000),
        "idle_in_transaction_session_timeout": 60_000,
        "jit": "off",
    }
    connect_args: dict[str, Any] = {
        **_CONNECTION_DEFAULTS,
        **(_SEVERAL_HOSTS_DEFAULTS if "," in str(given.get("host")) else {}),
        **given,
        "application_name": "spawnworker",
        "client_encoding": "utf8",
        "prepare_threshold": None,
    }
    engine = create_engine(
        "postgresql+psycopg://",
        connect_args=connect_args,
        # psycopg sends no BEGIN of its own. `_begin` does, with the settings in one round trip.
        isolation_level="AUTOCOMMIT",
        pool_size=settings.pool_size,
        max_overflow=0,
        pool_timeout=settings.pool_timeout_seconds,
        pool_use_lifo=True,
        hide_parameters=True,
        use_native_hstore=False,
        execution_options={"stalled_seconds": settings.stalled_seconds},
    )
    event.listen(engine, "connect", partial(_set_up, limits, Watchdog(engine, connect_args)))
    event.listen(engine, "begin", _begin)
    return engine


@contextmanager
def transaction(
    engine: Engine, *, snapshot: bool = False, by_key: bool = False
) -> Iterator[Connection]:
    """Commits unless the block raises. A `snapshot` reads one moment and cannot write.

    `by_key` says that an index serves each statement, so that one plan suits all of its values.
    """
    with _connection(engine) as connection:
        connection.execution_options(snapshot=snapshot, by_key=by_key)
        with connection.begin():
            yield connection


def ask(engine: Engine, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
    """The rows of one statement, in one round trip where a transaction would take three.

    If the connection breaks, the statement is sent again, so it must be safe to repeat.
    """

    def rows(driver: Driver) -> list[Any]:
        cursor = driver.execute(statement.encode(), parameters, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def rows_of_primary(driver: Driver) -> list[Any]:
        found = rows(driver)
        _require_primary(_reported_signs(driver))
        return found

    with _connection(engine) as connection:
        if _LOCAL_LIMITS not in connection.info:
            return _on_sound_connection(connection, rows_of_primary)
        with connection.begin():
            return rows(driver_of(connection))


def now(connection: Connection) -> int:
    return connection.execute(_SELECT_NOW).scalar_one()


def driver_of(connection: Connection) -> Driver:
    return cast("Driver", connection.connection.driver_connection)


def as_unavailable(error: BaseException | None) -> Unavailable | None:
    """A failure that trying again may cure, told in one line. None for any other."""
    errors = psycopg.errors
    if isinstance(error, errors.LockNotAvailable | errors.DeadlockDetected):
        return Locked("PostgreSQL is busy: another transaction holds the same rows.")
    if isinstance(error, errors.ProgramLimitExceeded):
        return None
    if isinstance(
        error,
        psycopg.OperationalError
        | errors.IdleInTransactionSessionTimeout
        | errors.ReadOnlySqlTransaction,
    ):
        cause = str(error).partition("\n")[0].removeprefix("connection failed: ")
        return Unavailable(f"PostgreSQL (DATABASE_URL) is unavailable: {' '.join(cause.split())}")
    return None


@contextmanager
def _connection(engine: Engine) -> Iterator[Connection]:
    """One from the pool. Failures that may pass leave the block as Unavailable."""
    try:
        try:
            with engine.connect() as connection:
                yield connection
        except exc.TimeoutError:
            raise Unavailable("PostgreSQL is busy: no connection came free in time.") from None
        except (exc.DBAPIError, psycopg.Error) as error:
            if trouble := as_unavailable(getattr(error, "orig", error)):
                raise trouble from None
            raise
    except Locked:
        # Ticks end stalled transactions too, but there are none without Redis or a live worker.
        with suppress(exc.SQLAlchemyError, psycopg.Error), engine.begin() as connection:
            end_stalled(connection, engine.get_execution_options()["stalled_seconds"])
        raise


def _set_up(
    limits: dict[str, object], watchdog: Watchdog, driver: Driver, entry: ConnectionPoolEntry
) -> None:
    """Settings and prepared statements belong to a server process, which a pooler lends out.

    A pooler is known by its greeting, which gives a made-up process id.
    """
    [(pid, server)] = driver.execute(f"SELECT pg_backend_pid(), {WHICH_SERVER}").fetchall()
    if pid == driver.info.backend_pid:
        watchdog.note(driver, server)
        driver.execute("".join(f"SET {name} = {to};" for name, to in limits.items()).encode())
        driver.prepare_threshold = 1
    else:
        entry.info[_LOCAL_LIMITS] = "".join(f"SET LOCAL {k} = {to};" for k, to in limits.items())


def _begin(connection: Connection) -> None:
    """Begins a transaction on the primary, in one round trip that also tests the connection."""
    options = connection.get_execution_options()
    mode = "REPEATABLE READ READ ONLY" if options.get("snapshot") else "READ COMMITTED"
    begin = f"BEGIN ISOLATION LEVEL {mode};{_PLAN_ONCE if options.get('by_key') else ''}"

    def send(driver: Driver) -> None:
        if limits := connection.info.get(_LOCAL_LIMITS):
            cursor = driver.execute(f"{begin}{limits}{_ASK_READ_ONLY}".encode(), prepare=False)
            while cursor.nextset():
                pass
            _require_primary(cursor.fetchall()[0])
        else:
            driver.execute(begin.encode(), prepare=False)
            _require_primary(_reported_signs(driver))

    _on_sound_connection(connection, send)


def _on_sound_connection(connection: Connection, first_use: Callable[[Driver], T]) -> T:
    """Connects afresh if the connection died in the pool, or its server is no longer primary."""
    driver = driver_of(connection)
    try:
        return first_use(driver)
    except psycopg.Error as error:
        demoted = isinstance(error, _ReadOnlyServer | psycopg.errors.ReadOnlySqlTransaction)
        if not (driver.broken or demoted):
            raise
    connection.invalidate()
    try:
        return first_use(driver_of(connection))
    except _ReadOnlyServer:
        connection.invalidate()
        raise


def _reported_signs(driver: Driver) -> list[str | None]:
    """PostgreSQL tells its own clients whenever these change, so asking costs nothing."""
    return [driver.info.parameter_status(sign) for sign in _READ_ONLY_SIGNS]


def _require_primary(signs: Sequence[str | None]) -> None:
    if "on" in signs:
        raise _ReadOnlyServer

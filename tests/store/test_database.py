import time

import psycopg
import pytest
from sqlalchemy import exc, text

from spawnworker.errors import Unavailable
from spawnworker.local.folder import free_port
from spawnworker.store import database
from spawnworker.store.database import Locked, connect, now, transaction
from tests.servers import pgbouncer


@pytest.fixture(scope="module")
def url(servers):
    url = servers.new_database("template0")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE notes (number int)")
    return url


@pytest.fixture
def open_engine(settings, url):
    engines = []

    def open_engine(**changes):
        engines.append(connect(settings.model_copy(update={"database_url": url, **changes})))
        return engines[-1]

    yield open_engine
    for engine in engines:
        engine.dispose()


def ask(engine, statement, **options):
    with transaction(engine, **options) as connection:
        result = connection.execute(text(statement))
        return result.scalar() if result.returns_rows else None


def test_a_transaction_commits_all_or_nothing(open_engine):
    engine = open_engine()
    ask(engine, "INSERT INTO notes VALUES (1)")
    for begin in (lambda: transaction(engine), engine.begin):
        with pytest.raises(KeyError), begin() as connection:
            connection.execute(text("INSERT INTO notes VALUES (1)"))
            raise KeyError
    assert ask(open_engine(), "SELECT count(*) FROM notes WHERE number = 1") == 1


def test_a_snapshot_sees_one_moment_and_cannot_write(open_engine):
    engine, count = open_engine(), text("SELECT count(*) FROM notes")
    with transaction(engine, snapshot=True) as connection:
        before = connection.scalar(count)
        ask(engine, "INSERT INTO notes VALUES (2)")
        assert connection.scalar(count) == before
        assert connection.scalar(text("SHOW transaction_read_only")) == "on"


def test_no_setting_outlives_a_transaction_behind_a_pooler(open_engine, url, tmp_path):
    with pgbouncer(url, tmp_path) as pooled:
        engine = open_engine(database_url=pooled, pool_size=1)
        for _ in range(10):
            assert ask(engine, "SHOW lock_timeout") == "5s"
            assert database.ask(engine, "SHOW lock_timeout") == [("5s",)]
        with psycopg.connect(pooled, autocommit=True, prepare_threshold=None) as other:
            assert {other.execute("SHOW lock_timeout").fetchone() for _ in range(8)} == {("0",)}


def test_a_lone_statement_commits_and_outlasts_a_dead_connection(open_engine):
    engine = open_engine(pool_size=1)
    [(pid,)] = database.ask(engine, "SELECT pg_backend_pid()")
    assert ask(open_engine(), f"SELECT pg_terminate_backend({pid}, 10000)")
    assert database.ask(engine, "INSERT INTO notes VALUES (%s)", [7]) == []
    assert ask(open_engine(), "SELECT count(*) FROM notes WHERE number = 7") == 1


def test_statements_are_prepared_on_a_direct_connection(open_engine):
    engine = open_engine(pool_size=1)
    counts = [ask(engine, "SELECT count(*) FROM pg_prepared_statements") for _ in range(3)]
    assert counts[-1] > 0


def test_the_clock_moves_within_a_transaction(open_engine):
    with transaction(open_engine()) as connection:
        before = now(connection)
        time.sleep(0.01)
        assert now(connection) > before


def test_a_connection_that_died_in_the_pool_is_replaced(open_engine):
    engine = open_engine(pool_size=1)
    pid = ask(engine, "SELECT pg_backend_pid()")
    assert ask(open_engine(), f"SELECT pg_terminate_backend({pid}, 10000)")
    assert ask(engine, "SELECT pg_backend_pid()") != pid


def test_a_connection_that_dies_in_use_is_unavailable_once(open_engine):
    engine = open_engine(pool_size=1)
    with pytest.raises(Unavailable):
        ask(engine, "SELECT pg_terminate_backend(pg_backend_pid())")
    assert ask(engine, "SELECT 1") == 1


def test_waiting_for_a_lock_or_a_connection_ends(open_engine):
    small = open_engine(pool_size=1, pool_timeout_seconds=0.01)
    with transaction(small) as connection:
        connection.execute(text("LOCK notes"))
        with pytest.raises(Unavailable, match="no connection came free"):
            ask(small, "SELECT 1")
        with pytest.raises(Locked, match="another transaction"):
            ask(open_engine(lock_timeout_seconds=0.01), "SELECT * FROM notes")


def test_a_bug_is_not_passed_off_as_an_outage(open_engine):
    with pytest.raises(exc.ProgrammingError):
        ask(open_engine(), "SELECT * FROM nowhere")


def test_an_unreachable_server_is_one_line_without_the_password(open_engine):
    engine = open_engine(database_url=f"postgres://game:hunter2@127.0.0.1:{free_port()}/spawns")
    with pytest.raises(Unavailable, match=r"\APostgreSQL .*refused\Z") as failure:
        ask(engine, "SELECT 1")
    assert "hunter2" not in str(failure.value)


def test_asking_for_tls_never_falls_back_to_plain_text(open_engine, url):
    with pytest.raises(Unavailable, match="SSL"):
        ask(open_engine(database_url=f"{url}?sslmode=verify-full"), "SELECT 1")


def test_a_slow_statement_on_the_primary_is_left_to_finish(open_engine, monkeypatch):
    monkeypatch.setattr("spawnworker.store.watchdog.PATIENCE_SECONDS", 0.02)
    assert ask(open_engine(), "SELECT 1 FROM pg_sleep(0.3)") == 1

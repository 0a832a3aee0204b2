from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text

from spawnworker.errors import Conflict, Unavailable
from spawnworker.store.database import connect, transaction
from spawnworker.store.migrate import VERSION_TABLE, migrate, require_current, require_not_older
from spawnworker.store.schema import metadata

# Every column, index and constraint, as PostgreSQL itself spells it.
SHAPE = text("""
    SELECT table_name, concat_ws(' ', column_name, data_type, is_nullable, column_default,
                                 collation_name, is_identity)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT conrelid::regclass::text, conname || ' ' || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace
""")


@pytest.fixture
def empty(servers, settings):
    engine = connect(
        settings.model_copy(update={"database_url": servers.new_database("template0")})
    )
    yield engine
    engine.dispose()


def shape(engine):
    with transaction(engine) as connection:
        return {tuple(row) for row in connection.execute(SHAPE) if row[0] != VERSION_TABLE}


def test_the_migrations_add_up_to_the_schema(empty, settings):
    metadata.create_all(empty)
    assert shape(connect(settings)) == shape(empty)


def test_of_several_migrations_at_once_exactly_one_does_the_work(empty):
    with pytest.raises(Unavailable, match="run `spawnworker migrate`"):
        require_current(empty)
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(migrate, [empty] * 3)) == [False, False, True]
    require_current(empty)


@pytest.mark.parametrize("attempt", [migrate, require_current])
def test_old_code_stops_on_a_newer_schema(empty, attempt):
    migrate(empty)
    with transaction(empty) as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="schema 9999, from a newer release"):
        attempt(empty)


def test_a_running_process_serves_on_under_a_newer_schema_but_not_an_older(empty):
    with pytest.raises(Unavailable, match="run `spawnworker migrate`"):
        require_not_older(empty)
    migrate(empty)
    with transaction(empty) as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    require_not_older(empty)


def test_another_applications_tables_are_left_alone(empty):
    with transaction(empty) as connection:
        connection.execute(text("CREATE TABLE users (nickname text)"))
    with pytest.raises(Conflict, match="a database of its own"):
        migrate(empty)
    assert inspect(empty).get_table_names() == ["users"]

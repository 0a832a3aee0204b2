from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from sqlalchemy import text

from spawnworker.errors import Unavailable
from spawnworker.store.database import ask, connect, transaction
from spawnworker.store.migrate import alembic_config, migrate
from tests.servers import eventually


def test_a_migration_wins_its_deadlock_with_a_call(servers, settings):
    engine = connect(
        settings.model_copy(update={"database_url": servers.new_database("template0")})
    )
    with transaction(engine) as connection:
        command.upgrade(alembic_config(connection), "0001")
    waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'idempotency_keys'::regclass"
    with ThreadPoolExecutor() as pool:
        with pytest.raises(Unavailable, match="canceling"), transaction(engine) as call:
            call.execute(text("SELECT FROM idempotency_keys"))
            migration = pool.submit(migrate, engine)
            eventually(lambda: ask(engine, waiting))
            call.execute(text("SELECT FROM instances"))
        assert migration.result()
    engine.dispose()

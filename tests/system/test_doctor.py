"""What `doctor` and `probe` find."""

import socket

import pytest
from sqlalchemy import text

from spawnworker.local.folder import free_port
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.checkup import check_up
from spawnworker.operations.upkeep.health import worker_has_hung
from spawnworker.store.database import transaction
from spawnworker.store.pulse import Pulse


@pytest.fixture
def complaints(own_backend, monkeypatch):
    """The findings that are not "ok", as lines, with these variables changed."""

    def complaints(**changes):
        sound = {
            "DATABASE_URL": own_backend.settings.database_url,
            "REDIS_URL": own_backend.settings.redis_url,
            "SPAWNWORKER_SECRET_KEY": "s" * 32,
        }
        for name, value in {**sound, **changes}.items():
            monkeypatch.setenv(name, value)
        found = [f"{f.check} {f.result}: {f.detail}" for f in check_up() if f.result != "ok"]
        assert "hunter2" not in str(found)
        return found

    return complaints


def test_each_missing_process_is_named_in_turn(complaints, own_backend):
    pulse = Pulse(own_backend.redis)
    assert "Start `spawnworker beat`" in complaints()[0]
    pulse.beat()
    assert "Start `spawnworker worker`" in complaints()[0]
    pulse.beat()
    pulse.tick("1@here", 2)
    assert complaints() == []


def test_both_servers_are_named_at_once(complaints):
    port = free_port()
    postgres, redis = complaints(
        DATABASE_URL=f"postgres://game:hunter2@127.0.0.1:{port}/spawns",
        REDIS_URL=f"redis://:hunter2@127.0.0.1:{port}",
    )
    assert postgres.startswith("postgres error: PostgreSQL (DATABASE_URL) is unavailable")
    assert redis.startswith("redis error: Redis (REDIS_URL) is unavailable")


def test_a_database_without_tables_is_told_to_migrate(complaints, servers):
    [schema] = complaints(DATABASE_URL=servers.new_database("template0"))
    assert schema.startswith("schema error") and "spawnworker migrate" in schema


def test_misspelt_and_bad_settings_are_named(complaints):
    assert complaints(
        SPAWNWORKER_POOLSIZE="5", SPAWNWORKER_REDIS_URL="hunter2", SPAWNWORKER_FEED_HOURS="0"
    ) == [
        "settings warning: SPAWNWORKER_POOLSIZE is not a setting. "
        "Did you mean SPAWNWORKER_POOL_SIZE?",
        "settings warning: SPAWNWORKER_REDIS_URL is not a setting. Did you mean REDIS_URL?",
        "settings error: SPAWNWORKER_FEED_HOURS: Input should be greater than 0.",
    ]


def test_a_database_that_may_lose_work_is_warned_of(complaints, own_backend):
    name = own_backend.settings.database_url.rpartition("/")[2]
    with transaction(own_backend.db) as connection:
        connection.execute(text(f"ALTER DATABASE {name} SET synchronous_commit = off"))
    assert complaints()[0].startswith("postgres warning: synchronous_commit is off")


def test_the_probe_fails_only_where_a_restart_could_help(own_backend):
    host, pulse = socket.gethostname(), Pulse(own_backend.redis)
    assert not worker_has_hung(own_backend, host)  # beat is down
    pulse.beat()
    pulse.tick("1@another-host", 2)
    assert worker_has_hung(own_backend, host)
    for setting, scheme in (("database_url", "postgresql"), ("redis_url", "redis")):
        down = {setting: f"{scheme}://127.0.0.1:{free_port()}"}
        assert not worker_has_hung(Backend(own_backend.settings.model_copy(update=down)), host)
    pulse.tick(f"1@{host}", 2)
    assert not worker_has_hung(own_backend, host)

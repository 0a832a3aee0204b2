"""What `doctor` and `probe` find."""

import socket

import pytest
from sqlalchemy import text

from spawnworker.local.folder import free_port
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.checkup import check_up
from spawnworker.operations.upkeep.health import health, worker_has_hung
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.store.database import transaction
from spawnworker.store.pulse import Pulse
from tests.failovers import sql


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


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("resetchannels", "Feeds are up to a second late: "),
        ("-@scripting", "Nothing can spawn: "),
        ("-brpop", "'brpop'"),
    ],
)
def test_what_a_redis_user_may_not_do_is_named(complaints, own_backend, rules, complaint):
    url = own_backend.settings.redis_url
    url = f"redis://limited:hunter2@{url.partition('@')[2]}"
    advised = "reset on >hunter2 ~spawnworker:* &spawnworker:* +@all -@dangerous"
    own_backend.redis.execute_command("ACL", "SETUSER", "limited", *advised.split())
    assert "Start `spawnworker beat`" in complaints(REDIS_URL=url)[0]
    own_backend.redis.execute_command("ACL", "SETUSER", "limited", rules)
    [found] = complaints(REDIS_URL=url)
    assert found.startswith("commands error") and complaint in found
    assert not own_backend.redis.keys("*trial:*")


def test_a_full_redis_is_not_blamed_on_beat(complaints, own_backend):
    own_backend.redis.config_set("maxmemory", 1)
    try:
        [found] = complaints()
        assert "maxmemory" in found and "maxmemory" in health(own_backend).trouble
    finally:
        own_backend.redis.config_set("maxmemory", 0)


def test_lacking_rights_are_named_and_stop_no_other_chore(complaints, own_backend, caplog):
    url = own_backend.settings.database_url
    role = url.rpartition("/")[2]
    sql(
        url,
        f"CREATE ROLE {role} LOGIN PASSWORD 'hunter2'",
        f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}",
        f"REVOKE DELETE ON tokens FROM {role}",
        "REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM PUBLIC",
        "INSERT INTO history VALUES (1, 'o1', '2001-01-01', '')",
    )
    url = f"postgresql://{role}:hunter2@{url.partition('@')[2]}"
    tables, function, _ = complaints(DATABASE_URL=url)
    assert "DELETE on tokens" in tables and "pg_terminate_backend" in function
    limited = Backend(own_backend.settings.model_copy(update={"database_url": url}))
    keep_house(limited)
    limited.db.dispose()
    assert sql(url, "SELECT count(*) FROM history") == 0
    assert "pg_terminate_backend" in caplog.text

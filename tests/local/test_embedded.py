import socket

import psutil
import psycopg
import pytest
import redis

from spawnworker.errors import Invalid
from spawnworker.local import programs
from spawnworker.local.folder import DataFolder


def test_the_servers_listen_on_loopback_alone(servers):
    for child in servers.supervisor.children:
        sockets = psutil.Process(child.process.pid).net_connections("all")
        listening = [each for each in sockets if each.status == "LISTEN" or each.family == 1]
        assert [each.laddr[0] for each in listening if each.laddr] == ["127.0.0.1"]


def test_the_servers_need_their_passwords(servers):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(servers.database_url, password="guess")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis.from_url("redis://" + servers.redis_url.partition("@")[2]).ping()


def test_durability_is_on(servers):
    with psycopg.connect(servers.database_url) as connection:
        for setting in ("fsync", "synchronous_commit", "full_page_writes"):
            assert connection.execute(f"SHOW {setting}").fetchone() == ("on",)


def test_a_program_on_path_is_used_only_if_it_works(tmp_path, monkeypatch):
    working = programs.redis_program()
    broken = tmp_path / "redis-server"
    broken.write_text("#!/bin/sh\nexit 127\n")
    broken.chmod(0o755)
    (tmp_path / "valkey-server").symlink_to(working)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert programs.redis_program() == tmp_path / "valkey-server"


def test_a_port_is_kept_until_something_else_takes_it(tmp_path):
    port = DataFolder(tmp_path).port("redis_port")
    assert DataFolder(tmp_path).port("redis_port") == port
    with socket.create_server(("127.0.0.1", port)):
        assert DataFolder(tmp_path).port("redis_port") != port


def test_damaged_secrets_are_never_overwritten(tmp_path):
    (tmp_path / "secrets.json").write_text('{"postgres_password": "ab')
    with pytest.raises(Invalid, match=r"secrets\.json"):
        DataFolder(tmp_path).secret("postgres_password")
    assert (tmp_path / "secrets.json").read_text().endswith('"ab')

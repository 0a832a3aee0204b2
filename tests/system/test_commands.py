"""The server commands one by one, against servers that somebody else runs."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import httpx
import psycopg
import pytest

from spawnworker.local.folder import free_port
from spawnworker.local.supervisor import Child, Supervisor
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.health import health
from spawnworker.settings import Settings
from tests.servers import SPAWNWORKER, eventually

PROCFILE = Path(__file__).parents[2] / "Procfile"
GAME = """
game: rain
world: {types: {drop: {}}, scenes: {field: {area: {at: [0, 0]}}}}
spawners: {drops: {scene: field, when: {every: 1s}, rules: [{type: drop}]}}
"""
WAITS_FOR_ME = """
    SELECT pid FROM pg_locks WHERE NOT granted AND transactionid = pg_current_xact_id()::xid
"""


@pytest.fixture
def refusal(settings, tmp_path):
    """Runs a command that must fail, and returns its one line."""

    def refusal(command, **changes):
        env = {"DATABASE_URL": settings.database_url, "REDIS_URL": settings.redis_url}
        result = subprocess.run(
            [SPAWNWORKER, *command.split()],
            env={**os.environ, "PORT": str(free_port()), **env, **changes},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
        [line] = result.stderr.splitlines()
        assert result.returncode == 1 and "hunter2" not in line
        return line

    return refusal


@pytest.mark.parametrize("command", ["migrate", "worker", "web", "up"])
def test_an_unreachable_database_is_named(refusal, command):
    url = f"postgres://game:hunter2@127.0.0.1:{free_port()}/spawns"
    assert "PostgreSQL (DATABASE_URL)" in refusal(command, DATABASE_URL=url)


@pytest.mark.parametrize("command", ["beat", "worker", "up"])
def test_an_unreachable_redis_is_named(refusal, command):
    url = f"redis://:hunter2@127.0.0.1:{free_port()}"
    assert "Redis (REDIS_URL)" in refusal(command, REDIS_URL=url)


def test_production_needs_its_secret_key(refusal):
    assert "SPAWNWORKER_SECRET_KEY is not set" in refusal("web --host 0.0.0.0")


def test_the_procfile_runs_and_sigterm_finishes_the_batch_in_hand(servers, tmp_path):
    settings = Settings(
        database_url=servers.new_database("template0"), redis_url=servers.redis_url[:-1] + "1"
    )
    port = free_port()
    env = {
        **os.environ,
        "PATH": str(Path(SPAWNWORKER).parent),
        "PORT": str(port),
        "WEB_CONCURRENCY": "1",
        "DATABASE_URL": settings.database_url,
        "REDIS_URL": settings.redis_url,
        "SPAWNWORKER_SECRET_KEY": "s" * 32,
        "SPAWNWORKER_LOCK_TIMEOUT_SECONDS": "120",
    }
    lines = (line.split(": ", 1) for line in PROCFILE.read_text().splitlines())
    commands = {name: shlex.split(command) for name, command in lines}
    commands["web"] += ["--host", "127.0.0.1"]
    subprocess.run(commands.pop("release"), env=env, check=True)

    def ready():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success
        except httpx.TransportError:
            return False

    backend = Backend(settings)
    with Supervisor() as supervisor:
        children = [
            supervisor.start(Child(name, command, tmp_path / name, options={"env": env}))
            for name, command in commands.items()
        ]
        for child in children:
            child.wait_until(ready if child.name == "web" else lambda: not health(backend).trouble)
        headers = {"Authorization": f"Bearer {people.create_token(backend, 'test', 'admin')}"}
        url = f"http://127.0.0.1:{port}/api/v1/games/rain"
        httpx.put(url, content=GAME, headers=headers, trust_env=False).raise_for_status()
        httpx.put(
            f"{url}/instances/one", json={}, headers=headers, trust_env=False
        ).raise_for_status()

        with psycopg.connect(settings.database_url) as holder:
            holder.execute("SELECT FROM pages FOR UPDATE")  # which holds up the next batch
            eventually(lambda: holder.execute(WAITS_FOR_ME).fetchone())
            [before] = holder.execute("SELECT live FROM shards").fetchone()
            for child in children:
                child.process.send_signal(signal.SIGTERM)
            worker = next(child for child in children if child.name == "worker")
            eventually(lambda: all(child.has_ended() for child in children if child != worker))
            assert not worker.has_ended()
            holder.commit()
            assert [child.process.wait(60) for child in children] == [0, 0, 0]
            assert holder.execute("SELECT live FROM shards").fetchone()[0] > before
    assert health(backend).workers == 0

"""`spawnworker up`: every process that it takes, as children of this one."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import httpx

from spawnworker.local.demo import GAME, INSTANCES
from spawnworker.local.embedded import start_postgres, start_redis
from spawnworker.local.folder import LOOPBACK, DataFolder, require_free_port, write_private
from spawnworker.local.supervisor import Child, Supervisor
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.health import health
from spawnworker.settings import PREFIX, Settings, load_settings
from spawnworker.store.migrate import migrate
from spawnworker.store.redis_keys import require_redis

_ADMIN = "admin"
_PYTHON = (sys.executable, "-P", "-m")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_everything(data: Path, port: int, workers: int, *, demo: bool) -> None:
    folder = DataFolder(data)
    env_file = folder.path / "env"
    with folder.claimed() as lock:
        env_file.unlink(missing_ok=True)
        require_free_port(port)
        with Supervisor(held_until_clean=[lock]) as supervisor, _until_stopped(env_file):
            backend = Backend(_start_servers(supervisor, folder))
            migrate(backend.db)
            require_redis(backend.settings)
            url, token = f"http://{LOOPBACK}:{port}", _token(backend, folder)
            env = {
                "DATABASE_URL": backend.settings.database_url,
                "REDIS_URL": backend.settings.redis_url,
                f"{PREFIX}URL": url,
                f"{PREFIX}TOKEN": token,
            }
            secret_key = backend.settings.secret_key or folder.secret("secret_key")
            options = {"env": {**os.environ, **env, f"{PREFIX}SECRET_KEY": secret_key}}

            def start(name: str, *arguments: str) -> Child:
                command = [*_PYTHON, "spawnworker", name, *arguments]
                return supervisor.start(Child(name, command, folder.log(name), options=options))

            worker = start("worker", f"--processes={workers}")
            beat = start("beat")
            web = start("web", f"--port={port}")
            web.wait_until(lambda: _answers(f"{url}/readyz", token))
            beat.wait_until(lambda: health(backend).beating)
            worker.wait_until(lambda: health(backend).workers > 0)
            people.ensure_user(backend, _ADMIN, "admin")
            link = people.one_time_link(backend, _ADMIN)
            if demo:
                command = [*_PYTHON, "spawnworker.local.demo"]
                bots = supervisor.start(Child("demo", command, folder.log("demo"), options=options))
                panel = f"/games/{GAME}/instances/{next(iter(INSTANCES))}"
                bots.wait_until(lambda: _answers(f"{url}/api/v1{panel}", token))
                link += f"?next={panel}"

            _greet(url, link, folder)
            backend.db.dispose()
            write_private(env_file, "".join(f"{name}={value}\n" for name, value in env.items()))
            _keep_alive(supervisor)


@contextmanager
def _until_stopped(env_file: Path) -> Iterator[None]:
    """Leaves the block on a signal. Further ones are ignored, so that the clean-up is whole."""
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        env_file.unlink(missing_ok=True)


def _start_servers(supervisor: Supervisor, folder: DataFolder) -> Settings:
    urls = {}
    for name, password, start in (
        ("DATABASE_URL", "postgres_password", start_postgres),
        ("REDIS_URL", "redis_password", start_redis),
    ):
        # A terminal that has loaded this folder's env file names our own servers, not others.
        given = os.environ.get(name)
        if not given or f":{folder.secret(password)}@{LOOPBACK}:" in given:
            urls[name] = start(supervisor, folder)
    return load_settings(**urls)


def _token(backend: Backend, folder: DataFolder) -> str:
    """The same as last time, so that running game servers stay connected."""
    token = folder.recall("token")
    if token and people.authenticate_token(backend, token):
        return token
    name = people.free_token_name(backend, "local")
    return folder.keep("token", people.create_token(backend, name, "admin"))


def _answers(url: str, token: str) -> bool:
    try:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.get(url, headers=headers, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _greet(url: str, link: str, folder: DataFolder) -> None:
    click.echo(
        f"Spawnworker is running at {url}. Ctrl-C stops it.\n\n"
        f"  Open the console (works once):  {url}{link}\n"
        f"  Use the command line:           export $(cat {shlex.quote(str(folder.path / 'env'))})\n"
        f"  Read the logs:                  {folder.path / 'logs'}\n"
    )


def _keep_alive(supervisor: Supervisor) -> None:
    while True:
        time.sleep(0.5)
        for child in supervisor.children:
            child.rotate_log()
        for child in supervisor.revive():
            click.echo(f"{child.name} ended, and was started again. See {child.log}.", err=True)

"""The commands that run servers. Each imports only what its own process needs."""

import ipaddress
import os
import resource
import secrets
import sys
from contextlib import suppress
from pathlib import Path

import click

from spawnworker.cli.output import note, warn
from spawnworker.errors import Invalid, Unavailable
from spawnworker.local.folder import LOOPBACK, require_free_port
from spawnworker.logs import configure_logs
from spawnworker.settings import PREFIX, Settings, load_settings

_PROCESSES = click.IntRange(1, 256)
_port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    envvar="PORT",
    show_default=True,
    show_envvar=True,
    metavar="N",
    help="Where the API and the console listen.",
)


def _workers_option(*names: str) -> click.Option:
    return click.Option(
        names,
        type=_PROCESSES,
        default=max(2, min(os.cpu_count() or 2, 4)),
        show_default="one a core, from 2 to 4",
        metavar="N",
        help="How many worker processes to run.",
    )


@click.command(params=[_workers_option("--workers")])
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=".spawnworker",
    show_default=True,
    metavar="DIR",
    help="Where the database, the logs and the env file are kept.",
)
@_port_option
@click.option("--demo", is_flag=True, help="Play a small game with bots.")
def up(data: Path, port: int, workers: int, demo: bool) -> None:
    """Run everything on this machine, until interrupted.

    PostgreSQL and Redis are started too, unless DATABASE_URL and REDIS_URL name others. When all
    is ready, DIR/env holds the settings that the other commands need.

    \b
    Examples:
      spawnworker up --demo
      spawnworker up --data ~/spawns --port 9000
    """
    from spawnworker.local.up import run_everything

    run_everything(data, port, workers, demo=demo)


@click.command()
def migrate() -> None:
    """Create or update the database's tables. Running it twice, or twice at once, is safe.

    \b
    Examples:
      DATABASE_URL=postgresql://spawnworker@db/spawnworker spawnworker migrate
    """
    from spawnworker.store.database import connect
    from spawnworker.store.migrate import migrate

    # Redis plays no part in this, so it need not be named.
    changed = migrate(connect(load_settings(REDIS_URL="redis://unused", pool_size=2)))
    note("Migrated the database." if changed else "The database is up to date.")


@click.command()
def beat() -> None:
    """Look for due work ten times a second, and tell the workers. Run two, so that either may fail.

    \b
    Examples:
      spawnworker beat
    """
    from spawnworker.worker.beat import run_beat

    settings = load_settings()
    _require_database(settings)
    _require_redis(settings)
    configure_logs(settings.log_level)
    run_beat(settings)


@click.command(params=[_workers_option("--processes", "--concurrency")])
def worker(processes: int) -> None:
    """Do the work that is due. On SIGTERM, finish the batch in hand and stop.

    \b
    Examples:
      spawnworker worker --processes 8
    """
    from spawnworker.worker.pool import run_worker

    settings = load_settings()
    _require_database(settings)
    _require_redis(settings)
    configure_logs(settings.log_level)
    sys.exit(run_worker(settings, processes))


@click.command()
@click.option(
    "--host",
    default=LOOPBACK,
    show_default=True,
    help=f"Any but a loopback address needs {PREFIX}SECRET_KEY.",
)
@_port_option
@click.option(
    "--processes",
    type=_PROCESSES,
    default=2,
    envvar="WEB_CONCURRENCY",
    show_default=True,
    show_envvar=True,
    metavar="N",
    help="How many web processes to run.",
)
def web(host: str, port: int, processes: int) -> None:
    """Serve the API and the console.

    \b
    Examples:
      spawnworker web
      spawnworker web --host 0.0.0.0 --port 8080
    """
    settings = load_settings()
    in_production = settings.public_url or settings.trusted_proxies or not _is_loopback(host)
    if in_production and not settings.secret_key:
        raise Invalid(
            f"{PREFIX}SECRET_KEY is not set. Make one with `openssl rand -hex 32`, "
            "and give the same to every web process."
        )
    require_free_port(port, host)
    _require_database(settings)
    try:
        _require_redis(settings)
    except Unavailable as error:  # reports and feeds work without it
        warn(str(error))

    connections = settings.most_waiters + 1000
    _allow_open_files(connections + 1000)
    os.environ[f"{PREFIX}SECRET_KEY"] = settings.secret_key or secrets.token_hex(32)
    options = {
        "config": "python:spawnworker.cli.gunicorn_config",
        "name": "spawnworker web",
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": processes,
        "worker-connections": connections,
        "log-level": settings.log_level,
    }
    # A fresh interpreter, since gevent must patch the standard library before psycopg is imported.
    arguments = [f"--{name}={value}" for name, value in options.items()]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", *arguments])


def _require_database(settings: Settings) -> None:
    from spawnworker.store.database import connect
    from spawnworker.store.migrate import require_current

    engine = connect(settings)
    require_current(engine)
    engine.dispose()


def _require_redis(settings: Settings) -> None:
    from spawnworker.store.redis_keys import require_redis

    require_redis(settings)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _allow_open_files(wanted: int) -> None:
    """Each waiting client is an open file, and many systems start a process with 1,024."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most != resource.RLIM_INFINITY:
        wanted = min(wanted, most)
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))

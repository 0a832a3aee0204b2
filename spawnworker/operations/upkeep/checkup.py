"""What `doctor` looks at. Each finding that is not "ok" says what to do."""

import os
from collections.abc import Iterator
from typing import Literal

import msgspec
import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import exc, func, select, text

from spawnworker.definition.wording import nearest
from spawnworker.errors import SpawnworkerError
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.health import health
from spawnworker.operations.upkeep.needs import refused_by_postgres, refused_by_redis
from spawnworker.settings import OLDEST_POSTGRES, PREFIX, Settings, load_settings, variable_of
from spawnworker.store.database import transaction
from spawnworker.store.migrate import require_current
from spawnworker.store.redis_keys import reaching_redis, require_redis
from spawnworker.store.tables import shards

# Each variable by its name without the prefix. The client, `up` and the tests read the last four.
_VARIABLES = {
    stem: variable_of(stem)
    for stem in (*map(str.upper, Settings.model_fields), "URL", "TOKEN", "CACHE", "SHARED")
}
_NEEDED_IN_POSTGRES = {
    "fsync": "a crash may corrupt the database",
    "synchronous_commit": "a crash loses work that was acknowledged",
    "autovacuum": "the tables grow without end",
}


class Finding(msgspec.Struct, frozen=True):
    check: str
    result: Literal["ok", "warning", "error"]
    detail: str


def check_up() -> Iterator[Finding]:
    """Goes on past an error, but leaves out the checks that depend on what failed."""
    yield from _misspelt_settings()
    try:
        backend = Backend(load_settings())
    except SpawnworkerError as error:
        yield Finding("settings", "error", str(error))
        return
    yield from _settings(backend.settings)

    failed = set[str]()
    for name, check, needs in (
        ("postgres", _postgres, ()),
        ("schema", _schema, ("postgres",)),
        ("rights", _rights, ("postgres", "schema")),
        ("redis", _redis, ()),
        ("commands", _commands, ("postgres", "schema", "redis")),
        ("spawning", _spawning, ("postgres", "schema", "redis", "commands")),
    ):
        if failed.isdisjoint(needs):
            try:
                findings = list(check(backend))
            except SpawnworkerError as error:
                findings = [Finding(name, "error", str(error))]
            except (exc.ProgrammingError, psycopg.ProgrammingError) as error:  # a right is lacking
                cause = str(getattr(error, "orig", error)).partition("\n")[0]
                findings = [Finding(name, "error", f"PostgreSQL says: {cause}.")]
            if any(finding.result == "error" for finding in findings):
                failed.add(name)
            yield from findings


def _misspelt_settings() -> Iterator[Finding]:
    for name in sorted(os.environ):
        if name.startswith(PREFIX) and name not in _VARIABLES.values():
            meant = nearest(name.removeprefix(PREFIX), _VARIABLES)
            hint = f"Did you mean {_VARIABLES[meant]}?" if meant else "Remove it."
            yield Finding("settings", "warning", f"{name} is not a setting. {hint}")


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding("settings", "ok", "They are valid.")
    if not settings.secret_key:
        detail = f"{PREFIX}SECRET_KEY is not set. `web` needs it to serve other hosts."
        yield Finding("settings", "warning", detail)
    if conninfo_to_dict(settings.database_url).get("sslmode") == "require":
        detail = "sslmode=require does not check the server's name. Use sslmode=verify-full."
        yield Finding("settings", "warning", detail)
    if "ssl_cert_reqs=none" in settings.redis_url:
        detail = "ssl_cert_reqs=none trusts any server. Name its authority with ssl_ca_certs=FILE."
        yield Finding("settings", "warning", detail)


def _postgres(backend: Backend) -> Iterator[Finding]:
    with transaction(backend.db) as connection:
        setting = connection.scalar(text("SELECT json_object_agg(name, setting) FROM pg_settings"))
        used = connection.scalar(text("SELECT sum(numbackends) FROM pg_stat_database"))
    major, most = int(setting["server_version_num"]) // 10_000, int(setting["max_connections"])
    if major < OLDEST_POSTGRES:
        yield Finding("postgres", "error", f"Upgrade to version {OLDEST_POSTGRES} or newer.")
    else:
        yield Finding("postgres", "ok", f"Version {major}; {used} of {most} connections in use.")
    if used > 0.8 * most:
        detail = f"Few connections are left. Lower {PREFIX}POOL_SIZE, or use PgBouncer."
        yield Finding("postgres", "warning", detail)
    for name, harm in _NEEDED_IN_POSTGRES.items():
        if setting[name] == "off":
            yield Finding("postgres", "warning", f"{name} is off, so {harm}. Turn it on.")


def _schema(backend: Backend) -> Iterator[Finding]:
    require_current(backend.db)
    yield Finding("schema", "ok", "It is this release's.")


def _rights(backend: Backend) -> Iterator[Finding]:
    yield from _refusals("rights", refused_by_postgres(backend.db), "PostgreSQL")


def _commands(backend: Backend) -> Iterator[Finding]:
    with reaching_redis():
        yield from _refusals("commands", refused_by_redis(backend.redis), "Redis")


def _refusals(check: str, refused: Iterator[str], server: str) -> list[Finding]:
    found = [Finding(check, "error", detail) for detail in refused]
    return found or [Finding(check, "ok", f"{server} allows all that is needed.")]


def _redis(backend: Backend) -> Iterator[Finding]:
    require_redis(backend.settings)
    yield Finding("redis", "ok", "It answers.")


def _spawning(backend: Backend) -> Iterator[Finding]:
    found = health(backend)
    if found.trouble:
        yield Finding("spawning", "error", found.trouble)
    else:
        detail = f"Worker processes: {found.workers}. Overdue shards: {found.overdue:,}."
        yield Finding("spawning", "ok", detail)
    with transaction(backend.db) as connection:
        failing = connection.scalar(select(func.count(shards.c.error)))
    if failing:
        detail = f"Shards that fail: {failing:,}. The console's first page and the log say why."
        yield Finding("spawning", "error", detail)

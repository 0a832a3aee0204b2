"""Real servers, started once and shared. Tests keep apart by using games of their own."""

import itertools
import os
from pathlib import Path

import pytest

from spawnworker.settings import PREFIX, Settings
from tests.servers import Stack, running_servers

_game_numbers = itertools.count(1)


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_the_shell():
    """A developer's own servers and tokens must never be reached by a test."""
    kept = (f"{PREFIX}SHARED", f"{PREFIX}CACHE")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith((PREFIX, "DATABASE_URL", "REDIS_URL", "PORT")) and name not in kept:
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def servers():
    """PostgreSQL and Redis, with no beat or worker: due work waits until a test does it."""
    with running_servers() as running:
        yield running


@pytest.fixture(scope="session")
def settings(servers):
    return Settings(
        database_url=servers.new_database(), redis_url=servers.redis_url, secret_key="s" * 32
    )


@pytest.fixture(scope="session")
def backend(settings):
    """Shared by all tests: set its `clock` through monkeypatch."""
    from spawnworker.operations.backend import Backend

    backend = Backend(settings)
    yield backend
    backend.db.dispose()


@pytest.fixture
def own_backend(servers, settings):
    """A Backend on an empty database, for a test that looks at all games or all due work."""
    from spawnworker.operations.backend import Backend

    backend = Backend(settings.model_copy(update={"database_url": servers.new_database()}))
    backend.redis.flushdb()
    yield backend
    backend.db.dispose()
    servers.drop_database(backend.settings.database_url)


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """A whole `spawnworker up`, on servers of its own."""
    receivers = {f"{PREFIX}WEBHOOK_NETWORKS": "127.0.0.1/32"}
    with Stack(tmp_path_factory.mktemp("stack"), environment=receivers) as running:
        yield running


@pytest.fixture
def game_name():
    return f"game-{next(_game_numbers)}"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's packs and examples."""
    folder = os.environ.get(f"{PREFIX}SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{PREFIX}SHARED names no folder")
    return Path(folder).resolve()

import pytest

from spawnworker.operations.backend import Backend
from tests.engine.harness import game_file
from tests.operations.harness import Stored


@pytest.fixture(scope="session")
def timeless_backend(servers, settings):
    """On a database apart, as its instances live in made-up times."""
    backend = Backend(settings.model_copy(update={"database_url": servers.new_database()}))
    yield backend
    backend.db.dispose()


@pytest.fixture
def start(timeless_backend):
    """Saves a game with these spawners, and starts an instance of it."""
    started = []

    def start(spawners="", rest="", **options):
        started.append(Stored(timeless_backend, game_file(spawners, rest), **options))
        return started[-1]

    yield start
    for game in started:
        game.stop()

from ipaddress import ip_network

import pytest

from tests.admin.api.harbour import serving
from tests.liveops.mine import Mine
from tests.liveops.receiver import receiving

LOOPBACK = ip_network("127.0.0.1/32")


@pytest.fixture(scope="session")
def liveops_app(servers, settings):
    own = {"database_url": servers.new_database(), "webhook_networks": (LOOPBACK,)}
    with serving(settings.model_copy(update=own)) as app:
        yield app


@pytest.fixture
def mine(liveops_app, game_name, monkeypatch):
    """A game whose clock is the test's. No worker runs, so the test does their work."""
    game = Mine(liveops_app, game_name)
    monkeypatch.setattr(game.backend, "clock", lambda: game.now)
    game("PUT G", game.document())
    yield game
    with game.database() as connection:
        connection.execute("DELETE FROM webhooks")


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running

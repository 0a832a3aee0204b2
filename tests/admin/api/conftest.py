"""The API on real servers, with no worker: due work waits until a test does it."""

from contextlib import ExitStack

import pytest

from tests.admin.api.harbour import Api, harbour, serving


@pytest.fixture(scope="session")
def api_settings(servers, settings):
    return settings.model_copy(update={"database_url": servers.new_database()})


@pytest.fixture(scope="session")
def app(api_settings):
    with serving(api_settings) as app:
        yield app


@pytest.fixture
def empty(app, game_name):
    """The API, before the test's game is saved."""
    return Api(app, game_name)


@pytest.fixture
def api(empty):
    """The API, with the harbour's instance `one` running."""
    empty("PUT G", harbour(empty.game))
    empty("PUT I", {"seed": 7}, expect=201)
    return empty


@pytest.fixture
def another_process(api, api_settings):
    """Makes the same game's API as another web process serves it, with some settings changed."""
    with ExitStack() as stack:

        def start(**changes):
            app = stack.enter_context(serving(api_settings.model_copy(update=changes)))
            return Api(app, api.game, api.token)

        yield start

import asyncio
import inspect

import pytest

from spawnworker.client import AsyncClient, Client
from tests.client.worlds import Relay, farm


class Driven:
    """An asyncio object whose calls are run to their end, so that one test covers both clients."""

    def __init__(self, target, runner):
        self._target, self._runner = target, runner

    def __getattr__(self, name):
        found = getattr(self._target, name)
        if not callable(found):
            return found

        def run(*arguments, **options):
            result = found(*arguments, **options)
            if inspect.iscoroutine(result):
                return self._runner.run(result)
            return Driven(result, self._runner) if name in ("game", "instance") else result

        return run


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    """Makes clients of either kind, and closes them."""
    made = []
    with asyncio.Runner() as runner:

        def connect(*arguments, **options):
            if request.param == "blocking":
                made.append(Client(*arguments, **options))
            else:
                made.append(Driven(AsyncClient(*arguments, **options), runner))
            return made[-1]

        yield connect
        for client in made:
            client.close()


@pytest.fixture
def game(connect, stack, game_name):
    """The farm, with its instance `one` running."""
    game = connect(stack.url, stack.token).game(game_name)
    game.apply(farm(game_name))
    game.instance("one").start()
    return game


@pytest.fixture
def relay(stack):
    with Relay(stack.url) as relay:
        yield relay


@pytest.fixture
def relayed(relay, connect, game, stack):
    """The same game, reached through the relay."""
    return connect(relay.url, stack.token).game(game.name)

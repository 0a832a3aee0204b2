import pytest

from tests.operations.games.meadow import Meadow

NOON = 1_800_014_400_000


@pytest.fixture
def meadow(backend, game_name, monkeypatch):
    """Applied, and running in the instance "one". Its clock stands still unless it is moved."""
    game = Meadow(backend, game_name, NOON)
    monkeypatch.setattr(backend, "clock", lambda: game.time)
    game.apply()
    game.start("one")
    return game

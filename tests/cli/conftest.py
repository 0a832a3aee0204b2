import json

import pytest
from click.testing import CliRunner

from spawnworker.cli import main
from tests.client.worlds import farm


class Terminal:
    """Runs commands in this process, against the stack. In a command, GAME is the test's game."""

    def __init__(self, environment, game):
        self.runner, self.game = CliRunner(env=environment, catch_exceptions=False), game

    def run(self, command, *more):
        words = [self.game if word == "GAME" else word for word in command.split()]
        return self.runner.invoke(main, [*words, *map(str, more)])

    def __call__(self, command, *more):
        result = self.run(command, *more)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, command, *more):
        return json.loads(self(command, *more, "--json"))

    def error(self, command, *more):
        result = self.run(command, *more)
        assert result.exit_code != 0 and result.stdout == ""
        return result.stderr


@pytest.fixture
def remote(stack, game_name):
    return Terminal(stack.env, game_name)


@pytest.fixture
def farm_file(tmp_path, game_name):
    path = tmp_path / "farm.json"
    path.write_text(json.dumps(farm(game_name), indent=1))
    return path


@pytest.fixture
def running(remote, farm_file):
    """The terminal, with the farm's instance `one` running."""
    remote("apply", farm_file)
    remote("instance start GAME one")
    return remote


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command that needs no server, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(catch_exceptions=False)
    return lambda *words, **options: runner.invoke(main, list(map(str, words)), **options)

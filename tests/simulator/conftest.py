import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from spawnworker.cli import main
from tests.engine.harness import game_file


class Simulator:
    """`spawnworker simulate game.json`, in an empty folder, from 08:00 UTC."""

    def game(self, spawners, rest="", name="game.json"):
        Path(name).write_text(json.dumps(game_file(spawners, rest)))

    def run(self, options="", script=None):
        words = ["simulate", "game.json", "--start", "2027-01-04T08:00Z", *options.split()]
        if script is not None:
            Path("script.yaml").write_bytes(script if type(script) is bytes else script.encode())
            words += ["--script", "script.yaml"]
        return CliRunner(catch_exceptions=False).invoke(main, words)

    def output(self, options="", script=None):
        result = self.run(options, script)
        assert result.exit_code == 0, result.output
        return result.stdout

    def events(self, options="", script=None):
        return list(map(json.loads, self.output(f"{options} --events", script).splitlines()))

    def story(self, options="", script=None):
        """Each event as its time of day, then `+` or `-` and the object's type."""
        types, lines = {}, []
        for event in self.events(options, script):
            if event["kind"] == "removed":
                lines.append(f"{event['time'][11:16]} -{types[event['id']]}")
            else:
                types[event["object"]["id"]] = event["object"]["type"]
                lines.append(f"{event['time'][11:16]} +{event['object']['type']}")
        return ", ".join(lines)

    def summary(self, options="", script=None):
        return json.loads(self.output(f"{options} --json", script))

    def error(self, options="", script=None):
        result = self.run(options, script)
        assert result.exit_code != 0
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def simulator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Simulator()

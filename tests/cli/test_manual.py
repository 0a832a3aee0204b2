"""The manual's page on the commands says what they do."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from spawnworker.cli import ALIASES, COMMANDS, main

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
ROWS = re.findall(r"^\| (`.*?) \| (.*) \|$", PAGE, re.MULTILINE)


def test_it_lists_every_command_and_only_real_options():
    listed = set()
    for commands, description in ROWS:
        helps = ""
        for usage in re.findall("`(.*?)`", commands):
            words = [word for word in usage.split() if word.islower()]
            listed.add(words[0])
            helps += CliRunner().invoke(main, [*words, "--help"]).stdout
            assert f"Usage: spawnworker {' '.join(words)} " in helps
        assert all(option in helps for option in re.findall("`(-.*?)`", description)), commands

    assert listed | {"completion"} == {name for section in COMMANDS.values() for name in section}
    assert all(f"`{alias}`" in PAGE for alias in ALIASES)


def test_its_example_runs(remote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    remote("init")
    file = tmp_path / "game.yaml"
    file.write_text(file.read_text().replace("my-game", remote.game))
    remote("apply", file)

    (example,) = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    lines = example.replace("my-game", remote.game).splitlines()
    output = "".join(remote("", *shlex.split(line)[1:]) for line in lines)

    assert output.count("Placed 5 objects.") == 2

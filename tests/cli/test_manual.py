"""The manual's pages on the commands say what they do."""

import re
import shlex
from pathlib import Path
from typing import get_args

from click.testing import CliRunner

from spawnworker.cli import ALIASES, COMMANDS, main
from spawnworker.engine.model.views import Code

DOCS = Path(__file__).parents[2] / "docs"
PAGE, WHY = ((DOCS / name).read_text() for name in ("commands.md", "why.md"))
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


def test_the_states_are_listed_in_the_order_in_which_they_win():
    cells = re.findall(r"^\| (`.*?) \|", WHY, re.MULTILINE)
    assert tuple(re.findall(r"\w+", " ".join(cells))) == get_args(Code)


def test_the_examples_run(remote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    remote("init")
    file = tmp_path / "game.yaml"
    file.write_text(file.read_text().replace("my-game", remote.game))
    remote("apply", file)

    examples = "".join(re.findall(r"```sh\n(.*?)```", PAGE + WHY, re.DOTALL))
    lines = examples.replace("my-game", remote.game).splitlines()
    output = "".join(remote("", *shlex.split(line)[1:]) for line in lines)

    assert output.count("Placed 5 objects.") == 2
    assert "1 spawner with 5 live objects: 1 full." in output

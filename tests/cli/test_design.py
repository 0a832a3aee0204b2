import json
from pathlib import Path

import jsonschema_rs
import pytest

from spawnworker.definition import load


@pytest.fixture
def starter(run):
    return run("init", "-").stdout


def test_init_writes_a_valid_game_and_overwrites_nothing(run):
    assert run("init", "--game", "007").exit_code == 0
    again = run("init")
    assert (again.exit_code, "exists already" in again.stderr) == (1, True)
    assert load(Path("game.yaml").read_bytes(), "game.yaml").valid().name == "007"
    assert run("check", "game.yaml").stdout == "game.yaml is valid: 3 spawners, 0 warnings.\n"


def test_init_takes_a_bare_word_for_the_game_and_its_file(run):
    assert run("init", "city-hunt").exit_code == 0
    assert load(Path("city-hunt.yaml").read_bytes(), "file").valid().name == "city-hunt"
    assert "not a name" in run("init", "city hunt").stderr


def test_check_goes_through_every_file(run, starter):
    Path("bad.yaml").write_text('game: g\n"\\e[31m": 1\n')
    result = run("check", "absent.yaml", "bad.yaml", "-", input=starter)
    assert result.exit_code == 1
    assert "absent.yaml: No such file" in result.stderr
    assert r"bad.yaml:2: '\x1b[31m': unknown key" in result.stderr
    assert "- is valid" in result.stdout


def test_check_as_json(run, starter):
    result = run("check", "--json", "-", input="game: g\nshards: 0")
    (error,) = json.loads(result.stdout)["errors"]
    assert (result.exit_code, error["line"], error["path"]) == (1, 2, "shards")
    assert json.loads(run("check", "--json", "-", input=starter).stdout) == {
        "errors": [],
        "warnings": [],
    }


def test_warnings_fail_only_a_strict_check(run, starter):
    text = starter.replace("- fact: storm", "- fact: strom")
    lenient = run("check", "-", input=text)
    assert (lenient.exit_code, "[unknown_fact]" in lenient.stderr) == (0, True)
    strict = run("check", "--strict", "--json", "-", input=text)
    (warning,) = json.loads(strict.stdout)["warnings"]
    assert (strict.exit_code, list(warning)) == (1, ["code", "spawner", "text"])


def test_schema_prints_a_valid_schema(run):
    jsonschema_rs.meta.validate(json.loads(run("schema").stdout))

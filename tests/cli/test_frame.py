"""What holds for every command: help, completion, and how it ends."""

import os
import shlex
import signal
import subprocess
import sys
from importlib.metadata import version

import click
import pytest
from click.testing import CliRunner

from spawnworker.cli import COMMANDS, main
from spawnworker.local.folder import free_port
from tests.servers import SPAWNWORKER

NAMES = [name for section in COMMANDS.values() for name in section]


def invoke(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def resolve(words):
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(context, words)
    return command, words


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_help_whose_examples_parse(name):
    result = invoke(name, "--help")
    assert result.exit_code == 0

    for line in result.output.splitlines():
        if line.strip().startswith(f"spawnworker {name} "):
            command, words = resolve(
                shlex.split(line.split("|")[0].split(">")[0], comments=True)[1:]
            )
            command.make_parser(click.Context(command)).parse_args(words)


@pytest.mark.parametrize(
    ("arguments", "too_heavy"),
    [(["--help"], {"httpx", "rich"}), (["status", "--help"], set())],
)
def test_quick_commands_import_little(arguments, too_heavy):
    command = [sys.executable, "-X", "importtime", "-m", "spawnworker", *arguments]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}

    assert "click" in loaded
    assert not loaded & {"pydantic", "sqlalchemy", "flask", "celery", "shapely", *too_heavy}


def test_version():
    assert invoke("--version").output == f"spawnworker {version('spawnworker')}\n"


def test_a_mistyped_command_gets_a_suggestion():
    assert "'status'" in invoke("stauts").stderr
    assert "'instance start'" in invoke("start", "my-game", "one").stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sta", ["stats", "status"]),
        ("instance st", ["start", "stop"]),
        ("apply --dr", ["--dry-run"]),
    ],
)
def test_completion(typed, offered):
    assert "_SPAWNWORKER_COMPLETE=bash_complete" in invoke("completion", "bash").stdout
    environment = {
        "_SPAWNWORKER_COMPLETE": "bash_complete",
        "COMP_WORDS": f"spawnworker {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert invoke(env=environment).stdout.split() == [f"plain,{word}" for word in offered]


def test_missing_settings_get_one_line():
    result = invoke("status", "farm")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: SPAWNWORKER_URL and SPAWNWORKER_TOKEN are not set.")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("command", [["status", "farm"], ["watch", "farm", "one"]])
def test_a_server_that_is_away_gets_one_line(command, monkeypatch):
    monkeypatch.setattr("spawnworker.cli.remote.connection.PATIENCE_SECONDS", 0)
    url = f"http://127.0.0.1:{free_port()}"
    result = invoke(*command, env={"SPAWNWORKER_URL": url, "SPAWNWORKER_TOKEN": "token"})

    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: Cannot reach {url}: ")
    assert result.stderr.count("\n") == 1


def test_a_wrong_token_gets_one_line(stack):
    result = invoke("games", env={**stack.env, "SPAWNWORKER_TOKEN": "wrong"})
    assert result.stderr.startswith("Error: SPAWNWORKER_TOKEN was refused.")
    assert result.stderr.count("\n") == 1


@pytest.fixture
def watching(running, stack):
    command = [SPAWNWORKER, "watch", running.game, "one"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell starts its background jobs, such as a test run, with Ctrl-C ignored.
    as_in_a_terminal = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        command, env=os.environ | stack.env, **pipes, **as_in_a_terminal
    ) as watch:
        assert watch.stderr.readline().startswith("Watching one")
        yield watch
        watch.kill()


def test_ctrl_c_ends_a_command_quietly(watching):
    watching.send_signal(signal.SIGINT)
    assert (watching.wait(60), watching.stderr.read()) == (130, "")


def test_a_closed_pipe_ends_a_command_quietly(watching, running):
    watching.stdout.close()
    running("despawn GAME one hens")
    watching.wait(60)
    assert watching.stderr.read() == ""

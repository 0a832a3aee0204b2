"""The programs in examples/clients, run as their comments say."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spawnworker.client import Client, Game, Instance
from spawnworker.client.modes import call

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "clients"
MANUAL = (ROOT / "docs" / "connecting.md").read_text()


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


@pytest.fixture(scope="module")
def environment(stack):
    with Client(stack.url, stack.token) as client:
        client.game("meadow").apply((EXAMPLES / "meadow.yaml").read_bytes())
    return {**os.environ, **stack.env, "PYTHONUNBUFFERED": "1"}


def run(environment, *command, folder=EXAMPLES):
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_python(environment, stack):
    command = [sys.executable, EXAMPLES / "game_server.py"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        lines = [server.stdout.readline() for _ in range(7)]
        stack.api.delete("/games/meadow/instances/python")
        try:
            assert server.wait(60) == 0
        finally:
            server.kill()

    assert [line.split()[3] for line in lines] == ["at"] * 3 + ["gone"] * 3 + ["at"]


def test_the_manual_shows_the_python_example_as_it_is():
    code = (EXAMPLES / "game_server.py").read_text().split('"""\n\n')[1]
    assert code in MANUAL


def test_the_manuals_reports_are_taken(stack, game_name):
    _, reports = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    world = {"types": {"coin": {}}, "scenes": {"park": {"places": {"gate": {}}}}}
    with Client(stack.url, stack.token) as client:
        game = client.game(game_name)
        game.apply({"game": game_name, "world": world})
        one = game.instance("one")
        one.start()
        placed = one.load({"type": "coin", "count": 4}, scene="park")
        named = dict(zip(("wolf", "guard", "boss", "coin"), placed, strict=True))
        exec(reports, {"world": game.mirror("one"), **named})
        game.flush()

        assert (one.describe()["live"], one.describe()["facts"]) == (4, {"storm": True})
        assert one.history(named["boss"].id)["object"]["props"] == {"health": 40}


def test_the_manual_names_every_call():
    for kind in (Client, Game, Instance):
        calls = [name for name in dir(kind) if isinstance(getattr(kind, name), call)]
        assert [name for name in calls if not re.search(rf"[`.]{name}[`(]", MANUAL)] == []


@needs("java", "javac")
def test_java(environment):
    output = run(environment, "java", "GameServer.java")

    spawned = re.findall(r"spawned (\S+) at \[", output)
    assert len(set(spawned)) == 4
    assert f"caught {spawned[0]}\n" in output
    assert output.endswith("3 rabbits again\n")


@needs("bash", "curl", "jq")
def test_curl(environment):
    output = run(environment, "bash", "walkthrough.sh")

    first, again = re.findall(r'{"removed":\["(.+)"\],"gone":\[\]}', output)
    assert first == again
    assert re.search(rf"removed {first}\nspawned \S+\n", output)
    assert '"code":"full"' in output


@needs("bash", "curl")
def test_the_manuals_curl_line(environment):
    (line,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    assert '"name":"meadow"' in run(environment, "bash", "-c", line)


@needs("node", "npm")
def test_a_generated_typescript_client(environment, tmp_path):
    ignored = shutil.ignore_patterns("node_modules", "dist", "api.ts")
    folder = shutil.copytree(EXAMPLES / "typescript", tmp_path / "typescript", ignore=ignored)
    run(environment, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", folder=folder)
    run(environment, "npm", "run", "generate", folder=folder)

    output = run(environment, "npm", "run", "--silent", "play", folder=folder)

    assert re.fullmatch(r"3 rabbits\ncaught \S+\n3 rabbits again\nrabbits: full\n", output)

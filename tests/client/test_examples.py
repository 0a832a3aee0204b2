"""The programs in examples/clients, run as their comments say."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spawnworker.client import Client

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "clients"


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
    assert code in (ROOT / "docs" / "connecting.md").read_text()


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


@needs("node", "npm")
def test_a_generated_typescript_client(environment, tmp_path):
    ignored = shutil.ignore_patterns("node_modules", "dist", "api.ts")
    folder = shutil.copytree(EXAMPLES / "typescript", tmp_path / "typescript", ignore=ignored)
    run(environment, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", folder=folder)
    run(environment, "npm", "run", "generate", folder=folder)

    output = run(environment, "npm", "run", "--silent", "play", folder=folder)

    assert re.fullmatch(r"3 rabbits\ncaught \S+\n3 rabbits again\nrabbits: full\n", output)

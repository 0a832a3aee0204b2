import os
import re
import subprocess
import sys
from pathlib import Path

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_the_tutorials_commands_do_what_it_says(stack, tmp_path):
    install, up, *steps = blocks("sh")
    # Those two have happened already: this environment, and the stack that all tests share.
    assert "pip install ." in install and up == "spawnworker up\n"
    (tmp_path / ".spawnworker").symlink_to(stack.data)
    (tmp_path / "server.py").write_text(*blocks("python"))

    done = subprocess.run(
        ["bash", "-euc", "".join(steps)],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert done.returncode == 0, done.stderr
    in_order = [
        r"wolves +meadow +5 +5 .*full",
        r"^condition: .*storm",
        r"chest +meadow .* storm-chest",
        r"^show wolf at \[",
        r"^hide wolf",
        r"^respawning: ",
        r"^Timer \S+ of wolves ends",
        r"^added +spawner +coin-rain",
        r"^Saved my-game as revision 2",
        r"spawned +coin ",
        r"^Stopped one",
    ]
    assert re.search(r"(?s:.*?)".join(in_order), done.stdout, re.MULTILINE), done.stdout
    assert "coin-rain" in (tmp_path / "exported.yaml").read_text()

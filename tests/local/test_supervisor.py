import os
import signal

import psutil
import pytest

from spawnworker.errors import Unavailable
from spawnworker.local.supervisor import Child, Supervisor
from tests.servers import all_ended, eventually


def start_family(supervisor, folder):
    """A child that has a child of its own. Returns both processes."""
    child = supervisor.start(Child("family", ["sh", "-c", "sleep 600 & wait"], folder / "log"))
    parent = psutil.Process(child.process.pid)
    return [parent, *eventually(parent.children)]


def test_a_child_that_dies_is_restarted_without_its_orphans(tmp_path):
    with Supervisor() as supervisor:
        family = start_family(supervisor, tmp_path)
        family[0].kill()
        [revived] = eventually(lambda: list(supervisor.revive()))
        assert not revived.has_ended()
        eventually(lambda: all_ended(family))
    assert revived.has_ended()


def test_frozen_processes_are_stopped_too(tmp_path):
    with Supervisor() as supervisor:
        family = start_family(supervisor, tmp_path)
        os.killpg(family[0].pid, signal.SIGSTOP)
    eventually(lambda: all_ended(family))


def test_a_child_that_fails_to_start_is_quoted(tmp_path):
    with Supervisor() as supervisor:
        child = supervisor.start(Child("cook", ["sh", "-c", "echo no stove"], tmp_path / "log"))
        with pytest.raises(Unavailable, match=r"cook did not start.*no stove"):
            child.wait_until(lambda: False)


def test_a_large_log_is_rotated_under_its_running_program(tmp_path, monkeypatch):
    monkeypatch.setattr("spawnworker.local.supervisor.LARGEST_LOG", 3)
    child = Child("any", [], tmp_path / "any.log")
    with child.log.open("ab", buffering=0) as output:
        for number in range(5):
            output.write(b"line %d" % number)
            child.rotate_log()
        output.write(b"end")
        child.rotate_log()
    logs = [path.read_text() for path in sorted(tmp_path.iterdir())]
    assert logs == ["end", "line 4", "line 3", "line 2"]

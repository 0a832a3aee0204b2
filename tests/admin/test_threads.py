"""Run in a process of its own, which gevent may patch as it does a web worker."""

import subprocess
import sys

PROGRAM = """
from gevent import monkey, spawn_later
monkey.patch_all()
from spawnworker_admin.threads import in_own_thread

answered = []

def calculate():
    while not answered:
        pass
    raise KeyError("passed on")

spawn_later(0.01, answered.append, "another request")
try:
    in_own_thread(calculate)
except KeyError as error:
    print(*answered, error)
"""


def test_others_are_answered_meanwhile_and_an_error_is_passed_on_quietly():
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60
    )
    assert (ran.stdout, ran.stderr) == ("another request 'passed on'\n", "")

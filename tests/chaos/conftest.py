import sys
import tempfile
from pathlib import Path

import pytest

from tests.chaos.run import Plan, Run


@pytest.fixture(scope="session")
def play():
    if sys.platform != "linux":
        pytest.skip("the fault harness reads /proc")

    def play(**plan):
        # Not under pytest's own folder, which PostgreSQL's user cannot enter.
        with tempfile.TemporaryDirectory(prefix="spawnworker-chaos-") as folder:
            run = Run(Plan(instances=4, **plan), Path(folder))
            return run, run.play()

    return play


@pytest.fixture(scope="session")
def short_run(play):
    """Each kind of fault once, and the journal."""
    return play(seed=1, outage_seconds=0, stalled_seconds=2)

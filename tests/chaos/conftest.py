import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.chaos.run import Plan, Run


@pytest.fixture(scope="session")
def start_run():
    if sys.platform != "linux":
        pytest.skip("the fault harness reads /proc")

    @contextmanager
    def start_run(**plan):
        # Not under pytest's own folder, which PostgreSQL's user cannot enter.
        with tempfile.TemporaryDirectory(prefix="spawnworker-chaos-") as folder:
            run = Run(Plan(instances=4, **plan), Path(folder))
            with run.started():
                yield run

    return start_run


@pytest.fixture(scope="session")
def short_run(start_run):
    """Each kind of fault once."""
    with start_run(seed=1, outage_seconds=0, stalled_seconds=2) as run:
        run.play()
    return run

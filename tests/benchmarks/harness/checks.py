"""A contender's time counts only if it has done all of its work, and none of it twice."""

import os
import subprocess
from dataclasses import dataclass


class WorkNotDone(Exception):
    pass


def require(found, expected, what):
    if found != expected:
        raise WorkNotDone(f"{what}: expected {expected}, found {found}")


def run_program(*command, environment=None):
    """What it prints. It must succeed."""
    result = subprocess.run(
        list(map(str, command)), env=os.environ | (environment or {}), capture_output=True
    )
    require(result.returncode, 0, f"the exit code of {command}, which said {result.stderr[-500:]}")
    return result.stdout


@dataclass(frozen=True)
class Work:
    """What a trial must leave in each instance. The numbers count objects."""

    instances: int
    spawned: int = 0
    removed: int = 0
    live: int = 0

    @property
    def events(self):
        return self.instances * (self.spawned + self.removed)

    def check(self, feeds, live):
        """`feeds` has each instance's new events as (kind, id), and `live` its live count."""
        require(len(feeds), self.instances, "instances with events")
        for instance, events in feeds.items():
            require(len(events), len(set(events)), f"events of {instance} without repeats")
            kinds = [kind for kind, _ in events]
            require(kinds.count("spawned"), self.spawned, f"objects spawned in {instance}")
            require(kinds.count("removed"), self.removed, f"objects removed in {instance}")
            require(live.get(instance, 0), self.live, f"live objects in {instance}")

"""Trying a command in an instance and keeping nothing, to tell a person what it would do."""

from dataclasses import dataclass
from typing import Generic

from spawnworker.engine.commands.base import Command, Result
from spawnworker.engine.model.events import Removed, Spawned
from spawnworker.engine.model.state import CopyPage, ObjectPage, SpawnerPage, Thing, Timer
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at
from spawnworker.store import shards


@dataclass(frozen=True)
class Trial(Generic[Result]):
    """The result, and all that would follow from the command at once, in other spawners too."""

    result: Result
    time: int
    removed: list[Thing]  # contents included
    spawned: int
    timers: list[Timer]  # the respawn timers that the removals start


def try_out(backend: Backend, game: str, instance: str, command: Command[Result]) -> Trial[Result]:
    with look_at(backend, game, instance) as (loaded, now, _):
        shards.read_due(loaded.shards[0].connection, loaded.shards, now)
        step = loaded.step(now)
        step.work()
        for shard in loaded.shards:
            shard.events.clear()
        result = step.act(command.apply)
        step.work()
    events = [event for shard in loaded.shards for event in shard.events]
    gone = {event.id for event in events if isinstance(event, Removed)}
    pages = [page for shard in loaded.shards for page in shard.pages.values()]
    things = (thing for page in pages if isinstance(page, ObjectPage) for thing in page.things)
    states = [s for page in pages if isinstance(page, SpawnerPage) for s in page.spawners.values()]
    states += [s for page in pages if isinstance(page, CopyPage) for s in page.copies.values()]
    return Trial(
        result,
        time=step.now,
        removed=[thing for thing in things if thing.id in gone],
        spawned=sum(isinstance(event, Spawned) for event in events),
        timers=[timer for state in states for timer in state.timers if timer.lost in gone],
    )

"""Trying a command in an instance and keeping nothing, to tell a person what it would do."""

from dataclasses import dataclass
from typing import Generic

from spawnworker.engine.commands.base import Command, Result
from spawnworker.engine.model.events import Event, Removed, Spawned
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at
from spawnworker.store import shards


@dataclass(frozen=True)
class Trial(Generic[Result]):
    """The result, and all that would follow from the command at once, in other spawners too."""

    result: Result
    events: list[Event]

    @property
    def removed(self) -> int:
        return sum(isinstance(event, Removed) for event in self.events)

    @property
    def spawned(self) -> int:
        return sum(isinstance(event, Spawned) for event in self.events)


def try_out(backend: Backend, game: str, instance: str, command: Command[Result]) -> Trial[Result]:
    with look_at(backend, game, instance) as (loaded, now, _):
        shards.read_due(loaded.shards[0].connection, loaded.shards, now)
        step = loaded.step(now)
        step.work()
        for shard in loaded.shards:
            shard.events.clear()
        result = step.act(command.apply)
        step.work()
        return Trial(result, [event for shard in loaded.shards for event in shard.events])

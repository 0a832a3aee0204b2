"""A spawner whose work raises is put off, and the others go on."""

from collections.abc import Callable
from typing import TypeVar

from spawnworker.definition.times import MINUTE
from spawnworker.engine.context import LiveSpawner, ShardNeeded, StepContext
from spawnworker.engine.context.deadline import TookTooLong
from spawnworker.engine.model.counts import CountsHeld
from spawnworker.errors import Unavailable

RETRY_AFTER = MINUTE

Outcome = TypeVar("Outcome")


class SpawnerFailed(Exception):
    """A spawner's work raised, and left the state half changed. Take the step again without it."""

    def __init__(self, spawner: LiveSpawner, text: str) -> None:
        super().__init__(text)
        self.spawner_id, self.spawner = spawner.id, spawner.blueprint.name


def attempt(
    context: StepContext, spawner: LiveSpawner, work: Callable[[StepContext, LiveSpawner], Outcome]
) -> Outcome | None:
    """Do a piece of its work. If it failed in an earlier try of this step, put it off instead."""
    if spawner.id in context.failed:
        state, time, error = spawner.state, context.clock.time, context.failed[spawner.id]
        failure = (time, spawner.blueprint.name, error, state.error is None)
        spawner.shard.ledger.failures.append(failure)
        state.error, state.retry_at = error, time + RETRY_AFTER
        return None
    try:
        return work(context, spawner)
    except (ShardNeeded, CountsHeld, Unavailable):
        raise
    except TookTooLong as error:
        raise SpawnerFailed(spawner, str(error)) from error
    except Exception as error:
        raise SpawnerFailed(spawner, f"{type(error).__name__}: {error}") from error

"""Carrying out a command in an instance, whatever carried it there."""

from concurrent.futures import Future
from functools import partial

from spawnworker.engine.commands.base import Command, Result
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.group_commit import Call, Order, commit_group

__all__ = ["Call", "perform", "submit"]


def perform(backend: Backend, game: str, name: str, command: Command[Result], call: Call) -> Result:
    """A call that repeats an idempotency key has no second effect, and gets the first result."""
    return submit(backend, game, name, command, call).result()


def submit(
    backend: Backend, game: str, name: str, command: Command[Result], call: Call
) -> Future[Result]:
    """As `perform`, without waiting. An instance's commands are applied in the order given."""
    return backend.writes.add(game, name, Order(command, call), partial(commit_group, backend))

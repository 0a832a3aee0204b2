"""Keeps a shard that spoils whole batches from holding up the others.

`work` deals with what one instance raises. This is for what it cannot pin on one, such as a row
that PostgreSQL refuses. That shard would stay the oldest, and so be in every batch.
"""

import logging
from collections.abc import Iterator

from spawnworker.engine.agenda import RETRY_AFTER
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.due_work import Outcome, work
from spawnworker.store import shards
from spawnworker.store.database import transaction

log = logging.getLogger(__name__)


def work_apart(backend: Backend, batch: list[int]) -> Iterator[tuple[list[int], Outcome]]:
    """Yields each part with its outcome. A part that fails is halved, down to the culprit."""
    parts = [batch]
    while parts:
        part = parts.pop()
        try:
            outcome = work(backend, part)
        except Unavailable:
            raise
        except Exception as error:
            if half := len(part) // 2:
                parts += [part[half:], part[:half]]
                continue
            log.exception("A shard's work failed, and is put off", extra={"shard": part[0]})
            with transaction(backend.db) as connection:
                errors = {part[0]: f"{type(error).__name__}: {error}"}
                shards.put_off(connection, errors, backend.now(connection) + RETRY_AFTER)
            outcome = Outcome(worked={*part}, failed_shards=1)
        yield part, outcome

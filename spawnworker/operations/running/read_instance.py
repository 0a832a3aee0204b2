"""Reading instances as of one moment, without locking or changing them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from sqlalchemy import Connection

from spawnworker.operations.backend import Backend
from spawnworker.operations.running.steps import LoadedInstance, time_of
from spawnworker.store import instances, shards
from spawnworker.store.database import transaction
from spawnworker.store.instances import Instance


@contextmanager
def look_at(
    backend: Backend, game: str, name: str
) -> Iterator[tuple[LoadedInstance, int, Instance]]:
    """An instance's shards and the time. It counts as a call, for the idle timeout."""
    with transaction(backend.db, snapshot=True) as connection:
        instance = instances.find(connection, game, name).instance
        if instance is None:
            raise instances.not_running(game, name)
        (loaded,), now = peek(backend, connection, [instance])
        yield loaded, now, instance
    if instance.idle_timeout is not None:
        with transaction(backend.db) as connection:
            instances.touch(connection, [instance.id])


def peek(
    backend: Backend, connection: Connection, some: Sequence[Instance]
) -> tuple[list[LoadedInstance], int]:
    """The shards of each of these instances, in the same order, and the time."""
    ids = [id for instance in some for id in instance.shard_ids()]
    rows = shards.select(connection, ids, shards.PEEK)
    all_loaded = {
        instance_id: LoadedInstance.of(backend, connection, list(own))
        for instance_id, own in groupby(rows, key=lambda row: row.instance_id)
    }
    return [all_loaded[instance.id] for instance in some], time_of(backend, rows) if rows else 0

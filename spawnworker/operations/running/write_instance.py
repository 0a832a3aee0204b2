"""Carrying out a command in one instance: lock, load, do the earlier work, apply it, commit."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from spawnworker.engine.agenda import SpawnerFailed
from spawnworker.engine.commands.base import Command, Result, all_shards
from spawnworker.engine.context import ShardNeeded
from spawnworker.engine.model.events import encode
from spawnworker.engine.model.state import ObjectPage, locate
from spawnworker.engine.prefetch import pages_for_objects
from spawnworker.operations import idempotency
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.steps import LoadedInstance, note_failure, time_of
from spawnworker.store import audit, instances, shards
from spawnworker.store.database import transaction
from spawnworker.store.instances import Found, Instance
from spawnworker.store.tables import shard_id

MOST_ADDRESSES = 50_000

ShardChoice = Callable[[int], Iterable[int]]


class Call(NamedTuple):
    """Who asks. With an idempotency key comes a digest of what is asked."""

    actor: str
    key: str | None = None
    fingerprint: bytes = b""


class _AddressOutdated(Exception):
    """Since the instance was last found, it has been stopped, or its game saved or restored."""


def perform(backend: Backend, game: str, name: str, command: Command[Result], call: Call) -> Result:
    """A call that repeats an idempotency key has no second effect, and gets the first result."""
    failed: dict[int, str] = {}
    shards_wanted = command.shards
    while True:
        try:
            with transaction(backend.db, by_key=True) as connection:
                result, news = _attempt(
                    backend, connection, game, name, command, shards_wanted, call, failed
                )
        except _AddressOutdated:
            backend.addresses.pop((game, name), None)
        except ShardNeeded:
            if shards_wanted is all_shards:
                raise
            shards_wanted = all_shards
        except SpawnerFailed as error:
            note_failure(failed, error, game, name)
        else:
            backend.hints.send_soon(news)
            return result


def _attempt(
    backend: Backend,
    connection: Connection,
    game: str,
    name: str,
    command: Command[Result],
    shards_wanted: ShardChoice,
    call: Call,
    failed: Mapping[int, str],
) -> tuple[Result, set[int]]:
    remembered = backend.addresses.get((game, name))
    game_id, _, _, instance = found = remembered or _find(backend, connection, game, name)
    first_answer = idempotency.claim(connection, game_id, call.key, call.fingerprint)
    if first_answer is not None:
        return msgspec.json.decode(first_answer, type=command.result_type), set()
    rows = _lock(connection, instance, shards_wanted) if instance else []
    if remembered and not (rows and found.leads_to(rows[0])):
        raise _AddressOutdated
    if not rows:
        raise instances.not_running(game, name)
    loaded, now = LoadedInstance.of(backend, connection, rows), time_of(backend, rows)
    _read(connection, loaded, now, command.object_ids())

    step = loaded.step(now, failed)
    step.work(before_now=True)
    result = step.act(command.apply)
    step.work()

    changes = loaded.changes()
    changes.write(connection)
    if note := command.audit(result):
        audit.record(connection, game_id, call.actor, note.action, name, note.detail)
    if call.key is not None:
        idempotency.remember(connection, game_id, call.key, encode(result))
    return result, changes.instances_with_news


def _find(backend: Backend, connection: Connection, game: str, name: str) -> Found:
    found = instances.find(connection, game, name)
    # Parsed before anything is locked.
    backend.rulebook(connection, found.game_id, found.revision, found.tag)
    if len(backend.addresses) >= MOST_ADDRESSES:
        backend.addresses.clear()
    if found.instance is not None:
        backend.addresses[game, name] = found
    return found


def _lock(connection: Connection, instance: Instance, wanted: ShardChoice) -> list[shards.ShardRow]:
    if instance.idle_timeout is not None:
        instances.touch(connection, [instance.id])
    numbers = set(wanted(instance.shards)) or {0}
    return shards.select(connection, (shard_id(instance.id, n) for n in numbers), shards.WAIT)


def _read(connection: Connection, loaded: LoadedInstance, now: int, ids: Collection[str]) -> None:
    """Read what the step is likely to touch, in as few statements as may be."""
    shards.read_due(connection, loaded.shards, now)
    wanted = loaded.foresee(now)
    places = {id: place for id in ids if (place := locate(id, loaded.shards[0].head.shards))}
    for shard, keys in wanted:
        own = {id: key for id, (number, key) in places.items() if number == shard.number}
        shard.read(own.values())
        pages = ((id, shard.pages.get(key)) for id, key in own.items())
        named = (page.holding(id) for id, page in pages if isinstance(page, ObjectPage))
        keys |= pages_for_objects(filter(None, named))
    shards.read_pages(connection, wanted)

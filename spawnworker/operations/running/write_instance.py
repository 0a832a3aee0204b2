"""Applying one input to one instance: lock, load, do the earlier work, step, commit."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection

from spawnworker.engine.agenda import SpawnerFailed
from spawnworker.engine.context import ShardNeeded, StepContext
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


class Call(NamedTuple):
    """Who asks. With an idempotency key comes a digest of what is asked."""

    actor: str
    key: str | None = None
    fingerprint: bytes = b""


@dataclass
class Act:
    apply: Callable[[StepContext], object]
    # What the audit log says of it, if anything.
    action: str | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    # The objects that it names, and the shards that are likely to do, given how many there are.
    ids: Collection[str] = ()
    shards: Callable[[int], Iterable[int]] = range


class _AddressOutdated(Exception):
    """Since the instance was last found, it has been stopped, or its game saved or restored."""


def perform(backend: Backend, game: str, name: str, act: Act, call: Call) -> bytes:
    """Returns the act's answer as JSON."""
    failed: dict[int, str] = {}
    while True:
        try:
            with transaction(backend.db, by_key=True) as connection:
                answer, news = _attempt(backend, connection, game, name, act, call, failed)
        except _AddressOutdated:
            backend.addresses.pop((game, name), None)
        except ShardNeeded:
            if act.shards is range:
                raise
            act.shards = range
        except SpawnerFailed as error:
            note_failure(failed, error, game, name)
        else:
            backend.hints.send_soon(news)
            return answer


def _attempt(
    backend: Backend,
    connection: Connection,
    game: str,
    name: str,
    act: Act,
    call: Call,
    failed: Mapping[int, str],
) -> tuple[bytes, set[int]]:
    remembered = backend.addresses.get((game, name))
    game_id, _, _, instance = found = remembered or _find(backend, connection, game, name)
    first_answer = idempotency.claim(connection, game_id, call.key, call.fingerprint)
    if first_answer is not None:
        return first_answer, set()
    rows = _lock(connection, instance, act) if instance else []
    if remembered and not (rows and found.leads_to(rows[0])):
        raise _AddressOutdated
    if not rows:
        raise instances.not_running(game, name)
    loaded, now = LoadedInstance.of(backend, connection, rows), time_of(backend, rows)
    _read(connection, loaded, now, act.ids)

    step = loaded.step(now, failed)
    step.work(before_now=True)
    answer = encode(step.act(act.apply))
    step.work()

    changes = loaded.changes()
    changes.write(connection)
    if act.action is not None:
        audit.record(connection, game_id, call.actor, act.action, name, act.detail)
    idempotency.remember(connection, game_id, call.key, answer)
    return answer, changes.instances_with_news


def _find(backend: Backend, connection: Connection, game: str, name: str) -> Found:
    found = instances.find(connection, game, name)
    # Parsed before anything is locked.
    backend.rulebook(connection, found.game_id, found.revision, found.tag)
    if len(backend.addresses) >= MOST_ADDRESSES:
        backend.addresses.clear()
    if found.instance is not None:
        backend.addresses[game, name] = found
    return found


def _lock(connection: Connection, instance: Instance, act: Act) -> list[shards.ShardRow]:
    if instance.idle_timeout is not None:
        instances.touch(connection, [instance.id])
    numbers = set(act.shards(instance.shards)) or {0}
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

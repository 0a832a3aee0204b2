"""Starting, describing and stopping instances."""

import secrets
import time

from msgspec import structs
from sqlalchemy import Connection

from spawnworker.definition.times import spell_duration
from spawnworker.definition.values import read_name
from spawnworker.engine.agenda import SpawnerFailed
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.inputs import Start
from spawnworker.engine.queries.instance import InstanceSummary, InstanceView, summary_of, view_of
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.step import Step, new_shards
from spawnworker.errors import Conflict, Invalid
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at, peek
from spawnworker.operations.running.steps import new_salt, note_failure
from spawnworker.store import audit, instances
from spawnworker.store.changes import Changes, new_tag
from spawnworker.store.database import transaction
from spawnworker.store.shards import ShardRow, StoredShard
from spawnworker.store.tables import shard_id

# A large start lets the process's other requests in after each this many events.
EVENTS_BETWEEN_PAUSES = 1_000


def start(
    backend: Backend, game: str, name: str, options: Start, actor: str
) -> tuple[InstanceView, bool]:
    """Also says whether this call started it. Its first objects are in place either way."""
    try:
        read_name(name)
    except ValueError as error:
        raise Invalid(f"The instance's name: {error}.") from None
    with transaction(backend.db) as connection:
        game_id, revision, tag, running = instances.find(connection, game, name)
        rulebook = backend.rulebook(connection, game_id, revision, tag)
        now = backend.now(connection)
    if running is None:
        # The first population is made before the transaction, which then only has to write it.
        context = _populate(rulebook, name, options, now)
        with transaction(backend.db) as connection:
            if _store(connection, game_id, context, options.idle_timeout):
                audit.record(
                    connection, game_id, actor, "start", name, {"version": context.version}
                )
                return _with_timeout(view_of(context), options.idle_timeout), True
    view = describe(backend, game, name)
    for key in ("version", "seed", "difficulty"):
        if getattr(options, key) not in (None, has := getattr(view, key)):
            raise Conflict(f"{name} is running already, with the {key} {has}.")
    return view, False


def stop(backend: Backend, game: str, name: str, actor: str) -> None:
    with transaction(backend.db) as connection:
        game_id, _, _, instance = instances.find(connection, game, name)
        if instance is None or not instances.delete(connection, [instance.id]):
            raise instances.not_running(game, name)
        audit.record(connection, game_id, actor, "stop", name)
    backend.hints.send([instance.id])


def stop_idle(backend: Backend, limit: int) -> int:
    """Stop instances that nobody has called for their idle timeout, and say how many."""
    with transaction(backend.db) as connection:
        idle = instances.lock_idle(connection, limit)
        ids = [id for id, _, _ in idle]
        if ids:
            instances.delete(connection, ids)
        for _, game_id, name in idle:
            audit.record(connection, game_id, "idle timeout", "stop", name)
    backend.hints.send(ids)
    return len(ids)


def describe(backend: Backend, game: str, name: str) -> InstanceView:
    with look_at(backend, game, name) as (loaded, now, instance):
        return _with_timeout(loaded.step(now).look(view_of), instance.idle_timeout)


def list_instances(
    backend: Backend, game: str, *, after: str | None = None, limit: int = 1_000
) -> list[InstanceSummary]:
    """In order of name."""
    with transaction(backend.db, snapshot=True) as connection:
        game_id, _ = backend.games.find(connection, game)
        all_loaded, _ = peek(
            backend, connection, instances.page(connection, game_id, after or "", limit)
        )
    return [summary_of(loaded.rulebook, list(loaded.shards)) for loaded in all_loaded]


def _with_timeout(view: InstanceView, idle_timeout: int | None) -> InstanceView:
    view.idle_timeout = None if idle_timeout is None else spell_duration(idle_timeout)
    return view


def _populate(rulebook: Rulebook, name: str, options: Start, now: int) -> StepContext:
    # Small enough for any JSON reader to hand back unchanged.
    seed = secrets.randbits(53) if options.seed is None else options.seed
    failed: dict[int, str] = {}
    while True:
        shards = new_shards(rulebook, name, options, seed, now)
        step = Step(rulebook, shards, now, new_salt(), failed)
        step.start(options)
        try:
            while not step.work(budget=EVENTS_BETWEEN_PAUSES):
                time.sleep(0.0001)
        except SpawnerFailed as error:
            note_failure(failed, error, rulebook.revision.name, name)
        else:
            return step.context


def _store(
    connection: Connection, game_id: int, context: StepContext, idle_timeout: int | None
) -> bool:
    head = context.head
    instance = instances.insert(
        connection, game_id, head.instance, head.shards, head.started_at, idle_timeout
    )
    if instance is None:
        return False
    changes = Changes()
    for number, shard in context.shards.items():
        blank = ShardRow(
            shard_id(instance.id, number), game_id, instance.id, number, feed_tag=new_tag()
        )
        changes.add(StoredShard(**structs.asdict(shard), row=blank, connection=connection))
    changes.write(connection)
    return True

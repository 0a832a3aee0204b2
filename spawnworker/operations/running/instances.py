"""Starting, describing, stopping and reviving instances."""

import secrets
import time
from collections.abc import Callable

from msgspec import Struct, structs
from sqlalchemy import Connection

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.times import spell_duration
from spawnworker.definition.values import read_name
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.context import StepContext
from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.model.events import encode
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.engine.queries.instance import InstanceSummary, InstanceView, summary_of, view_of
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning.failures import SpawnerFailed
from spawnworker.engine.step import Step, new_shards
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import idempotency
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at, peek
from spawnworker.operations.running.steps import new_salt, note_failure, seconds_to_work
from spawnworker.operations.running.write_instance import Call, perform
from spawnworker.store import audit, counts, idleness, instances, stopped
from spawnworker.store.changes import Changes, new_tag
from spawnworker.store.database import transaction
from spawnworker.store.shards import ShardRow, StoredShard
from spawnworker.store.tables import shard_id

# A large start lets the process's other requests in after each this many events.
EVENTS_BETWEEN_PAUSES = 1_000


class StoppedInstance(Struct):
    """It can be revived until `kept_until`. `live` counts the objects that it had."""

    id: int
    name: str
    started_at: str
    stopped_at: str
    stopped_by: str
    kept_until: str
    live: int


def start(
    backend: Backend, game: str, name: str, options: Start, actor: str, token_id: int | None = None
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
        context = _populate(backend, rulebook, name, options, now)
        with transaction(backend.db) as connection:
            if stored := _store(connection, game_id, context, options.idle_timeout, token_id):
                version = {"version": context.version}
                audit.record(connection, game_id, actor, "start", name, version)
        if stored and context.dependencies.counted_in_game:
            perform(backend, game, name, TakeReport(Report()), Call(actor))
            return describe(backend, game, name), True
        if stored:
            return _with_timeout(view_of(context), options.idle_timeout), True
    view = describe(backend, game, name)
    for key in ("version", "seed", "difficulty"):
        if getattr(options, key) not in (None, has := getattr(view, key)):
            raise Conflict(f"{name} is running already, with the {key} {has}.")
    return view, False


def stop(
    backend: Backend,
    game: str,
    name: str,
    actor: str,
    permit: Callable[[str, int | None], None] | None = None,
) -> None:
    """`permit` is given the name and the token that started it, and may refuse by raising."""
    with transaction(backend.db) as connection:
        game_id = instances.find(connection, game, name).game_id
        if (running := instances.lock(connection, game_id, name)) is None:
            raise instances.not_running(game, name)
        id, started_by_token = running
        if permit:
            permit(name, started_by_token)
        stopped.put_aside(connection, [id], actor)
        audit.record(connection, game_id, actor, "stop", name)
    backend.hints.send([id])


def stop_idle(backend: Backend, limit: int) -> int:
    """Stop instances that nobody has called for their idle timeout, and say how many."""
    actor = "idle timeout"
    with transaction(backend.db) as connection:
        idle = idleness.lock_idle(connection, limit)
        ids = [id for id, _, _ in idle]
        if ids:
            stopped.put_aside(connection, ids, actor)
        for _, game_id, name in idle:
            audit.record(connection, game_id, actor, "stop", name)
    backend.hints.send(ids)
    return len(ids)


def revive(
    backend: Backend, game: str, name: str, actor: str, id: int | None = None
) -> InstanceView:
    """Brings back the instance that was last stopped under that name, or the one with that id."""
    with transaction(backend.db) as connection:
        return _revive(backend, connection, game, name, actor, id)


def revive_once(backend: Backend, game: str, name: str, call: Call, id: int | None) -> bytes:
    """As `revive`, in JSON. A repeat under the same idempotency key gets the first answer."""
    with transaction(backend.db) as connection:
        game_id = instances.find(connection, game, name).game_id
        answer = idempotency.claim(connection, game_id, call.key, call.fingerprint)
        if answer is None:
            answer = encode(_revive(backend, connection, game, name, call.actor, id))
            idempotency.remember(connection, game_id, call.key, answer)
    return answer


def _revive(
    backend: Backend, connection: Connection, game: str, name: str, actor: str, id: int | None
) -> InstanceView:
    kept_for = backend.settings.history_retention
    game_id = instances.find(connection, game, name).game_id
    kept = stopped.page(connection, game_id, kept_for, name=name, id=id, limit=1)
    revived = kept and stopped.bring_back(connection, kept[0].id)
    instance = instances.find(connection, game, name).instance
    if instance is None:
        which = f"{name!r}" if id is None else f"{name!r} with the id {id}"
        raise NotFound(
            f"No stopped instance {which} of {game!r} is kept. "
            f"Each is kept for {spell_duration(kept_for)}."
        )
    if not revived:
        raise Conflict(f"{name} is running. Stop it first to revive an earlier one.")
    audit.record(connection, game_id, actor, "revive", name)
    (loaded,), now = peek(backend, connection, [instance])
    return _with_timeout(loaded.step(now).look(view_of), instance.idle_timeout)


def list_stopped(
    backend: Backend,
    game: str,
    *,
    name: str | None = None,
    after: int | None = None,
    limit: int = 100,
) -> list[StoppedInstance]:
    """Those that can be revived, the latest stop first. `after` is an id."""
    kept_for = backend.settings.history_retention
    with transaction(backend.db, snapshot=True) as connection:
        game_id, _ = backend.games.find(connection, game)
        found = stopped.page(connection, game_id, kept_for, name=name, after=after, limit=limit)
    return [
        StoppedInstance(
            each.id,
            each.name,
            rfc3339(each.started_at),
            rfc3339(each.stopped_at),
            each.stopped_by,
            rfc3339(each.stopped_at + kept_for),
            each.live,
        )
        for each in found
    ]


def describe(backend: Backend, game: str, name: str) -> InstanceView:
    with look_at(backend, game, name) as (loaded, now, instance):
        return _with_timeout(loaded.step(now).look(view_of), instance.idle_timeout)


def list_instances(
    backend: Backend, game: str, *, after: str | None = None, limit: int = 1_000, like: str = "%"
) -> list[InstanceSummary]:
    """Those whose names match the SQL pattern, in order of name."""
    with transaction(backend.db, snapshot=True) as connection:
        game_id, _ = backend.games.find(connection, game)
        all_loaded, _ = peek(
            backend, connection, instances.page(connection, game_id, after or "", limit, like)
        )
    return [summary_of(loaded.rulebook, list(loaded.shards)) for loaded in all_loaded]


def _with_timeout(view: InstanceView, idle_timeout: int | None) -> InstanceView:
    view.idle_timeout = None if idle_timeout is None else spell_duration(idle_timeout)
    return view


def _populate(
    backend: Backend, rulebook: Rulebook, name: str, options: Start, now: int
) -> StepContext:
    # Small enough for any JSON reader to hand back unchanged.
    seed = secrets.randbits(53) if options.seed is None else options.seed
    failed: dict[int, str] = {}
    while True:
        shards = new_shards(rulebook, name, options, seed, now)
        step = Step(rulebook, shards, now, new_salt(), failed)
        step.start(options)
        if step.context.dependencies.counted_in_game:
            return step.context  # its first runs need the game's counts, and so a transaction
        try:
            step.context.deadline = Deadline(seconds_to_work(backend))
            while not step.work(budget=EVENTS_BETWEEN_PAUSES):
                time.sleep(0.0001)
                step.context.deadline = Deadline(seconds_to_work(backend))
        except SpawnerFailed as error:
            note_failure(failed, error, rulebook.revision.name, name)
        else:
            return step.context


def _store(
    connection: Connection,
    game_id: int,
    context: StepContext,
    idle_timeout: int | None,
    token_id: int | None,
) -> bool:
    head = context.head
    instance = instances.insert(
        connection, game_id, head.instance, head.shards, head.started_at, idle_timeout, token_id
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
    counts.write_first(connection, instance.id, context.shared.of_instance())
    return True

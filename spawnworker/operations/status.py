"""Questions about running instances: why spawners are not spawning, and what a save would do."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.definition.revision import Revision, Saved
from spawnworker.engine import explain
from spawnworker.engine.answers import (
    Code,
    ObjectHistory,
    SpawnerDetail,
    SpawnerStatus,
    Why,
)
from spawnworker.engine.events import Removed, Spawned
from spawnworker.engine.history import history_of
from spawnworker.engine.rulebook import Rulebook, home
from spawnworker.engine.state import locate, scene_key, shard_of_scene, spawner_key
from spawnworker.engine.step import Step
from spawnworker.engine.turn import Turn
from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.looking import look_at, peek
from spawnworker.operations.steps import Hand, new_salt
from spawnworker.store import catalog, instances, shards
from spawnworker.store.database import transaction
from spawnworker.store.shards import StoredShard

INSTANCES_AT_A_TIME = 200
PREVIEW_SECONDS = 0.5

Status = TypeVar("Status", bound=SpawnerStatus)


class Group(Struct):
    """The instances in which a spawner has the same reason, each with its status there."""

    code: Code
    instances: dict[str, SpawnerStatus]


class Across(Struct):
    """One spawner in some of a game's `total` instances. Ask again after `next` for more."""

    groups: list[Group]
    total: int
    next: str | None


class Affected(Struct):
    """The objects that a save removes and places at once, over all running instances.

    With many instances, some are looked at and the figures are scaled: `estimated` says so.
    """

    instances: int = 0
    removed: int = 0
    spawned: int = 0
    estimated: bool = False


def spawners(
    backend: Backend, game: str, instance: str, names: Collection[str] | None = None
) -> list[SpawnerStatus]:
    """In order of name. With `names`, only the pages of those are read."""
    with look_at(backend, game, instance) as (hand, now, _):
        named = hand.rulebook.revision.named
        chosen = hand.rulebook.spawners
        if names is not None:
            chosen = [named[name] for name in sorted(names) if name in named]
        shards.read_pages(hand.shards[0].connection, _pages_of(hand, chosen))
        turn = _present(hand, now)
        return [
            _or_error(hand, saved, explain.status(turn, turn.copy(saved.id))) for saved in chosen
        ]


def spawner(backend: Backend, game: str, instance: str, name: str) -> SpawnerDetail:
    with look_at(backend, game, instance) as (hand, now, _):
        saved = hand.rulebook.named(name)
        shards.read_pages(hand.shards[0].connection, _pages_of(hand, [saved]))
        turn = _present(hand, now)
        return _or_error(hand, saved, explain.detail(turn, turn.copy(saved.id)))


def across_instances(
    backend: Backend, game: str, name: str, *, after: str | None = None, limit: int = 200
) -> Across:
    groups: defaultdict[Code, dict[str, SpawnerStatus]] = defaultdict(dict)
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision, tag, _ = instances.find(connection, game, "")
        saved = backend.rulebook(connection, game_id, revision, tag).named(name)
        some = instances.page(connection, game_id, after or "", limit + 1)
        hands, now = peek(backend, connection, some[:limit])
        shards.read_pages(connection, [each for hand in hands for each in _pages_of(hand, [saved])])
        for instance, hand in zip(some, hands, strict=False):
            turn = _present(hand, now)
            status = _or_error(hand, saved, explain.status(turn, turn.copy(saved.id)))
            groups[status.why.code][instance.name] = status
        total = instances.count(connection, game_id)
    ranked = [Group(code, groups[code]) for code in sorted(groups, key=explain.RANK.__getitem__)]
    return Across(ranked, total, some[limit - 1].name if len(some) > limit else None)


def object_history(backend: Backend, game: str, instance: str, object_id: str) -> ObjectHistory:
    with look_at(backend, game, instance) as (hand, _, _):
        place = locate(object_id, len(hand.shards)) if object_id.isprintable() else None
        if place is not None:
            shard = hand.shards[place[0]]
            if thing := shards.remembered(shard.connection, shard.row.id, place[1], object_id):
                return history_of(hand.rulebook.revision, thing)
    raise NotFound(f"{instance} has no object {object_id!r}, or it has been gone for too long.")


def preview(backend: Backend, game_id: int, revision: Revision) -> Affected:
    """Try a revision that is not saved yet on the running instances, and keep nothing."""
    affected, examined = Affected(), 0
    with transaction(backend.db, snapshot=True) as connection:
        total, deadline = instances.count(connection, game_id), time.monotonic() + PREVIEW_SECONDS
        for hand, now in _with_revision(backend, connection, game_id, revision):
            hand.step(now).work()
            kinds = [type(event) for shard in hand.shards for event in shard.events]
            affected.instances += bool(kinds)
            affected.removed += kinds.count(Removed)
            affected.spawned += kinds.count(Spawned)
            examined += 1
            if time.monotonic() > deadline:
                break
    if examined == total:
        return affected
    scale = total / examined
    return Affected(
        instances=round(affected.instances * scale),
        removed=round(affected.removed * scale),
        spawned=round(affected.spawned * scale),
        estimated=True,
    )


def _with_revision(
    backend: Backend, connection: Connection, game_id: int, revision: Revision
) -> Iterator[tuple[Hand, int]]:
    rulebook, after = None, ""
    while some := instances.page(connection, game_id, after, INSTANCES_AT_A_TIME):
        hands, now = peek(backend, connection, some)
        rulebook = rulebook or Rulebook(revision, hands[0].rulebook)
        for hand in hands:
            hand.rulebook = rulebook
        shards.read_pages(connection, [wanted for hand in hands for wanted in hand.foresee(now)])
        yield from ((hand, now) for hand in hands)
        after = some[-1].name


def _pages_of(hand: Hand, chosen: Sequence[Saved]) -> list[tuple[StoredShard, set[str]]]:
    head = hand.shards[0].head
    keys: list[set[str]] = [set() for _ in hand.shards]
    for saved in chosen:
        scene = saved.spawner.scene
        keys[home(saved, head)].add(spawner_key(saved.id))
        keys[shard_of_scene(scene, head.shards)].add(scene_key(scene))
    return list(zip(hand.shards, keys, strict=True))


def _present(hand: Hand, now: int) -> Turn:
    """The instance with its saves taken in. Work that they bring has been due since they came."""
    first, revision = hand.shards[0], hand.rulebook.revision
    for shard in hand.shards:
        shard.check()
    behind = min(shard.revision for shard in hand.shards)
    since = now
    if behind < revision.number:
        since = min(now, catalog.saved_at(first.connection, first.row.game_id, behind + 1))
    step = Step(hand.rulebook, hand.shards, since, new_salt())
    step.catch_up()
    step.turn.move_to(max(now, step.now))
    return step.turn


def _or_error(hand: Hand, saved: Saved, status: Status) -> Status:
    """A shard that failed as a whole holds up all of its spawners."""
    error = hand.shards[home(saved, hand.shards[0].head)].row.error
    if error is not None and explain.RANK[status.why.code] > explain.RANK["error"]:
        status.why = Why("error", f"Its shard's last work failed: {error}")
    return status

"""Questions about running instances: why spawners are not spawning, and what became of objects."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar

from msgspec import Struct

from spawnworker.definition.revision import Saved
from spawnworker.engine.agenda import LATE_AFTER
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import (
    SpawnerPage,
    locate,
    scene_key,
    shard_of_scene,
    spawner_key,
)
from spawnworker.engine.model.views import Code, ObjectHistory, SpawnerDetail, SpawnerStatus, Why
from spawnworker.engine.queries import explain, totals
from spawnworker.engine.queries.history import history_of
from spawnworker.engine.rules.rulebook import home
from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at, peek
from spawnworker.operations.running.steps import LoadedInstance, shards_of
from spawnworker.store import instances, objects, shards
from spawnworker.store.database import transaction
from spawnworker.store.shards import StoredShard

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


def spawners(
    backend: Backend, game: str, instance: str, names: Collection[str] | None = None
) -> list[SpawnerStatus]:
    """In order of name. With `names`, only the pages of those are read."""
    with look_at(backend, game, instance) as (loaded, now, _):
        named = loaded.rulebook.revision.named
        chosen = loaded.rulebook.spawners
        if names is not None:
            chosen = [named[name] for name in sorted(names) if name in named]
        _read([loaded], chosen, now)
        context = _present(loaded, now)
        return [_or_error(loaded, saved, totals.status(context, saved)) for saved in chosen]


def reasons(backend: Backend, game: str, instance: str, names: Sequence[str]) -> dict[str, Code]:
    """Only the reason of each of these spawners, in the same order."""
    with look_at(backend, game, instance) as (loaded, now, _):
        for shard in loaded.shards:
            shard.read_all("p")
        full, named = _plainly_full(loaded), loaded.rulebook.revision.named
        codes: dict[str, Code] = {name: "full" for name in names if name in named}
        others = [saved for name in codes if (saved := named[name]).id not in full]
        _read([loaded], others, now)
        context = _present(loaded, now)
        for saved in others:
            status = _or_error(loaded, saved, totals.status(context, saved))
            codes[saved.name] = status.why.code
    return codes


def spawner(
    backend: Backend, game: str, instance: str, name: str, copy: str | None = None
) -> SpawnerDetail:
    with look_at(backend, game, instance) as (loaded, now, _):
        saved = loaded.rulebook.named(name)
        _read([loaded], [saved], now)
        context = _present(loaded, now)
        return _or_error(loaded, saved, totals.detail(context, saved, copy))


def across_instances(
    backend: Backend, game: str, name: str, *, after: str | None = None, limit: int = 200
) -> Across:
    groups: defaultdict[Code, dict[str, SpawnerStatus]] = defaultdict(dict)
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision, tag, _ = instances.find(connection, game, "")
        saved = backend.rulebook(connection, game_id, revision, tag).named(name)
        some = instances.page(connection, game_id, after or "", limit + 1)
        all_loaded, now = peek(backend, connection, some[:limit])
        _read(all_loaded, [saved], now)
        for instance, loaded in zip(some, all_loaded, strict=False):
            context = _present(loaded, now)
            status = _or_error(loaded, saved, totals.status(context, saved))
            groups[status.why.code][instance.name] = status
        total = instances.count(connection, game_id)
    ranked = [Group(code, groups[code]) for code in sorted(groups, key=explain.RANK.__getitem__)]
    return Across(ranked, total, some[limit - 1].name if len(some) > limit else None)


def object_history(backend: Backend, game: str, instance: str, object_id: str) -> ObjectHistory:
    with look_at(backend, game, instance) as (loaded, _, _):
        place = locate(object_id, len(loaded.shards)) if object_id.isprintable() else None
        if place is not None:
            shard = loaded.shards[place[0]]
            if thing := objects.remembered(shard.connection, shard.row.id, place[1], object_id):
                return history_of(loaded.rulebook.revision, thing)
    raise NotFound(f"{instance} has no object {object_id!r}, or it has been gone for too long.")


def _plainly_full(loaded: LoadedInstance) -> frozenset[int]:
    revision = loaded.rulebook.revision
    resting = (
        id
        for shard in loaded.shards
        if (shard.revision, shard.version, shard.row.error)
        == (revision.number, revision.version, None)
        for page in shard.pages.values()
        if isinstance(page, SpawnerPage)
        for id, state in page.spawners.items()
        if explain.at_rest(state)
    )
    return explain.only_keeps(loaded.rulebook).intersection(resting)


def _read(all_loaded: Sequence[LoadedInstance], chosen: Sequence[Saved], now: int) -> None:
    """The pages of these spawners, and the earliest of any work that is late."""
    if held := shards_of(all_loaded):
        connection = held[0].connection
        shards.read_due(connection, held, now - LATE_AFTER, most_pages=1)
        wanted = [pages for loaded in all_loaded for pages in _pages_of(loaded, chosen)]
        shards.read_pages(connection, wanted)


def _pages_of(
    loaded: LoadedInstance, chosen: Sequence[Saved]
) -> list[tuple[StoredShard, set[str]]]:
    head = loaded.shards[0].head
    keys: list[set[str]] = [set() for _ in loaded.shards]
    for saved in chosen:
        scene = saved.spawner.scene
        keys[home(saved, head)].add(spawner_key(saved.id))
        keys[shard_of_scene(scene, head.shards)].add(scene_key(scene))
    return list(zip(loaded.shards, keys, strict=True))


def _present(loaded: LoadedInstance, now: int) -> StepContext:
    """The instance with its saves taken in. Work that they bring has been due since they came."""
    return loaded.step(now).look(lambda context: context)


def _or_error(loaded: LoadedInstance, saved: Saved, status: Status) -> Status:
    """A shard that failed as a whole holds up all of its spawners."""
    error = loaded.shards[home(saved, loaded.shards[0].head)].row.error
    if error is not None and explain.RANK[status.why.code] > explain.RANK["error"]:
        status.why = Why("error", f"Its shard's last work failed: {error}")
    return status

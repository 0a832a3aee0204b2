"""One spawner's reason in every instance of its game."""

from collections import defaultdict
from dataclasses import dataclass

from spawnworker.definition.times import SECOND
from spawnworker.engine.model.views import Code, SpawnerStatus
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import status
from spawnworker.store import instances
from spawnworker.store.database import transaction

_BATCH = 500  # instances are read in short transactions, and not all held at once
# A census is used again for this long, in ms, for each full batch in it. That keeps a page which
# refreshes itself from busying a process, and a small fleet is always counted afresh.
_KEPT_PER_BATCH = SECOND
_MOST_KEPT = 8


@dataclass(frozen=True)
class Census:
    taken_at: int
    groups: dict[Code, list[tuple[str, SpawnerStatus]]]  # each in order of instance


_kept: dict[tuple[int, int, str], Census] = {}  # by the game's tag and revision, and the spawner


def of_spawner(backend: Backend, game: str, name: str, *, most: int | None = None) -> Census | None:
    """None if more than `most` instances would have to be read for it."""
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision, tag, _ = instances.find(connection, game, "")
        backend.rulebook(connection, game_id, revision, tag).named(name)
        total, now = instances.count(connection, game_id), backend.now(connection)
    kept = _kept.get(key := (tag, revision, name))
    if kept and 0 <= now - kept.taken_at < total // _BATCH * _KEPT_PER_BATCH:
        return kept
    if most is not None and total > most:
        return None
    census = Census(now, _groups(backend, game, name))
    if total >= _BATCH:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        _kept[key] = census
    return census


def _groups(backend: Backend, game: str, name: str) -> dict[Code, list[tuple[str, SpawnerStatus]]]:
    groups = defaultdict[Code, list[tuple[str, SpawnerStatus]]](list)
    after: str | None = ""
    while after is not None:
        batch = status.across_instances(backend, game, name, after=after, limit=_BATCH)
        for group in batch.groups:
            groups[group.code] += group.instances.items()
        after = batch.next
    return dict(groups)

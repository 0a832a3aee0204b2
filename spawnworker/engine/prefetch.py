"""Which other pages a step is likely to touch, so that a whole batch's can be read at one go.

A wrong guess costs a read, and never changes a result.
"""

from collections.abc import Collection, Iterable, Iterator
from weakref import WeakKeyDictionary

from spawnworker.definition.model.topics import FactChange
from spawnworker.engine.model import copies
from spawnworker.engine.model.state import (
    ObjectPage,
    Shard,
    SpawnerPage,
    Thing,
    fact_key,
    fact_page_of,
    locate,
    scene_key,
    spawner_key,
)
from spawnworker.engine.rules.rulebook import Rulebook, home

_watched_facts: WeakKeyDictionary[Rulebook, set[str]] = WeakKeyDictionary()


def pages_holding(shard: Shard, ids: Iterable[str]) -> set[str]:
    """Those of this shard where objects with these ids would be."""
    return {key for _, key in _homes(shard, ids)}


def objects_among(shard: Shard, ids: Iterable[str]) -> list[Thing]:
    """The objects with these ids, live or not, in the pages read so far."""
    pages = ((id, shard.pages.get(key)) for id, key in _homes(shard, ids))
    named = (page.holding(id) for id, page in pages if isinstance(page, ObjectPage))
    return [thing for thing in named if thing is not None]


def _homes(shard: Shard, ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    for id in ids:
        place = locate(id, shard.head.shards)
        if place is not None and place[0] == shard.number:
            yield id, place[1]


def pages_for_objects(things: Collection[Thing]) -> set[str]:
    """Those that change when these objects go."""
    ties = {
        (thing.scene, thing.spawner)
        for thing in things
        if thing.removed_at is None and not thing.copy
    }
    scenes, spawners = {scene for scene, _ in ties}, {id for _, id in ties if id is not None}
    owners = {(t.spawner, t.copy) for t in things if t.copy and t.spawner is not None}
    of_copies = (
        k for id, key in owners for k in (copies.page_key(id, key), scene_key(copies.scene_in(key)))
    )
    return {*map(scene_key, scenes), *map(spawner_key, spawners), *of_copies}


def pages_for_work(rulebook: Rulebook, shard: Shard, now: int) -> set[str]:
    """Those that go with the work that is due, and with the saves that it has yet to take in."""
    saved = rulebook.revision.spawners
    expiring: list[Thing] = []
    due: list[int] = []
    for page in shard.pages.values():
        if isinstance(page, ObjectPage):
            expiring += [t for t in page.things if t.expires_at is not None and t.expires_at <= now]
        elif isinstance(page, SpawnerPage):
            due += [id for id, state in page.spawners.items() if (state.due or now + 1) <= now]
    keys = pages_for_objects(expiring)
    if shard.revision < rulebook.revision.number:
        changed = rulebook.changed_since(shard.revision)
        own = [each.id for each in changed if home(each, shard.head) == shard.number]
        keys.update(map(spawner_key, own))
        due += own
    running = [saved[id].spawner for id in due]
    scenes = {spawner.scene for spawner in running}
    if running and shard.head.paged_facts:
        keys |= _pages_of_watched_facts(rulebook)
    return keys.union(map(scene_key, scenes))


def _pages_of_watched_facts(rulebook: Rulebook) -> set[str]:
    if (keys := _watched_facts.get(rulebook)) is None:
        watchers = rulebook.dependencies(rulebook.revision.version).watchers
        topics = (each for each in watchers if isinstance(each, FactChange))
        keys = {fact_key(fact_page_of(each.name), None) for each in topics if each.scene is None}
        _watched_facts[rulebook] = keys
    return keys

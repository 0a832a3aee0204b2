"""Which other pages a step is likely to touch, so that a whole batch's can be read at one go.

A wrong guess costs a read, and never changes a result.
"""

from collections.abc import Collection

from spawnworker.engine.rulebook import Rulebook, home
from spawnworker.engine.state import (
    ObjectPage,
    Shard,
    SpawnerPage,
    scene_key,
    spawner_key,
)


def pages_wanted(
    rulebook: Rulebook, shard: Shard, now: int, reported: Collection[str] = ()
) -> set[str]:
    saved = rulebook.revision.spawners
    spawners: set[int | None] = set()
    scenes: set[str] = set()
    due: list[int] = []
    for page in shard.pages.values():
        if isinstance(page, ObjectPage):
            for thing in page.things:
                leaves = thing.id in reported or (thing.expires_at or now + 1) <= now
                if leaves and thing.removed_at is None:
                    spawners.add(thing.spawner)
                    scenes.add(thing.scene)
        elif isinstance(page, SpawnerPage):
            due += [id for id, state in page.spawners.items() if (state.due or now + 1) <= now]
    if shard.revision < rulebook.revision.number:
        changed = rulebook.changed_since(shard.revision)
        due += [each.id for each in changed if home(each, shard.head) == shard.number]
        spawners.update(due)
    running = [saved[id].spawner for id in due]
    scenes.update(spawner.scene for spawner in running)
    if any(spawner.limits.in_instance is not None for spawner in running):
        scenes.update(rulebook.revision.worlds[shard.version].scenes)
    return {*map(scene_key, scenes), *(spawner_key(id) for id in spawners if id is not None)}

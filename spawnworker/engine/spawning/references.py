"""Which copies of a spawner another one means by its name."""

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import copies
from spawnworker.engine.spawning import rosters


def meant(
    context: StepContext, name: str, scene: str, asker: LiveSpawner | None
) -> list[LiveSpawner]:
    """The one at the same scene, place or player, if it has such copies. Else all of them."""
    saved = context.rulebook.revision.named.get(name)
    if saved is None:
        return []
    if not saved.spawner.has_copies:
        return [context.peek(saved.id)]
    if scene not in context.dependencies.scenes_of(saved):
        return rosters.copies_of(context, saved)
    key = copies.of_scene(scene) if saved.spawner.for_each is None else None
    if asker is not None and asker.definition.kind_of_copy == saved.spawner.kind_of_copy:
        key = key or asker.copy
    if key is None:
        return rosters.copies_of(context, saved, scene)
    return [found] if (found := rosters.existing(context, saved, key)) else []

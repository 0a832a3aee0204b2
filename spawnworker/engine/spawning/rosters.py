"""Finding the copies of a spawner that have a state in an instance."""

from collections.abc import Iterable

from spawnworker.definition.revision import Saved
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import copies
from spawnworker.engine.model.state import Roster, Shard


def roster(context: StepContext, saved: Saved, shard: Shard) -> Roster:
    return context.pages.page(shard, copies.roster_key(saved.id), Roster)


def existing(
    context: StepContext, saved: Saved, key: str, *, even_retired: bool = False
) -> LiveSpawner | None:
    """The copy with that key, if it has been taken up."""
    shard = context.shards[context.home((saved.id, key))]
    state = context.pages.copy_page(shard, saved.id, key).copies.get(key)
    found = state and state.is_copy and (even_retired or not state.retired)
    return context.peek((saved.id, key)) if found else None


def shards_of(context: StepContext, saved: Saved, scene: str | None) -> list[Shard]:
    """Those that may hold its copies, in one scene or in all."""
    if scene is None or saved.spawner.kind_of_copy == "place":
        return context.all_shards()
    return [context.pages.scene_shard(scene)]


def stored(context: StepContext, saved: Saved, shards: Iterable[Shard]) -> list[LiveSpawner]:
    """By key, and retired ones too."""
    homes = {key: shard for shard in shards for key in context.pages.copies_in(shard, saved.id)}
    return [context.peek_copy(saved.id, key, homes[key]) for key in sorted(homes)]


def copies_of(context: StepContext, saved: Saved, scene: str | None = None) -> list[LiveSpawner]:
    """By key, in one scene or in all."""
    return [
        each
        for each in stored(context, saved, shards_of(context, saved, scene))
        if each.state.is_copy and not each.state.retired and scene in (None, each.blueprint.scene)
    ]


def note_watching(context: StepContext, spawner: LiveSpawner, watching: bool) -> None:
    """A topic goes only to the copies on the roster, so those that sleep cost nothing."""
    saved, state = spawner.blueprint.saved, spawner.state
    watching = watching and not state.asleep and saved.id in context.dependencies.with_topics
    if spawner.copy is not None and watching != state.on_roster:
        state.on_roster, listed = watching, roster(context, saved, spawner.shard).watching
        if watching:
            listed[spawner.copy] = None
        else:
            listed.pop(spawner.copy, None)


def watching(context: StepContext, saved: Saved, scene: str | None) -> list[LiveSpawner]:
    keys = (k for s in shards_of(context, saved, scene) for k in roster(context, saved, s).watching)
    refs = [(saved.id, key) for key in sorted(keys) if scene in (None, copies.scene_in(key))]
    context.read_spawners(refs)
    return [context.peek(ref) for ref in refs]

"""Counting a type over a whole instance without holding all of its shards.

The counts are those of the types under an `in_instance` limit or cap. They are made once from the
scenes, with all shards in hand, and again after each save or change of version. From then on a
step adds what it has changed, and wakes the spawners that wait for room.
"""

from collections import Counter

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import InstanceCounts
from spawnworker.engine.spawning import census


def of_instance(context: StepContext) -> InstanceCounts:
    """Up to date with all that the step has done."""
    if context.pending.counted:
        take_in_changes(context)
    if context.head.counted_under != _playing(context):
        _recount(context)
    return _stored(context)


def wait_for_room(context: StepContext, spawner: LiveSpawner) -> None:
    of_instance(context).waiting[spawner.ref] = spawner.shard.number
    spawner.shard.head.awaits_room = True


def take_in_changes(context: StepContext) -> None:
    """An object that only moved has changed nothing, so it locks no counts and wakes nobody."""
    dependencies, changes = context.dependencies, context.pending.counted
    in_scenes, top_level, everything = Counter[tuple[str, str]](), Counter[str](), Counter[str]()
    for (scene, type, inside), change in changes.items():
        in_scenes[scene, type] += change
        if type in dependencies.counted_in_instance:
            everything[type] += change
            top_level[type] += 0 if inside else change
    changes.clear()
    for (scene, type), change in in_scenes.items():
        if change < 0 and type in dependencies.caps:
            context.wake_all(context.pages.scene(scene).waiting_for_room)
    net = [*top_level.values(), *everything.values()]
    if not any(net):
        return
    if context.head.counted_under != _playing(context):
        _recount(context)
        return
    counts = _stored(context)
    for totals, changed in ((counts.top_level, top_level), (counts.everything, everything)):
        for type, change in changed.items():
            totals[type] = totals.get(type, 0) + change
    if min(net) < 0:
        _wake_waiting(context, counts)


def answer_wake_ups(context: StepContext) -> None:
    """Wake those of these shards' spawners for which another shard has made room."""
    if not any(
        shard.head.awaits_room or shard.head.owes_wake_up for shard in context.shards.values()
    ):
        return
    counts = _stored(context)
    for id, number in list(counts.woken.items()):
        if number in context.shards:
            del counts.woken[id]
            context.wake(context.peek(id))
    for number, shard in context.shards.items():
        shard.head.awaits_room = number in counts.waiting.values()


def _playing(context: StepContext) -> tuple[int, int]:
    return context.rulebook.revision.number, context.version


def _stored(context: StepContext) -> InstanceCounts:
    head = context.head
    if head.shards > 1:
        return context.shared.of_instance()
    head.counts = head.counts or InstanceCounts()
    return head.counts


def _recount(context: StepContext) -> None:
    census.complete(context)
    shards = context.all_shards()
    counts, types = _stored(context), context.dependencies.counted_in_instance
    top_level, inside = Counter[str](), Counter[str]()
    for scene in context.every_scene():
        top_level.update({type: n for type, n in scene.counts.items() if type in types})
        inside.update({type: n for type, n in scene.contents.items() if type in types})
    counts.top_level, counts.everything = dict(top_level), dict(top_level + inside)
    if context.head.counted_under is None:
        # Shard format 1 did not note who waits.
        for spawner in context.peek_all(context.dependencies.limited_in_instance):
            if spawner.state.held:
                context.wake(spawner)
    for shard in shards:
        shard.head.counted_under = _playing(context)
    _wake_waiting(context, counts)


def _wake_waiting(context: StepContext, counts: InstanceCounts) -> None:
    for id, number in counts.waiting.items():
        if number in context.shards:
            context.wake(context.peek(id))
        else:
            counts.woken[id] = number
    counts.waiting = {}

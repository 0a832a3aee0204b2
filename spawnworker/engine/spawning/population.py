"""Objects entering and leaving the world, with every count and seat that they touch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model.topics import FreedRoom, Kill, Life, ObjectCount
from spawnworker.definition.revision import Revision
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.events import ObjectView, Reason, Removed, Spawned
from spawnworker.engine.model.ledger import SPAWNED
from spawnworker.engine.model.state import Shard, Thing, page_number_of
from spawnworker.engine.rules.blueprint import root_of
from spawnworker.engine.spawning import cooldowns, seats, spots, triggers

_NO_PROPS: dict[str, Any] = {}


def view(thing: Thing, spawner: str | None, spawned_at: str) -> ObjectView:
    return ObjectView(
        thing.id,
        thing.type,
        thing.created_by,
        spawned_at,
        thing.props or _NO_PROPS,
        thing.scene,
        spawner,
        thing.at,
        None if thing.expires_at is None else rfc3339(thing.expires_at),
        thing.place,
        thing.z_range,
        thing.heading,
        thing.roams,
        thing.approved,
        thing.parent,
        thing.slot,
        thing.owner,
    )


def view_in(revision: Revision, thing: Thing) -> ObjectView:
    spawner = None if thing.spawner is None else revision.spawners[thing.spawner].name
    return view(thing, spawner, rfc3339(thing.spawned_at))


def count(context: StepContext, scene: str, type: str, change: int, inside: bool = False) -> None:
    """Change the number of a scene's top-level objects of a type, or of those inside others."""
    pages, dependencies = context.pages, context.dependencies
    if not inside or context.head.scenes_complete:
        if pages.holds_scene(scene) or type in dependencies.counted_in_scenes:
            pages.count(scene, type, inside, change)
        else:
            loose = context.head.loose_counts
            loose[scene, type, inside] = loose.get((scene, type, inside), 0) + change
    if type in dependencies.tallied:
        context.pending.counted[scene, type, inside] += change
    if not inside and type in dependencies.watched_types:
        context.wake(ObjectCount(scene, type))
        if change < 0:
            context.wake(FreedRoom(scene, type))


def enter(
    context: StepContext,
    shard: Shard,
    spawner: LiveSpawner | None,
    things: list[Thing],
    on_spawn: tuple[str, ...],
) -> None:
    """Put new objects into the world. They are alike in type, scene and parent."""
    first, number, stamp = things[0], len(things), context.clock.stamp
    name = spawner.blueprint.name if spawner else None
    holder = spawner.state if spawner and not first.packed else None
    context.ids.assign(shard, things, holder)
    if holder is not None:
        if not holder.live:
            context.wake(Life(name or "", first.copy))
        holder.live += number
        shard.ledger.shifts.append((context.clock.time, name or "", number))
    count(context, first.scene, first.type, number, first.parent is not None)
    shard.live += number
    shard.spawned += number
    shard.ledger.count(context.clock.time, name or "", things, SPAWNED)
    events = shard.events
    for thing in things:
        events.append(Spawned(stamp, view(thing, name, stamp), on_spawn))


def disown(context: StepContext, things: Sequence[Thing], in_play: bool = True) -> None:
    """Take objects that are alike from their spawner. Each that held a seat is a loss.

    Only what happens `in_play` clears a spawner: not a despawn or an edit.
    """
    first, number = things[0], len(things)
    if first.spawner is not None and not first.packed:
        # Most expiries change none of their spawner's plans.
        spawner = (context.spawner if first.seated else context.peek)(first.whose)
        state, page = spawner.state, page_number_of(first.id)
        state.pages[page] -= number
        if not state.pages[page]:
            del state.pages[page]
        state.live -= number
        spawner.shard.ledger.shifts.append((context.clock.time, spawner.blueprint.name, -number))
        if not state.live:
            context.wake(Life(spawner.blueprint.name, spawner.copy))
        if first.seated:
            seats.vacate(context, spawner, root_of(first.rule), things)
        if state.owed or spawner.definition.limits.per_player:
            context.wake(spawner)
        if in_play and not state.live:
            triggers.lose_last(context, spawner)
    for thing in things:
        if thing.cooldowns and thing.spawner is not None:
            cooldowns.start(context, context.peek(thing.whose), thing)
        thing.spawner, thing.seated = None, False


def detach(context: StepContext, things: Sequence[Thing]) -> None:
    """Take objects that are alike out of their scene's count, and out of their parent."""
    first = things[0]
    count(context, first.scene, first.type, -len(things), first.parent is not None)
    if first.parent is not None:
        for parent in context.pages.find([first.parent]).values():
            context.pending.take_out(parent, (thing.id for thing in things))


def attach(context: StepContext, thing: Thing, parent: Thing | None) -> None:
    thing.parent = None if parent is None else parent.id
    count(context, thing.scene, thing.type, 1, parent is not None)
    if parent is not None:
        context.pending.put_in(parent, thing.id)


def remove(
    context: StepContext,
    things: Iterable[Thing],
    reason: Reason,
    by: str | None = None,
    *,
    comes_back: bool = False,
) -> None:
    """Remove those of these objects that are still there, each with its contents."""
    in_play = reason not in ("despawned", "edited") and not comes_back
    for alike in _in_groups(things):
        detach(context, alike)
        inside = [child for thing in alike if thing.children for child in context.contents(thing)]
        if reason == "reported" and context.dependencies.listeners:
            context.wake(Kill(alike[0].scene, alike[0].type), len(alike))
        _bury(context, alike, reason, by, in_play)
        for children in _in_groups(inside) if inside else ():
            context.fence(children[0].id, children[0].parent)
            count(context, children[0].scene, children[0].type, -len(children), True)
            _bury(context, children, "parent", by, in_play)


def _in_groups(things: Iterable[Thing]) -> Iterator[list[Thing]]:
    """The live ones, in order, with neighbours together if they leave the same counts and page."""
    for _, neighbours in groupby(things, _likeness):
        if alike := [thing for thing in neighbours if thing.removed_at is None]:
            yield alike


def _likeness(t: Thing) -> object:
    return (
        t.id[:-2],
        t.spawner,
        t.placed_by,
        t.rule,
        t.type,
        t.scene,
        t.parent,
        t.packed,
        t.seated,
        t.copy,
    )


def _bury(
    context: StepContext, alike: list[Thing], reason: Reason, by: str | None, in_play: bool
) -> None:
    disown(context, alike, in_play)
    shard, time, stamp = (
        context.pages.shard_of(alike[0].id),
        context.clock.time,
        context.clock.stamp,
    )
    shard.live -= len(alike)
    placed_by = alike[0].placed_by
    spawner = None if placed_by is None else context.rulebook.revision.spawners[placed_by].name
    shard.ledger.removed(time, spawner or "", alike, reason)
    for thing in alike:
        if thing.spot is not None:
            spots.release(context, thing)
        thing.removed_at, thing.reason, thing.removed_by = time, reason, by
        shard.events.append(
            Removed(stamp, thing.id, reason, thing.scene, thing.type, spawner, by, thing.owner)
        )

"""Objects entering and leaving the world, with every count and seat that they touch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model.topics import FreedRoom, Life, ObjectCount
from spawnworker.definition.revision import Revision
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.events import ObjectView, Reason, Removed, Spawned
from spawnworker.engine.model.ledger import SPAWNED
from spawnworker.engine.model.state import Shard, Thing, page_number_of
from spawnworker.engine.rules.blueprint import root_of
from spawnworker.engine.spawning import seats, spots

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
    )


def view_in(revision: Revision, thing: Thing) -> ObjectView:
    spawner = None if thing.spawner is None else revision.spawners[thing.spawner].name
    return view(thing, spawner, rfc3339(thing.spawned_at))


def count(context: StepContext, scene: str, type: str, change: int) -> None:
    """Change the number of a scene's top-level objects of a type."""
    counts = context.pages.scene(scene).counts
    if number := counts.get(type, 0) + change:
        counts[type] = number
    else:
        counts.pop(type, None)
    if type in context.rulebook.dependencies.watched_types:
        context.wake(ObjectCount(scene, type))
        if change < 0:
            context.wake(FreedRoom(scene, type))
            context.wake(FreedRoom(None, type))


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
            context.wake(Life(name or ""))
        holder.live += number
        shard.ledger.shifts.append((context.clock.time, name or "", number))
    if first.parent is None:
        count(context, first.scene, first.type, number)
    shard.live += number
    shard.spawned += number
    shard.ledger.count(context.clock.time, name or "", things, SPAWNED)
    for thing in things:
        shard.events.append(Spawned(stamp, view(thing, name, stamp), on_spawn))


def disown(context: StepContext, things: Sequence[Thing]) -> None:
    """Take objects that are alike from their spawner. Each that held a seat is a loss."""
    first, number = things[0], len(things)
    if first.spawner is not None and not first.packed:
        # Most expiries change none of their spawner's plans.
        spawner = (context.spawner if first.seated else context.peek)(first.spawner)
        state, page = spawner.state, page_number_of(first.id)
        state.pages[page] -= number
        if not state.pages[page]:
            del state.pages[page]
        state.live -= number
        spawner.shard.ledger.shifts.append((context.clock.time, spawner.blueprint.name, -number))
        if not state.live:
            context.wake(Life(spawner.blueprint.name))
        if first.seated:
            seats.vacate(context, spawner, root_of(first.rule), things)
        if state.owed:
            context.wake(spawner)
    for thing in things:
        thing.spawner, thing.seated = None, False


def detach(context: StepContext, things: Sequence[Thing]) -> None:
    """Take objects that are alike out of their parent or, with none, out of their scene's count."""
    first = things[0]
    if first.parent is None:
        count(context, first.scene, first.type, -len(things))
    else:
        for parent in context.pages.find([first.parent]).values():
            context.pending.take_out(parent, (thing.id for thing in things))


def attach(context: StepContext, thing: Thing, parent: Thing | None) -> None:
    thing.parent = None if parent is None else parent.id
    if parent is None:
        count(context, thing.scene, thing.type, 1)
    else:
        context.pending.put_in(parent, thing.id)


def contents(context: StepContext, thing: Thing) -> list[Thing]:
    """Everything inside an object, parents first."""
    found: list[Thing] = []
    ids = context.pending.children(thing)
    while ids:
        level = context.pages.find(ids).values()
        found += level
        ids = [id for child in level for id in context.pending.children(child)]
    return found


def remove(
    context: StepContext, things: Iterable[Thing], reason: Reason, by: str | None = None
) -> None:
    """Remove those of these objects that are still there, each with its contents."""
    for alike in _in_groups(things):
        detach(context, alike)
        inside = [child for thing in alike if thing.children for child in contents(context, thing)]
        _bury(context, alike, reason, by)
        for children in _in_groups(inside) if inside else ():
            context.fence(children[0].id, children[0].parent)
            _bury(context, children, "parent", by)


def _in_groups(things: Iterable[Thing]) -> Iterator[list[Thing]]:
    """The live ones, in order, with neighbours together if they leave the same counts and page."""
    for _, neighbours in groupby(things, _likeness):
        if alike := [thing for thing in neighbours if thing.removed_at is None]:
            yield alike


def _likeness(t: Thing) -> object:
    return t.id[:-2], t.spawner, t.placed_by, t.rule, t.type, t.scene, t.parent, t.packed, t.seated


def _bury(context: StepContext, alike: list[Thing], reason: Reason, by: str | None) -> None:
    disown(context, alike)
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
        shard.events.append(Removed(stamp, thing.id, reason, thing.scene, thing.type, spawner, by))

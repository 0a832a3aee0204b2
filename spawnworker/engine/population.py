"""Objects entering and leaving the world, with every count and seat that they touch."""

from collections.abc import Iterable
from typing import Any

from spawnworker.definition.revision import Revision
from spawnworker.engine import seats
from spawnworker.engine.blueprint import root_of
from spawnworker.engine.calendar import rfc3339
from spawnworker.engine.events import ObjectView, Reason, Removed, Spawned
from spawnworker.engine.state import Shard, Thing, page_number_of
from spawnworker.engine.turn import Copy, Turn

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


def count(turn: Turn, scene: str, type: str, change: int) -> None:
    """Change the number of a scene's top-level objects of a type."""
    counts = turn.scene(scene).counts
    if number := counts.get(type, 0) + change:
        counts[type] = number
    else:
        counts.pop(type, None)
    if type in turn.rulebook.watched_types:
        turn.changed["count", scene, type] = None
        if change < 0:
            turn.changed["room", scene, type] = turn.changed["room", None, type] = None


def enter(
    turn: Turn, shard: Shard, copy: Copy | None, things: list[Thing], on_spawn: tuple[str, ...]
) -> None:
    """Put new objects into the world. They are alike in type, scene and parent."""
    first, number, stamp = things[0], len(things), turn.stamp
    spawner = copy.blueprint.name if copy else None
    holder = copy.state if copy and not first.packed else None
    turn.shelve(shard, things, holder)
    if holder is not None:
        if not holder.live:
            turn.changed["alive", None, spawner or ""] = None
        holder.live += number
    if first.parent is None:
        count(turn, first.scene, first.type, number)
    shard.live += number
    shard.spawned += number
    for thing in things:
        shard.events.append(Spawned(stamp, view(thing, spawner, stamp), on_spawn))


def disown(turn: Turn, thing: Thing) -> None:
    """Take an object from its spawner. If it held a seat, that is a loss."""
    if thing.spawner is not None and not thing.packed:
        copy = turn.stirred[thing.spawner] = turn.copy(thing.spawner)
        state, page = copy.state, page_number_of(thing.id)
        state.pages[page] -= 1
        if not state.pages[page]:
            del state.pages[page]
        state.live -= 1
        if not state.live:
            turn.changed["alive", None, copy.blueprint.name] = None
        if thing.seated:
            seats.vacate(turn, copy, root_of(thing.rule))
        if state.owed:
            state.recheck = turn.time
    thing.spawner, thing.seated = None, False


def detach(turn: Turn, thing: Thing) -> None:
    """Take an object out of its parent or, if it has none, out of its scene's count."""
    if thing.parent is None:
        count(turn, thing.scene, thing.type, -1)
    else:
        for parent in turn.find([thing.parent]).values():
            parent.children = [id for id in parent.children or () if id != thing.id] or None


def attach(turn: Turn, thing: Thing, parent: Thing | None) -> None:
    thing.parent = None if parent is None else parent.id
    if parent is None:
        count(turn, thing.scene, thing.type, 1)
    elif parent.children is None:
        parent.children = [thing.id]
    else:
        parent.children.append(thing.id)


def contents(turn: Turn, thing: Thing) -> list[Thing]:
    """Everything inside an object, parents first."""
    found: list[Thing] = []
    ids = thing.children
    while ids:
        level = turn.find(ids).values()
        found += level
        ids = [id for child in level for id in child.children or ()]
    return found


def remove(turn: Turn, things: Iterable[Thing], reason: Reason, by: str | None = None) -> None:
    """Remove those of these objects that are still there, each with its contents."""
    for thing in things:
        if thing.removed_at is None:
            detach(turn, thing)
            inside = contents(turn, thing) if thing.children else ()
            _bury(turn, thing, reason, by)
            for child in inside:
                _bury(turn, child, "parent", by)


def _bury(turn: Turn, thing: Thing, reason: Reason, by: str | None) -> None:
    disown(turn, thing)
    thing.removed_at, thing.reason, thing.removed_by = turn.time, reason, by
    shard = turn.shard_of(thing)
    shard.live -= 1
    shard.events.append(Removed(turn.stamp, thing.id, reason, thing.scene))

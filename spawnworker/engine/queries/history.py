"""An object's past, as its record tells it."""

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Revision
from spawnworker.engine.model.state import Thing
from spawnworker.engine.model.views import Happening, ObjectHistory
from spawnworker.engine.spawning.population import view_in


def history_of(revision: Revision, thing: Thing) -> ObjectHistory:
    birth = Happening("spawned", rfc3339(thing.spawned_at))
    if thing.placed_by is not None:
        birth.spawner = revision.spawners[thing.placed_by].name
        birth.run = None if thing.birth else thing.run
    if thing.birth is not None:
        birth.cause = thing.birth.cause
        if birth.cause == "load":
            birth.by = thing.birth.of
        else:
            birth.lost = thing.birth.of
    history = [birth]
    for trace in thing.traces or ():
        if trace.whereabouts is not None:
            moved = Happening("moved", rfc3339(trace.time), by=trace.by)
            moved.scene, moved.place, moved.at, moved.parent = trace.whereabouts
            history.append(moved)
        elif trace.updated:
            history.append(Happening("updated", rfc3339(trace.time), by=trace.by))
        else:
            birth.by = trace.by
    if thing.removed_at is not None:
        time = rfc3339(thing.removed_at)
        history.append(Happening("removed", time, by=thing.removed_by, reason=thing.reason))
    return ObjectHistory(view_in(revision, thing), thing.removed_at is None, history)

"""A snapshot and the events after its cursor are exactly the live objects."""

from msgspec import Struct

from spawnworker.engine.model.events import ObjectView
from spawnworker.engine.spawning.population import view_in
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.reading import ends_of
from spawnworker.store.database import transaction
from spawnworker.store.instances import not_running, touch
from spawnworker.store.objects import Filter, live_things


class Snapshot(Struct):
    """The live objects at one moment, parents first, and the cursor for what happens next."""

    objects: list[ObjectView]
    cursor: str


def snapshot(
    backend: Backend,
    game: str,
    instance: str,
    *,
    scene: str | None = None,
    type: str | None = None,
    spawner: str | None = None,
) -> Snapshot:
    with transaction(backend.db, snapshot=True) as connection:
        _, revision = backend.games.find(connection, game)
        end = ends_of(connection, game, [instance]).get(instance)
        if end is None:
            raise not_running(game, instance)
        # The objects of a deleted spawner keep its name, which another may have taken since.
        namesakes = (saved.id for saved in revision.spawners.values() if saved.name == spawner)
        things = [
            thing
            for id in ([None] if spawner is None else namesakes)
            for thing in live_things(connection, end.instance_id, Filter(scene, type, id))
        ]
    if end.may_idle:
        with transaction(backend.db) as connection:
            touch(connection, [end.instance_id])
    views = [view_in(revision, thing) for thing in things]
    return Snapshot(views, str(Cursor(end.instance_id, end.marks)))

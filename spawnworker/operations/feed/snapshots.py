"""A snapshot and the events after its cursor are exactly the live objects."""

from msgspec import Struct

from spawnworker.engine.model.events import ObjectView
from spawnworker.engine.spawning.population import view_in
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.reading import ends_of
from spawnworker.store.database import transaction
from spawnworker.store.instances import not_running, touch
from spawnworker.store.shards import live_things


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
        things = live_things(connection, end.instance_id, scene)
    if end.may_idle:
        with transaction(backend.db) as connection:
            touch(connection, [end.instance_id])
    views = [view_in(revision, thing) for thing in things if type in (None, thing.type)]
    if spawner is not None:
        views = [view for view in views if view.spawner == spawner]
    return Snapshot(views, str(Cursor(end.instance_id, end.marks)))

"""A snapshot and the events after its cursor are exactly the live objects."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.definition.revision import Revision
from spawnworker.engine.model.events import ObjectView
from spawnworker.engine.model.state import Thing
from spawnworker.engine.spawning.population import view_in
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.reading import ends_of
from spawnworker.store.database import transaction
from spawnworker.store.feed import FeedEnd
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
    player: str | None = None,
) -> Snapshot:
    with one_moment(backend, game, instance) as (connection, revision, end):
        wanted = Filter(scene, type, ids_named(spawner, revision), player)
        return as_snapshot(live_things(connection, end.instance_id, wanted), revision, end)


@contextmanager
def one_moment(
    backend: Backend, game: str, instance: str
) -> Iterator[tuple[Connection, Revision, FeedEnd]]:
    with transaction(backend.db, snapshot=True) as connection:
        _, revision = backend.games.find(connection, game)
        end = ends_of(connection, game, [instance]).get(instance)
        if end is None:
            raise not_running(game, instance)
        yield connection, revision, end
    if end.may_idle:
        with transaction(backend.db) as connection:
            touch(connection, [end.instance_id])


def ids_named(spawner: str | None, revision: Revision) -> frozenset[int] | None:
    """The objects of a deleted spawner keep its name, which another may have taken since."""
    if spawner is None:
        return None
    return frozenset([saved.id for saved in revision.spawners.values() if saved.name == spawner])


def as_snapshot(things: Iterable[Thing], revision: Revision, end: FeedEnd) -> Snapshot:
    views = [view_in(revision, thing) for thing in things]
    return Snapshot(views, str(Cursor(end.instance_id, end.marks)))

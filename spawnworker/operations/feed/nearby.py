"""The objects near a point.

Pages follow the order in which objects were made, and an index by position would tax every spawn
of every game. So a web process that is asked about a scene keeps its objects' positions, and before
each answer it reads the feed up to that moment. The objects themselves come from their pages.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.definition.geometry import distance
from spawnworker.engine.model.events import At
from spawnworker.engine.model.state import Thing
from spawnworker.errors import Invalid
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import MOST_EVENTS, Page, Wanted
from spawnworker.operations.feed.positions import Positions
from spawnworker.operations.feed.reading import read_to
from spawnworker.operations.feed.snapshots import Snapshot, as_snapshot, ids_named, one_moment
from spawnworker.store.feed import FeedEnd
from spawnworker.store.objects import Filter, live_things, things_by_id

# In one process. A position takes about 300 bytes.
MOST_POSITIONS = 1_000_000
MOST_SCENES = 10_000
_READ_AT_ONCE = 1_000


class Circle(NamedTuple):
    """`centre` is x and y or, in a geo world, latitude and longitude."""

    centre: tuple[float, float]
    radius: float
    limit: int | None = None

    def at(self, *, geo: bool) -> At:
        if not geo:
            return self.centre
        lat, lon = self.centre
        if abs(lat) > 90 or abs(lon) > 180:
            raise Invalid("In this world `near` is LAT,LON: -90 to 90, and -180 to 180.")
        return {"lat": lat, "lon": lon}


class _Change(Struct):
    """As much of an event, or of its object, as tells where the object is."""

    kind: str = ""
    id: str = ""
    scene: str | None = None
    parent: str | None = None
    at: At | None = None
    object: "_Change | None" = None


_read_changes = msgspec.json.Decoder(_Change).decode_lines


class SceneMap:
    """Where a scene's top-level objects were, as of a cursor."""

    def __init__(self, scene: str) -> None:
        # Take it before the transaction begins, so that no reader sees an earlier moment than this.
        self.lock = threading.Lock()
        self.positions = Positions()
        self._scene = scene
        self._cursor: Cursor | None = None
        self._geo = False

    def near(
        self, connection: Connection, end: FeedEnd, at: At, circle: Circle, wanted: Filter
    ) -> Iterator[Thing]:
        """The nearest first. `end` is that of the transaction's moment."""
        if self._geo != isinstance(at, dict):
            self._geo, self._cursor = not self._geo, None
        self._catch_up(connection, end)
        ids, start = self.positions.near(at, circle.radius), 0
        size = min(circle.limit or _READ_AT_ONCE, _READ_AT_ONCE)
        while some := ids[start : start + size]:
            for thing in things_by_id(connection, end.instance_id, len(end.marks), some):
                if wanted.admits(thing) and thing.at and distance(thing.at, at) <= circle.radius:
                    yield thing
            start, size = start + size, min(4 * size, _READ_AT_ONCE)

    def _catch_up(self, connection: Connection, end: FeedEnd) -> None:
        cursor, self._cursor = self._cursor, None  # should this be cut short
        now = Cursor(end.instance_id, end.marks)
        if cursor is not None and _events_between(cursor, now) > len(self.positions) + MOST_EVENTS:
            cursor = None  # reading the scene again is less work
        while cursor is not None and cursor != now:
            wanted = Wanted(self._scene, MOST_EVENTS)
            page = read_to(connection, {"": cursor}, {"": end}, wanted).get("")
            cursor = self._take(page) if isinstance(page, Page) else None
        if cursor is None:
            self.positions = Positions()
            for thing in live_things(connection, end.instance_id, Filter(self._scene)):
                self._note(thing)
        self._cursor = now

    def _take(self, page: Page) -> Cursor:
        for event in _read_changes(page.lines):
            if event.kind in ("spawned", "moved", "removed"):
                self._note(event.object or event)
        return page.cursor

    def _note(self, each: Thing | _Change) -> None:
        is_here = each.scene == self._scene and each.parent is None
        # An object may be left over from a version of the world with other coordinates.
        is_on_map = is_here and isinstance(each.at, dict) == self._geo
        self.positions.put(each.id, each.at if is_on_map else None)


def _events_between(earlier: Cursor, later: Cursor) -> int:
    return sum(end for end, _ in later.marks) - sum(end for end, _ in earlier.marks)


class SceneMaps:
    """Those of one process. The ones that were not asked about for longest make room."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._maps: OrderedDict[tuple[str, str, str], SceneMap] = OrderedDict()

    def of(self, game: str, instance: str, scene: str) -> SceneMap:
        address = game, instance, scene
        with self._lock:
            if address in self._maps:
                self._maps.move_to_end(address)
            else:
                held = sum([len(each.positions) for each in self._maps.values()])
                while held > MOST_POSITIONS or len(self._maps) >= MOST_SCENES:
                    held -= len(self._maps.popitem(last=False)[1].positions)
                self._maps[address] = SceneMap(scene)
            return self._maps[address]


# Each is checked against the feed whenever it is used, so all of a process's backends share them.
_maps = SceneMaps()


def snapshot_near(
    backend: Backend,
    game: str,
    instance: str,
    scene: str,
    circle: Circle,
    *,
    type: str | None = None,
    spawner: str | None = None,
    player: str | None = None,
) -> Snapshot:
    """The top-level objects whose position is in the circle, the nearest first."""
    scene_map = _maps.of(game, instance, scene)
    with scene_map.lock, one_moment(backend, game, instance) as (connection, revision, end):
        at = circle.at(geo=revision.worlds[end.version].coordinates == "geo")
        wanted = Filter(scene, type, ids_named(spawner, revision), player)
        things = list(islice(scene_map.near(connection, end, at, circle, wanted), circle.limit))
    return as_snapshot(things, revision, end)

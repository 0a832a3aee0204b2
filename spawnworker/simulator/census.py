"""The live objects and their comings and goings, as a game server learns them from the feed.

A script cannot move objects, so none changes its scene or its parent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from spawnworker.engine.model.events import Event, Given, ObjectView, Removed, Spawned


class Tally:
    """One type's objects so far, contents included."""

    __slots__ = ("given", "live", "peak", "removed", "spawned")

    def __init__(self) -> None:
        self.live: dict[str, ObjectView] = {}  # oldest first
        self.spawned = self.given = self.peak = 0
        self.removed = Counter[str]()  # contents count under their parent's reason


class Census:
    def __init__(self, only: str | None = None) -> None:
        """With `only`, it counts only that spawner's objects. Others can still be taken."""
        self.objects: dict[str, ObjectView] = {}  # oldest first
        self._top_level: dict[str, ObjectView] = {}
        self.types = defaultdict[str, Tally](Tally)
        self._only = only

    def follow(self, events: Iterable[Event]) -> None:
        objects, top_level, types, only = self.objects, self._top_level, self.types, self._only
        reason = "parent"
        for event in events:
            if type(event) is Spawned:
                view = event.object
                if view.parent is None:
                    top_level[view.id] = view
                if only is None or view.spawner == only:
                    tally = types[view.type]
                    objects[view.id] = tally.live[view.id] = view
                    tally.spawned += 1
                    if len(tally.live) > tally.peak:
                        tally.peak = len(tally.live)
            elif type(event) is Removed:
                if event.reason != "parent":
                    reason = event.reason
                top_level.pop(event.id, None)
                if gone := objects.pop(event.id, None):
                    tally = types[gone.type]
                    del tally.live[gone.id]
                    tally.removed[reason] += 1
            elif type(event) is Given and only in (None, event.object.spawner):
                self._count_gift(event.object)

    def rename(self, spawners: Mapping[str, str | None]) -> None:
        """Hand the objects of these spawners to their new names, or to none."""
        for view in list(self.objects.values()):
            if view.spawner is not None and view.spawner in spawners:
                renamed = structs.replace(view, spawner=spawners[view.spawner])
                for index in (self.objects, self._top_level, self.types[view.type].live):
                    if view.id in index:
                        index[view.id] = renamed

    def matching(self, type: str | None, scene: str | None, spawner: str | None) -> Iterator[str]:
        """The ids of live objects, oldest first. Contents match only when asked for by type."""
        views = self._top_level if type is None else self.types.get(type, Tally()).live
        if scene is None and spawner is None:
            return iter(views)
        in_scene = (view for view in views.values() if scene in (None, view.scene))
        return (view.id for view in in_scene if spawner in (None, view.spawner))

    def _count_gift(self, gift: ObjectView) -> None:
        self.types[gift.type].given += 1
        for inside in gift.contents or ():
            self._count_gift(inside)

"""The live objects and their comings and goings, as a game server learns them from the feed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from spawnworker.engine.events import Event, Given, Moved, ObjectView, Removed, Spawned


class Tally:
    """One type's objects so far, contents included."""

    __slots__ = ("given", "live", "peak", "removed", "spawned")

    def __init__(self) -> None:
        self.live: dict[str, ObjectView] = {}  # oldest first
        self.spawned = self.given = self.peak = 0
        self.removed = Counter[str]()  # contents count under their parent's reason


class Census:
    def __init__(self, only: str | None = None) -> None:
        """With `only`, it overlooks all but that spawner's objects."""
        self.objects: dict[str, ObjectView] = {}  # oldest first
        self.types = defaultdict[str, Tally](Tally)
        self._only = only

    def follow(self, events: Iterable[Event]) -> None:
        objects, types, only = self.objects, self.types, self._only
        reason = "parent"
        for event in events:
            if type(event) is Spawned:
                view = event.object
                if only is None or view.spawner == only:
                    tally = types[view.type]
                    objects[view.id] = tally.live[view.id] = view
                    tally.spawned += 1
                    if len(tally.live) > tally.peak:
                        tally.peak = len(tally.live)
            elif type(event) is Removed:
                if event.reason != "parent":
                    reason = event.reason
                if gone := objects.pop(event.id, None):
                    tally = types[gone.type]
                    del tally.live[gone.id]
                    tally.removed[reason] += 1
            elif type(event) is Given and only in (None, event.object.spawner):
                self._count_gift(event.object)
            elif type(event) is Moved and event.id in objects:
                self._change(objects[event.id], scene=event.scene, parent=event.parent)

    def rename(self, spawners: Mapping[str, str | None]) -> None:
        """Hand the objects of these spawners to their new names, or to none."""
        for view in list(self.objects.values()):
            if view.spawner is not None and view.spawner in spawners:
                self._change(view, spawner=spawners[view.spawner])

    def matching(self, type: str | None, scene: str | None, spawner: str | None) -> Iterator[str]:
        """The ids of live objects, oldest first. Contents match only when asked for by type."""
        if type is None:
            views: Iterable[ObjectView] = (v for v in self.objects.values() if v.parent is None)
        elif type not in self.types:
            return iter(())
        elif scene is None and spawner is None:
            return iter(self.types[type].live)
        else:
            views = self.types[type].live.values()
        return (v.id for v in views if scene in (None, v.scene) and spawner in (None, v.spawner))

    def _count_gift(self, gift: ObjectView) -> None:
        self.types[gift.type].given += 1
        for inside in gift.contents or ():
            self._count_gift(inside)

    def _change(self, view: ObjectView, **changes: str | None) -> None:
        changed = structs.replace(view, **changes)
        self.objects[view.id] = self.types[view.type].live[view.id] = changed

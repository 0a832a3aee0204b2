"""A live copy of one instance's objects."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, Generic, TypeVar, Unpack

from msgspec import convert, structs

from spawnworker.client import changes
from spawnworker.client.changes import Change
from spawnworker.client.data import GameObject, Json, Receipt, Report
from spawnworker.client.difference import POSITION, difference
from spawnworker.client.errors import ClientError, NotFound
from spawnworker.client.instance import Instance
from spawnworker.client.modes import AnyMode
from spawnworker.client.outbox import Outbox, Post

Kind = TypeVar("Kind", bound=Change)
Callback = Callable[[Kind], object]


class Mirror(Generic[AnyMode]):
    """Made by `Game.mirror`, and kept up to date by `Game.follow` or `Game.poll`."""

    def __init__(self, instance: Instance[AnyMode], post: Post) -> None:
        self.instance = instance
        self.cursor: str | None = None  # None until a snapshot is taken, and once it is stale.
        self.stopped = False
        self.outbox = Outbox(instance, post)
        self._objects: dict[str, GameObject] = {}
        self._callbacks: list[tuple[type[Change], Callback[Any]]] = []
        self._undelivered: deque[Json] = deque()
        self._has_synced = False

    @property
    def objects(self) -> Mapping[str, GameObject]:
        """The live objects by id. They change just before each callback, on its thread."""
        return self._objects

    def on(self, kind: type[Kind]) -> Callable[[Callback[Kind]], Callback[Kind]]:
        """A decorator: call the function with each change of that kind. `Change` means all."""

        def register(callback: Callback[Kind]) -> Callback[Kind]:
            self._callbacks.append((kind, callback))
            return callback

        return register

    def report(self, **report: Unpack[Report]) -> Future[Receipt]:
        """Queue a report for the next batch, from any thread. Player counts are then kept fresh."""
        if not self.stopped:
            return self.outbox.put(report)
        too_late: Future[Receipt] = Future()
        too_late.set_exception(ClientError(f"{self.instance.name} is no longer followed."))
        return too_late

    # What follows is for the Follower, which reads the feeds of all of a game's mirrors at once.

    async def take_snapshot(self) -> None:
        try:
            snapshot = await Instance.snapshot.coroutine(self.instance)
        except NotFound:
            self.receive({"error": "stopped"})
            if self._has_synced:
                return
            raise  # More likely a mistyped name than a stopped instance.
        fresh = {each.id: each for each in snapshot.objects}
        self._undelivered += difference(self._objects, fresh, "missed")
        self._undelivered.append({"kind": "synced", "first": not self._has_synced})
        self.cursor, self._has_synced = snapshot.cursor, True
        self.outbox.renew_soon()  # This may be a new instance, which knows of no players.

    def receive(self, feed: Json) -> None:
        if "error" not in feed:
            self._undelivered += feed["events"]
            self.cursor = feed["cursor"]
        elif feed["error"] == "stale":
            self.cursor = None
        else:
            self._undelivered += difference(self._objects, {}, "stopped")
            self._undelivered.append({"kind": "stopped"})
            self.stopped = True

    @property
    def has_news(self) -> bool:
        return bool(self._undelivered)

    async def deliver(self, most: float = math.inf) -> int:
        """Returns how many changes it made. If a callback raises, the later ones wait here."""
        made = 0
        while self._undelivered and made < most:
            made += 1
            change = self._apply(self._undelivered.popleft())
            for kind, callback in self._callbacks:
                if isinstance(change, kind):
                    await self.instance.mode.settle(callback(change))
        return made

    def _apply(self, event: Json) -> Change:
        name, objects = self.instance.name, self._objects
        match event["kind"]:
            case "spawned":
                new = convert(event["object"], GameObject)
                objects[new.id] = new
                return changes.Spawned(name, event, new, tuple(event.get("on_spawn", ())))
            case "removed":
                return changes.Removed(name, event, objects.pop(event["id"]), event["reason"])
            case "moved":
                old = objects[event["id"]]
                new = objects[old.id] = _moved(old, event)
                return changes.Moved(name, event, new, old)
            case "updated":
                old = objects[event["id"]]
                new = objects[old.id] = structs.replace(old, props=event["props"])
                return changes.Updated(name, event, new, old)
            case "given":
                gift = convert(event["object"], GameObject)
                return changes.Given(name, event, gift, event["player"])
            case "announced":
                about = event["spawner"], event["scene"], event["due_at"], event.get("copy")
                return changes.Announced(name, event, *about)
            case "synced":
                return changes.Synced(name, event, event["first"])
            case "stopped":
                return changes.Stopped(name, event)
        return Change(name, event)  # A kind from a newer server.


def _moved(old: GameObject, event: Json) -> GameObject:
    if "object" in event:
        return structs.replace(convert(event["object"], GameObject), props=old.props)
    position = {field: event.get(field) for field in POSITION}
    return structs.replace(old, slot=None, z_range=None, **position)

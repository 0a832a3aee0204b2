"""The calls on one instance. Each is one request, tried again until the server answers."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Unpack, cast

from msgspec import convert

from spawnworker.client.data import (
    FeedPage,
    GameObject,
    InstanceView,
    Json,
    Origin,
    Player,
    Point,
    Receipt,
    Report,
    Snapshot,
    SpawnerStatus,
    StartOptions,
)
from spawnworker.client.errors import ClientError
from spawnworker.client.modes import AnyMode, call
from spawnworker.client.resource import Resource, spawner_path
from spawnworker.client.wire import present, segment


class Instance(Resource[AnyMode]):
    """Made by `Game.instance`."""

    @call
    async def start(self, **options: Unpack[StartOptions]) -> InstanceView:
        """Start it, unless it runs already. Returns once its first objects are in place."""
        return cast(InstanceView, await self._ask("PUT", "", options))

    @call
    async def describe(self) -> InstanceView:
        return cast(InstanceView, await self._ask("GET"))

    @call
    async def stop(self) -> None:
        """Stop it. It is kept for a while, in which `revive` brings it back."""
        await self._ask("DELETE")

    @call
    async def revive(self, id: int | None = None) -> InstanceView:
        """Bring it back whole: by default, the last that was stopped under this name."""
        return cast(InstanceView, await self._ask("POST", "/revive", query={"id": id}))

    @call
    async def upgrade(self, version: int | None = None) -> InstanceView:
        """Move it to a world version: by default, the latest."""
        return cast(InstanceView, await self._ask("POST", "/upgrade", present(version=version)))

    @call
    async def snapshot(
        self,
        *,
        scene: str | None = None,
        type: str | None = None,
        spawner: str | None = None,
        player: str | None = None,
        near: Point | None = None,
        radius: float | None = None,
        limit: int | None = None,
    ) -> Snapshot:
        """`player` leaves out other players' own objects.

        With `scene`, `near` and `radius`, it holds the objects in that circle, nearest first.
        """
        centre = (near["lat"], near["lon"]) if isinstance(near, dict) else near
        query = {"scene": scene, "type": type, "spawner": spawner, "player": player}
        circle = {
            "near": centre and ",".join(map(str, centre[:2])),
            "radius": radius,
            "limit": limit,
        }
        return convert(await self._ask("GET", "/objects", query=query | circle), Snapshot)

    @call
    async def feed(
        self,
        cursor: str,
        *,
        wait: float = 0,
        scene: str | None = None,
        player: str | None = None,
        limit: int | None = None,
    ) -> FeedPage:
        """The events after a cursor, waiting up to `wait` seconds for one. A mirror does this."""
        query = {"cursor": cursor, "wait": wait, "scene": scene, "player": player, "limit": limit}
        return convert(await self._ask("GET", "/feed", query=query, wait=wait), FeedPage)

    @call
    async def history(self, object_id: str) -> Json:
        """Which run placed an object, and what has happened to it since."""
        return await self._ask("GET", f"/objects/{segment(object_id, slashes=True)}/history")

    @call
    async def report(self, **report: Unpack[Report]) -> Receipt:
        """Report at once, all or nothing. `Mirror.report` batches."""
        return await self.send_report(report, None, None)

    async def send_report(
        self, report: Mapping[str, Any], key: str | None, patience: float | None
    ) -> Receipt:
        """For the outbox, which keeps a batch's key for as long as an outage lasts."""
        answer = await self._ask("POST", "/reports", report, key=key, patience=patience)
        return convert(answer, Receipt)

    @call
    async def send_event(
        self,
        name: str,
        *,
        scene: str | None = None,
        player: Player | None = None,
        origin: Origin | None = None,
    ) -> list[GameObject]:
        """Run the spawners that wait for this event. Returns what they placed or gave."""
        event = present(name=name, scene=scene, player=player, origin=origin)
        return await self._place("/events", event)

    @call
    async def spawners(self) -> list[SpawnerStatus]:
        """Every spawner, and why it is or isn't spawning."""
        return cast(list[SpawnerStatus], (await self._ask("GET", "/spawners"))["spawners"])

    @call
    async def spawner(self, name: str, *, copy: str | None = None) -> Json:
        """One spawner or one of its copies, with its conditions, limits, timers and recent runs."""
        return await self._ask("GET", spawner_path(name), query={"copy": copy})

    @call
    async def run(self, spawner: str, *, copy: str | None = None) -> list[GameObject]:
        return await self._place(f"{spawner_path(spawner)}/run", copy=copy)

    @call
    async def pause(
        self,
        spawner: str | None = None,
        *,
        scene: str | None = None,
        type: str | None = None,
        copy: str | None = None,
    ) -> Json:
        """Pause one spawner, those of a scene or type, or all."""
        return await self._switch("pause", spawner, copy, present(scene=scene, type=type))

    @call
    async def resume(
        self,
        spawner: str | None = None,
        *,
        scene: str | None = None,
        type: str | None = None,
        copy: str | None = None,
    ) -> Json:
        return await self._switch("resume", spawner, copy, present(scene=scene, type=type))

    @call
    async def despawn(self, spawner: str, *, copy: str | None = None) -> Json:
        """Remove a spawner's objects, each as a loss."""
        return await self._ask("POST", f"{spawner_path(spawner)}/despawn", query={"copy": copy})

    @call
    async def repopulate(self, scene: str) -> list[GameObject]:
        return await self._place(f"/scenes/{segment(scene)}/repopulate")

    @call
    async def load(
        self, rule: Json, *, scene: str | None = None, player: Player | None = None
    ) -> list[GameObject]:
        """Run one rule, spelled as in a game file, in a scene or for a player."""
        return await self._place("/load", rule | present(scene=scene, player=player))

    @call
    async def move_timer(
        self, spawner: str, timer: str, due_at: datetime, *, copy: str | None = None
    ) -> Json:
        """Set the end of one of the timers that `spawner` lists. A naive time is local."""
        path = f"{spawner_path(spawner)}/timers/{segment(timer)}"
        return await self._ask(
            "PUT", path, {"due_at": due_at.astimezone().isoformat()}, query={"copy": copy}
        )

    async def _place(
        self, path: str, body: Json | None = None, copy: str | None = None
    ) -> list[GameObject]:
        answer = await self._ask("POST", path, body, query={"copy": copy})
        return convert(answer["objects"], list[GameObject])

    async def _switch(
        self, command: str, spawner: str | None, copy: str | None, selection: Json
    ) -> Json:
        if spawner is None:
            if copy is not None:
                raise ClientError("Name the spawner whose copy you mean.")
            return await self._ask("POST", f"/{command}", selection)
        if selection:
            raise ClientError("Name a spawner, or a scene and a type, but not both.")
        return await self._ask("POST", f"{spawner_path(spawner)}/{command}", query={"copy": copy})

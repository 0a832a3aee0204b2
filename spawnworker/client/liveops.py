"""The calls on a game's statistics and webhooks."""

from collections.abc import Sequence
from datetime import date
from typing import cast

from spawnworker.client.data import Json
from spawnworker.client.modes import AnyMode, call
from spawnworker.client.resource import Resource
from spawnworker.client.wire import present


class LiveOps(Resource[AnyMode]):
    """A part of `Game`."""

    @call
    async def stats(
        self,
        by: str | Sequence[str] = "type",
        *,
        since: str | date | None = None,
        until: str | date | None = None,
        type: str | None = None,
        spawner: str | None = None,
        scene: str | None = None,
        instance: str | None = None,
    ) -> Json:
        """Counts in `rows`, by type, spawner, scene, place, instance, hour or day.

        `instance` is a pattern. A time with no zone is in UTC.
        """
        query = {"from": _time(since), "until": _time(until)}
        query |= {"type": type, "spawner": spawner, "scene": scene, "instance": instance}
        query["by"] = by if isinstance(by, str) else ",".join(by)
        return await self._ask("GET", "/stats", query=query)

    @call
    async def drawn_shares(
        self, *, since: str | date | None = None, spawner: str | None = None
    ) -> list[Json]:
        """What each table has drawn, beside its exact odds."""
        query = {"from": _time(since), "spawner": spawner}
        return _items(await self._ask("GET", "/stats/tables", query=query), "tables")

    @call
    async def create_webhook(
        self,
        url: str,
        on: str | Sequence[str],
        *,
        format: str = "json",
        spawner: str | None = None,
        type: str | None = None,
        tagged: str | Sequence[str | Sequence[str]] | None = None,
        instance: str | None = None,
    ) -> Json:
        """The answer holds its `id` and, this once, its `secret`."""
        body = {"url": url, "on": [on] if isinstance(on, str) else list(on), "format": format}
        filters = present(spawner=spawner, type=type, tagged=tagged, instance=instance)
        return await self._ask("POST", "/webhooks", body | filters)

    @call
    async def webhooks(self) -> list[Json]:
        return _items(await self._ask("GET", "/webhooks"), "webhooks")

    @call
    async def deliveries(self, webhook: int) -> list[Json]:
        """Its latest attempts, newest first."""
        return _items(await self._ask("GET", f"/webhooks/{webhook:d}/deliveries"), "deliveries")

    @call
    async def test_webhook(self, webhook: int) -> str:
        """Queue a test message. Returns the id that it will have among the deliveries."""
        return str((await self._ask("POST", f"/webhooks/{webhook:d}/test"))["id"])

    @call
    async def delete_webhook(self, webhook: int) -> None:
        await self._ask("DELETE", f"/webhooks/{webhook:d}")


def _time(moment: str | date | None) -> str | None:
    return moment.isoformat() if isinstance(moment, date) else moment


def _items(answer: Json, key: str) -> list[Json]:
    return cast(list[Json], answer[key])

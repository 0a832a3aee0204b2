"""What games and instances have in common."""

from typing import Any, Generic

from spawnworker.client.data import Json
from spawnworker.client.modes import AnyMode, call
from spawnworker.client.wire import Wire, present, segment

PAGE_SIZE = 1_000


def spawner_path(name: str) -> str:
    return f"/spawners/{segment(name)}"


class Resource(Generic[AnyMode]):
    """Something with a name and a path. Making one sends nothing."""

    def __init__(self, wire: Wire[AnyMode], folder: str, name: str) -> None:
        self.name = name
        self._wire = wire
        self._path = f"{folder}/{segment(name)}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._path}>"

    @property
    def mode(self) -> AnyMode:
        return self._wire.mode

    @call
    async def set_rate(
        self,
        rate: float,
        duration: str,
        *,
        scene: str | None = None,
        type: str | None = None,
        start: str | None = None,
    ) -> Json:
        """Spawn `rate` times as often for a duration such as "2h", now or from an RFC 3339 time."""
        options = present(**{"scene": scene, "type": type, "from": start})
        return await self._ask("PUT", "/rate", {"rate": rate, "for": duration} | options)

    @call
    async def clear_rate(self, *, scene: str | None = None, type: str | None = None) -> None:
        await self._ask("DELETE", "/rate", query={"scene": scene, "type": type})

    async def _ask(self, method: str, path: str = "", body: object = None, **options: Any) -> Json:
        return await self._wire.json(method, self._path + path, body, **options)

    async def _pages(self, path: str, key: str, most: int | None, **query: Any) -> list[Json]:
        """The items of a paged list, up to `most`."""
        items: list[Json] = []
        while most is None or len(items) < most:
            page = await self._ask("GET", path, query={**query, "limit": PAGE_SIZE})
            items += page[key]
            query["after"] = page.get("next")
            if query["after"] is None:
                break
        return items[:most]

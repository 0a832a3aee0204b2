"""The calls on one game. Answers are as the API's OpenAPI document describes them."""

from spawnworker.client.data import Json
from spawnworker.client.follower import Follower
from spawnworker.client.liveops import LiveOps
from spawnworker.client.modes import AnyMode, call
from spawnworker.client.resource import spawner_path


class Game(Follower[AnyMode], LiveOps[AnyMode]):
    """Made by `Client.game`."""

    @call
    async def apply(
        self,
        file: bytes | Json,
        *,
        source: str | None = None,
        dry_run: bool = False,
        prune: bool = False,
        despawn: bool = False,
        force: bool = False,
        upgrade: bool = False,
        rename: bool = False,
    ) -> Json:
        """Save a game file: its bytes, or its data. Error messages call it `source`.

        With `rename`, the file may be written for a game of another name.
        """
        flags = _flags(
            dry_run=dry_run,
            prune=prune,
            despawn=despawn,
            force=force,
            upgrade=upgrade,
            rename=rename,
        )
        return await self._ask("PUT", "", file, query={"source": source, **flags})

    @call
    async def export(self, *, revision: int | None = None) -> Json:
        return await self._ask("GET", query={"revision": revision})

    @call
    async def export_yaml(self, *, revision: int | None = None) -> bytes:
        query = {"format": "yaml", "revision": revision}
        return (await self._wire.send("GET", self._path, query=query)).content

    @call
    async def instances(self) -> list[Json]:
        return await self._pages("/instances", "instances", None)

    @call
    async def stopped(self, *, name: str | None = None, limit: int | None = None) -> list[Json]:
        """The stopped instances that can be revived, the latest stop first."""
        return await self._pages("/stopped", "instances", limit, name=name)

    @call
    async def spawners(
        self, *, search: str | None = None, type: str | None = None, scene: str | None = None
    ) -> list[Json]:
        """`search` is words from the names of a spawner, its scene or types, or from its notes."""
        filters = {"search": search, "type": type, "scene": scene}
        return await self._pages("/spawners", "spawners", None, **filters)

    @call
    async def spawner(self, name: str) -> Json:
        """Its `definition`, and the `revision` to name when saving an edit of it."""
        answer = await self._wire.send("GET", self._path + spawner_path(name))
        definition = self._wire.read(answer)
        return {"definition": definition, "revision": int(answer.headers["ETag"].strip('W/"'))}

    @call
    async def save_spawner(
        self, name: str, definition: Json, *, revision: int | None = None
    ) -> Json:
        """Add a spawner, or replace the one that was read at `revision`."""
        return await self._ask("PUT", spawner_path(name), definition, headers=_if_match(revision))

    @call
    async def delete_spawner(
        self,
        name: str,
        *,
        despawn: bool = False,
        revision: int | None = None,
        dry_run: bool = False,
    ) -> Json:
        """With `despawn`, it may be one that is deleted already and left its objects behind."""
        query, headers = _flags(despawn=despawn, dry_run=dry_run), _if_match(revision)
        return await self._ask("DELETE", spawner_path(name), query=query, headers=headers)

    @call
    async def contents(self, spawner: str) -> Json:
        """The tree of what a spawner would place."""
        return await self._ask("GET", f"{spawner_path(spawner)}/contents")

    @call
    async def odds(self, spawner: str) -> Json:
        """The exact odds of its tables, and what one run yields on average."""
        return await self._ask("GET", f"{spawner_path(spawner)}/odds")

    @call
    async def revisions(self, spawner: str | None = None, *, most: int | None = None) -> list[Json]:
        """The saves of a spawner, or of the whole game, newest first."""
        path = "" if spawner is None else spawner_path(spawner)
        return await self._pages(f"{path}/revisions", "revisions", most)

    @call
    async def revision(self, number: int) -> Json:
        """One save of the game, with its whole difference."""
        return await self._ask("GET", f"/revisions/{number:d}")

    @call
    async def rollback(self, revision: int, *, dry_run: bool = False) -> Json:
        """Save the whole game again as it was in that revision."""
        path = f"/revisions/{revision:d}/restore"
        return await self._ask("POST", path, query=_flags(dry_run=dry_run))

    @call
    async def restore(self, spawner: str, revision: int, *, dry_run: bool = False) -> Json:
        path = f"{spawner_path(spawner)}/revisions/{revision:d}/restore"
        return await self._ask("POST", path, query=_flags(dry_run=dry_run))

    @call
    async def audit(self, /, *, most: int | None = 100, **filters: str | None) -> list[Json]:
        """Who did what, newest first.

        The filters are `by`, `action`, `instance`, `spawner`, and the times `since` and `until`.
        """
        return await self._pages("/audit", "entries", most, **filters)


def _flags(**flags: bool) -> dict[str, bool]:
    return {name: True for name, raised in flags.items() if raised}


def _if_match(revision: int | None) -> dict[str, str]:
    return {} if revision is None else {"If-Match": f'"{revision:d}"'}

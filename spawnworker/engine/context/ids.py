"""Giving new objects their ids, which are also their places in pages."""

from itertools import pairwise

from spawnworker.engine.context.work_queue import EXPIRY, WorkQueue
from spawnworker.engine.model.state import (
    ID_ENDINGS,
    OBJECTS_PER_PAGE,
    ObjectPage,
    Shard,
    SpawnerState,
    Thing,
    id_prefix,
    object_key,
)


class _OpenPage:
    """The object page that a shard is filling."""

    __slots__ = ("expiry", "key", "number", "prefix", "things")

    def __init__(self, shard: Shard, salt: str) -> None:
        self.number = shard.head.pages_made
        shard.head.pages_made += 1
        self.key = object_key(self.number)
        self.prefix = id_prefix(salt, shard.number, self.number)
        self.things: list[Thing] = []
        self.expiry: int | None = None
        shard.pages[self.key] = ObjectPage(self.things)


class Ids:
    def __init__(self, salt: str, queue: WorkQueue) -> None:
        self._salt = salt
        self._queue = queue
        self._open: dict[int, _OpenPage] = {}

    def assign(self, shard: Shard, things: list[Thing], holder: SpawnerState | None) -> None:
        """Put new objects into pages, which their holder notes, and queue their expiries."""
        page = self._open.get(shard.number)
        if page is None or len(page.things) == OBJECTS_PER_PAGE:
            page = self._open[shard.number] = _OpenPage(shard, self._salt)
        index, prefix = len(page.things), page.prefix
        if len(things) > OBJECTS_PER_PAGE - index:
            ends = [*range(OBJECTS_PER_PAGE - index, len(things), OBJECTS_PER_PAGE), len(things)]
            for start, end in pairwise([0, *ends]):
                self.assign(shard, things[start:end], holder)
            return
        page.things += things
        if holder is not None:
            holder.pages[page.number] = holder.pages.get(page.number, 0) + len(things)
        for thing in things:
            thing.id = prefix + ID_ENDINGS[index]
            index += 1
            if thing.expires_at != page.expiry and thing.expires_at is not None:
                page.expiry = thing.expires_at
                self._queue.add(page.expiry, EXPIRY, page.key, shard.number)

    def for_gift(self, shard: Shard) -> str:
        """What a player is given is not kept, so its id leads to no page."""
        shard.head.gifts_made += 1
        return f"{self._salt}p{shard.number:02x}{shard.head.gifts_made:x}"

    def is_open(self, shard: Shard, key: str) -> bool:
        """Whether more objects may yet be put into that page."""
        page = self._open.get(shard.number)
        return page is not None and page.key == key

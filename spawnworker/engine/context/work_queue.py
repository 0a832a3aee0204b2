"""The work that is known to be coming, in the order in which it is to be done."""

from heapq import heappop, heappush

# The phases of one moment, in order.
LAPSE, EXPIRY, DESPAWN, RESPAWN, RUN = range(5)

Entry = tuple[int, int, str, int]
"""When it is due and its phase; then a spawner's name and id, or a page's key and shard.

A plain tuple, since the heap compares very many.
"""


class WorkQueue(list[Entry]):
    """A heap. Entries are never withdrawn: one that no longer matches the state is passed over."""

    def add(self, due: int, phase: int, name: str, id: int) -> None:
        heappush(self, (due, phase, name, id))

    def take(self) -> Entry:
        return heappop(self)

    def next_due(self) -> int | None:
        """Nothing is due before this."""
        return self[0][0] if self else None

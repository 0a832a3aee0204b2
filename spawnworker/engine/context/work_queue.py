"""The work that is known to be coming, in the order in which it is to be done."""

from heapq import heappop, heappush

# The phases of one moment, in order. They are stored.
LAPSE, EXPIRY, DESPAWN, RESPAWN, RUN, ANNOUNCE = range(6)
_LAST = 2**30

Entry = tuple[int, int, str, int]
"""When it is due and its `order_of`; then a spawner's name and id, or a page's key and shard.

A plain tuple, since the heap compares very many.
"""


class WorkQueue(list[Entry]):
    """A heap. Entries are never withdrawn: one that no longer matches the state is passed over."""

    def add(self, due: int, order: int, name: str, id: int) -> None:
        heappush(self, (due, order, name, id))

    def take(self) -> Entry:
        return heappop(self)

    def next_due(self) -> int | None:
        """Nothing is due before this."""
        return self[0][0] if self else None


def order_of(phase: int, rank: int) -> int:
    """Spawners of one rank respawn and then run, before those of the next rank do."""
    if phase == ANNOUNCE:
        return _LAST
    return phase + 2 * rank if phase >= RESPAWN else phase


def phase_of(order: int) -> int:
    if order == _LAST:
        return ANNOUNCE
    return RESPAWN + (order - RESPAWN) % 2 if order >= RESPAWN else order

"""What a step notes for statistics and webhooks, beside the events that it publishes.

Entries are plain tuples, one for each group of objects, since a burst makes very many. A spawner,
scene or place that does not apply is "". A ledger is stored as an array: add fields at the end.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from spawnworker.engine.model.events import At, ObjectView, Reason

SPAWNED, GIVEN, TAKEN, EXPIRED, DESPAWNED = range(5)
_FATES = {"reported": TAKEN, "expired": EXPIRED}


class Counted(Protocol):
    type: str
    scene: str
    place: str | None
    at: At | None
    spawned_at: int


class Ledger(Struct, array_like=True, gc=False):
    # Time, spawner, type, scene, place, what happened, to how many, and the lives of those taken.
    counts: list[tuple[int, str, str, str, str, int, int, int]] = []
    # Time, scene, type and position of each object that was taken.
    takings: list[tuple[int, str, str, At]] = []
    # Time, spawner, and the change in its `live`.
    shifts: list[tuple[int, str, int]] = []
    # Spawner, the table's fingerprint, and the index of the entry that was drawn.
    draws: list[tuple[str, int, int]] = []
    # Time, spawner, error, and whether it was sound until then.
    failures: list[tuple[int, str, str, bool]] = []

    def count(self, time: int, spawner: str, alike: Sequence[Counted], what: int) -> None:
        """Count objects of one type and scene, by place."""
        first = alike[0]
        for thing in alike:
            if thing.place != first.place:
                places = Counter([thing.place for thing in alike])
                self.counts += [
                    (time, spawner, first.type, first.scene, place or "", what, number, 0)
                    for place, number in places.items()
                ]
                return
        place = first.place or ""
        self.counts.append((time, spawner, first.type, first.scene, place, what, len(alike), 0))

    def removed(self, time: int, spawner: str, alike: Sequence[Counted], reason: Reason) -> None:
        fate = _FATES.get(reason, DESPAWNED)
        if fate != TAKEN:
            self.count(time, spawner, alike, fate)
            return
        for thing in alike:
            type, scene, life = thing.type, thing.scene, time - thing.spawned_at
            self.counts.append((time, spawner, type, scene, thing.place or "", TAKEN, 1, life))
            if thing.at is not None:
                self.takings.append((time, scene, type, thing.at))

    def given(self, time: int, gift: ObjectView) -> None:
        self.counts.append((time, gift.spawner or "", gift.type, gift.scene or "", "", GIVEN, 1, 0))
        for inside in gift.contents or ():
            self.given(time, inside)

    def clear(self) -> None:
        for entries in (self.counts, self.takings, self.shifts, self.draws, self.failures):
            entries.clear()

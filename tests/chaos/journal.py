"""What the clients sent and saw. It is all that the checker reads."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct, field


class Span(NamedTuple):
    """For a call, from its first try to its answer."""

    start: float
    end: float

    def meets(self, others):
        return any(self.start <= other.end and other.start <= self.end for other in others)


class Thing(Struct, frozen=True):
    id: str
    type: str
    scene: str | None = None
    parent: str | None = None
    expires_at: datetime | None = None
    props: dict = {}
    owner: str | None = None
    at: list[float] | None = None


class Event(Struct):
    kind: str
    time: datetime
    id: str | None = None
    object: Thing | None = None
    reason: str | None = None
    scene: str | None = None


class Snapshot(Struct):
    """The reader goes on from one that is `followed`. The others are there to be compared."""

    span: Span
    objects: list[Thing]
    cursor: str
    followed: bool = False


class Page(Struct):
    """An answer of the feed: events, or an error."""

    span: Span
    events: list[Event] = []
    cursor: str = ""
    more: bool = False
    error: str | None = None


class Report(Struct):
    span: Span
    removed: list[str]
    gone: list[str]
    had_positions: bool = False


class Load(Struct):
    """One chest was asked for, with the ticket among its props."""

    span: Span
    ticket: str
    ids: list[str]


class Save(Struct):
    span: Span
    boars: int
    prizes: int = 0


class Count(Struct):
    """A figure that the product keeps, and the same counted in the feed."""

    of: str
    told: int
    in_feed: int


class Instance(Struct):
    started_at: datetime
    blocked_at: float | None = None
    readings: list[Snapshot | Page] = []
    reports: list[Report] = []
    loads: list[Load] = []
    # From each stop that was asked for until the answer to its revive.
    stops: list[Span] = []
    # The final state, once the bots have left: a snapshot, and each keeping spawner's seats.
    final: Snapshot | None = None
    seats: dict[str, dict] = {}


class Journal(Struct):
    instances: dict[str, Instance] = field(default_factory=dict)
    saves: list[Save] = []
    final_boars: int | None = None
    # Instances that nobody called after their start, and that still ran at the end.
    lingering: list[str] = []
    final_prizes: int = 0
    # From the stored feed, which a restore takes back with all else: the times of the spawns of
    # some types in the whole game, and the product's own counts.
    spawned: dict[str, list[datetime]] = {}
    counts: list[Count] = []
    # From each backup to its restore. What was acknowledged then may rightly be lost.
    undone: list[Span] = []
    # Answers that no fault excuses, such as a 500.
    wrong_answers: list[str] = []

    def stands(self, span):
        """Whether no restore can have undone what a call did or saw."""
        return not span.meets(self.undone)

"""What the engine tells people: why a spawner is not spawning, and what it has been doing."""

from typing import Literal

from msgspec import Struct

from spawnworker.engine.model.events import At, ObjectView

Code = Literal[
    "disabled",
    "paused",
    "missing",
    "error",
    "late",
    "finished",
    "condition",
    "limit",
    "ceiling",
    "no_location",
    "respawning",
    "full",
    "waiting_for_event",
    "scheduled",
]
# The id of the timer that stands for a spawner's next run.
NEXT_RUN = "run"
Cause = Literal["schedule", "respawn", "event", "command"]


class Why(Struct):
    """Why a spawner is not spawning now, and when that next changes if that is known."""

    code: Code
    text: str
    changes_at: str | None = None


class SpawnerStatus(Struct, kw_only=True, omit_defaults=True):
    """One spawner in one instance. `maximum` is its seats if it only keeps, else its cap.

    With copies, these are their totals, and `copies` says how many have each reason. `copy` is
    set in the status of one of them.
    """

    name: str
    scene: str
    types: list[str]
    live: int
    maximum: int | None
    enabled: bool
    paused: bool
    next_run_at: str | None
    next_respawn_at: str | None
    why: Why
    copies: dict[Code, int] | None = None
    copy: str | None = None


class CopyView(Struct):
    copy: str
    live: int
    code: Code
    awake: bool


class ConditionCheck(Struct):
    """A condition with the value found. `holds` is null if only an event's player can tell."""

    text: str
    found: str
    holds: bool | None
    parts: "list[ConditionCheck]"


class Gauge(Struct):
    """A limit, and the count that it is measured against."""

    limit: Literal[
        "in_scene", "in_instance", "per_hour", "per_day", "total", "per_player", "ceiling"
    ]
    type: str | None
    found: int
    most: int
    resets_at: str | None
    # Set if it is one of a cap's numbers. Its `per_day` and `total` are over all instances.
    cap: str | None = None
    scene: str | None = None


class SeatCount(Struct):
    """The seats of one `keep` rule."""

    rule: str
    types: list[str]
    keep: int
    live: int
    timed: int
    owed: int
    empty: int


class TimerView(Struct):
    """A running timer: the respawn of a seat, or the next run, whose id is `run`.

    `lost` is the id of the object whose loss started it.
    """

    id: str
    types: list[str]
    due_at: str
    lost: str | None = None


class RunView(Struct):
    """A past run: what it rolled, what cut that down, what it placed, and the live count after."""

    time: str
    cause: Cause
    rolled: int
    placed: int
    live: int
    cut_by: str | None


class Counters(Struct):
    """The top-level objects spawned so far, and the number of runs."""

    this_hour: int
    today: int
    total: int
    runs: int


class SpawnerDetail(SpawnerStatus, kw_only=True):
    """Everything that is known of one spawner in one instance. Recent runs come newest first."""

    conditions: list[ConditionCheck]
    limits: list[Gauge]
    seats: list[SeatCount]
    timers: list[TimerView]
    recent_runs: list[RunView]
    counters: Counters
    rate: float
    # Up to 200: those that are awake first, and among them those with the rarest reasons.
    some_copies: list[CopyView] | None = None


class Happening(Struct, omit_defaults=True):
    """One line of an object's history."""

    kind: Literal["spawned", "moved", "updated", "removed"]
    time: str
    spawner: str | None = None
    run: int | None = None
    by: str | None = None
    reason: str | None = None
    scene: str | None = None
    place: str | None = None
    at: At | None = None
    parent: str | None = None
    # For `spawned`, if no run placed it. `lost` is then the id of the object that it follows.
    cause: Literal["respawn", "return", "rejection", "load"] | None = None
    lost: str | None = None


class ObjectHistory(Struct):
    """What placed an object, and what has happened to it since."""

    object: ObjectView
    live: bool
    history: list[Happening]

"""What is sent and what comes back. Times are RFC 3339 text, in UTC."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required, TypedDict

from msgspec import Struct

Json = dict[str, Any]
Point = Sequence[int | float] | dict[str, int | float]  # [x, y], [x, y, z] or {"lat", "lon"}
Fact = bool | int | float | str


class GameObject(Struct, frozen=True, omit_defaults=True):
    """One object in the world. Only the answer to a call, and a gift, have `contents`."""

    id: str
    type: str
    created_by: Literal["spawner", "initial", "manual", "game"]
    spawned_at: str
    props: Json
    scene: str | None = None
    place: str | None = None
    at: Point | None = None
    z_range: tuple[int | float, int | float] | None = None
    heading: int | float | None = None
    roams: dict[str, str] | None = None
    parent: str | None = None
    slot: int | Json | None = None
    spawner: str | None = None
    owner: str | None = None  # The player for whom alone it was spawned.
    expires_at: str | None = None
    approved: bool = False
    contents: "tuple[GameObject, ...]" = ()


class Snapshot(Struct):
    """The live objects at one moment, and where the feed goes on from."""

    objects: list[GameObject]
    cursor: str


class FeedPage(Struct):
    """Events as the API spells them. With `more`, there are others to read at once."""

    events: list[Json]
    cursor: str
    more: bool


class Receipt(Struct):
    """The removals that a report won, and the ids in it that were gone already."""

    removed: list[str]
    gone: list[str]


class Move(TypedDict, total=False):
    id: Required[str]
    scene: str
    place: str | None
    at: Point | None
    parent: str | None


class Addition(Move, total=False):
    type: Required[str]
    props: Json


class Correction(TypedDict):
    id: str
    at: Point


class Position(TypedDict):
    id: str
    scene: str
    at: Point


class Update(TypedDict):
    id: str
    props: Json


class Report(TypedDict, total=False):
    """What happened in the game. `by` names who did it, for the objects' histories."""

    removed: Sequence[str]
    rejected: Sequence[str]
    moved: Sequence[Move]
    added: Sequence[Addition]
    updated: Sequence[Update]
    corrected: Sequence[Correction]
    by: str
    positions: Sequence[Position]
    left: Sequence[str]
    blocked: Mapping[str, Mapping[str, Json | None]]
    players: Mapping[str, int]
    facts: Mapping[str, Fact | None]
    scene_facts: Mapping[str, Mapping[str, Fact | None]]


class Player(TypedDict, total=False):
    id: Required[str]
    species: str


class Origin(TypedDict, total=False):
    at: Required[Point]
    radius: float


class StartOptions(TypedDict, total=False):
    version: int
    seed: int
    difficulty: str
    facts: Mapping[str, Fact]
    scene_facts: Mapping[str, Mapping[str, Fact]]
    players: Mapping[str, int]
    origin: Origin
    time_zone: str
    idle_timeout: str


class InstanceView(TypedDict):
    game: str
    name: str
    version: int
    seed: int
    difficulty: str | None
    time_zone: str
    shards: int
    started_at: str
    live: int
    facts: dict[str, Fact]
    scenes: dict[str, Json]
    rates: list[Json]
    caps: list[Json]
    origin: Origin | None
    idle_timeout: str | None


class Why(TypedDict):
    code: str
    text: str
    changes_at: str | None


class SpawnerStatus(TypedDict):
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
    copies: dict[str, int] | None  # How many have each reason's code.
    copy: str | None

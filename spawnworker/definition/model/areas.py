"""Areas, and the other ways to say where an object goes."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from spawnworker.definition.limits import MOST_POLYGON_POINTS
from spawnworker.definition.model.record import WORD, Record, forms, key
from spawnworker.definition.values import Band, Name, PointValue, Radius, choice

Corners = Annotated[tuple[PointValue, ...], Field(min_length=2, max_length=2)]
Outline = Annotated[tuple[PointValue, ...], Field(min_length=3, max_length=MOST_POLYGON_POINTS)]


@dataclass(frozen=True, slots=True)
class Area(Record):
    """A point, circle, ring, box or polygon, or one of several areas."""

    at: PointValue | None = None
    radius: Radius | None = None  # A circle's starts at 0.
    box: Corners | None = None
    polygon: Outline | None = None
    one_of: Annotated[tuple["Area", ...], Field(min_length=1)] | None = None
    z: Band | None = None
    excepts: tuple["Area", ...] = field(default=(), metadata=key("except"))

    def __post_init__(self) -> None:
        if (self.at, self.box, self.polygon, self.one_of).count(None) != 3:
            raise ValueError("an area has exactly one of at, box, polygon and one_of")
        if self.radius and not self.at:
            raise ValueError("radius goes with at")


@dataclass(frozen=True, slots=True)
class AtPlace(Record):
    """One named place of the scene."""

    place: Name


@dataclass(frozen=True, slots=True)
class OnPath(Record):
    """Any eligible place of a path."""

    path: Name


@dataclass(frozen=True, slots=True)
class AtOrigin(Record):
    """The circle sent with the event, else the instance's, else the scene's."""

    origin: Annotated[
        Literal["centre", "inside", "edge"], choice("origin", "centre", "inside", "edge")
    ]


@dataclass(frozen=True, slots=True)
class ToPlayer:
    """Handed to the event's player."""


_AREA_KEYS = "at box polygon one_of"
Spot = Annotated[Area | str, forms("a place's name, or", lambda: {WORD: Name, _AREA_KEYS: Area})]


@dataclass(frozen=True, slots=True)
class Spots(Record):
    """A pool of positions that each hold at most one live object of the rule."""

    spots: Annotated[tuple[Spot, ...], Field(min_length=1)]


Where = Area | AtPlace | OnPath | AtOrigin | ToPlayer | Spots
_Player = Annotated[
    str,
    choice("word", "player", or_else="a mapping such as {place: NAME} or {at: POINT}"),
    AfterValidator(lambda _: ToPlayer()),
]
WhereValue = Annotated[
    Where,
    forms(
        "player, or",
        lambda: {
            WORD: _Player,
            _AREA_KEYS: Area,
            "place": AtPlace,
            "path": OnPath,
            "origin": AtOrigin,
            "spots": Spots,
        },
    ),
]

"""Areas, and the other ways to say where an object goes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from spawnworker.definition.limits import MOST_POLYGON_POINTS
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.values import Band, Longest, Name, PointValue, Radius, choice

Corners = Annotated[tuple[PointValue, ...], Field(min_length=2, max_length=2)]
Outline = Annotated[
    tuple[PointValue, ...],
    Field(min_length=3, max_length=MOST_POLYGON_POINTS),
    Longest(MOST_POLYGON_POINTS, f"may have at most {MOST_POLYGON_POINTS:,} entries"),
]


@record
class Area(Record):
    """A point, circle, ring, box or polygon, or one of several areas."""

    at: PointValue | None = key("A point, or the centre of a circle or ring.", default=None)
    radius: Radius | None = key(
        "With at, a number makes a circle and a range makes a ring.", default=None
    )
    box: Corners | None = key("Two opposite corners.", default=None)
    polygon: Outline | None = key("Its corners, in order round the edge.", default=None)
    one_of: Annotated[tuple["Area", ...], Field(min_length=1)] | None = key(
        "Areas that are each equally likely, whatever their size.", default=None
    )
    z: Band | None = key("The lowest and the highest height.", default=None)
    excepts: tuple["Area", ...] = key("Areas that are left out.", spelled="except", default=())

    def __post_init__(self) -> None:
        if (self.at, self.box, self.polygon, self.one_of).count(None) != 3:
            raise ValueError("an area has exactly one of at, box, polygon and one_of")
        if self.radius and not self.at:
            raise ValueError("radius goes with at")


@record
class AtPlace(Record):
    """One named place of the scene."""

    place: Name = key("A place of the scene.")


@record
class OnPath(Record):
    """Any eligible place of a path."""

    path: Name = key("A path of the scene.")


@record
class AtOrigin(Record):
    """The circle sent with the event, else the instance's, else the scene's."""

    origin: Annotated[
        Literal["centre", "inside", "edge"], choice("origin", "centre", "inside", "edge")
    ] = key("centre is the circle's middle, inside anywhere in it, edge on its rim.")


@dataclass(frozen=True, slots=True)
class ToPlayer:
    """Handed to the event's player."""


_AREA_KEYS = "at box polygon one_of"
Spot = Annotated[Area | str, Forms("a place's name, or", lambda: {WORD: Name, _AREA_KEYS: Area})]


@record
class Spots(Record):
    """A pool of positions that each hold at most one live object of the rule."""

    spots: Annotated[tuple[Spot, ...], Field(min_length=1)] = key("Areas or names of places.")


Where = Area | AtPlace | OnPath | AtOrigin | ToPlayer | Spots
_Player = Annotated[
    str,
    choice("word", "player", or_else="a mapping such as {place: NAME} or {at: POINT}"),
    AfterValidator(lambda _: ToPlayer()),
]
WhereValue = Annotated[
    Where,
    Forms(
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

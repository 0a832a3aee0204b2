"""Areas, and the other ways to say where an object goes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Annotated, Literal, NamedTuple, Protocol

import msgspec
from pydantic import AfterValidator, Field

from spawnworker.definition.limits import MOST_POLYGON_POINTS
from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.record import LIST, WORD, Forms, Record, key, record
from spawnworker.definition.model.tags import Tagged
from spawnworker.definition.model.topics import Life, PlayerCount, Topic
from spawnworker.definition.values import Band, Longest, Name, PointValue, Radius, Span, choice
from spawnworker.definition.wording import show

Corners = Annotated[tuple[PointValue, ...], Field(min_length=2, max_length=2)]
Outline = Annotated[
    tuple[PointValue, ...],
    Field(min_length=3, max_length=MOST_POLYGON_POINTS),
    Longest(MOST_POLYGON_POINTS, f"may have at most {MOST_POLYGON_POINTS:,} entries"),
]


class Site(NamedTuple):
    """One of the equally likely parts of a rule's ground. A room has no area."""

    area: "Area | None"
    place: str | None = None
    roams: dict[str, str] | None = None
    # As it is written, if it holds only one object.
    spot: "Area | str | None" = None


class Land(Protocol):
    """A scene, as one kind of object may use it."""

    def place(self, name: str) -> Site: ...

    def along(self, path: str) -> list[Site]:
        """The eligible places of a path."""

    def tagged(self, selector: Tagged) -> list[str]:
        """The names of the matching places, but for those that have no weight."""

    def at_origin(self, part: str) -> list[Site]: ...


class Where(ABC):
    __slots__ = ()

    @abstractmethod
    def sites(self, land: Land) -> list[Site]: ...

    @abstractmethod
    def mentions(self) -> Iterable[Mention]:
        """The names in it, for the checks."""

    @abstractmethod
    def label(self) -> str:
        """It completes "There is no room in ..."."""

    @abstractmethod
    def outline(self) -> object:
        """JSON that is equal for two that mean the same. Digests of it are stored."""

    def areas(self) -> Iterable[tuple[tuple[str | int, ...], "Area"]]:
        """The areas that it spells out, each with the keys that lead there."""
        return ()

    def topics(self, scene: str) -> Iterable[Topic]:
        """What decides whether it has any position at all."""
        return ()


@record
class Area(Record, Where):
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

    def sites(self, land: Land) -> list[Site]:
        return [Site(self)]

    def mentions(self) -> tuple[()]:
        return ()

    def label(self) -> str:
        return "the area"

    def outline(self) -> object:
        points = self.polygon or self.box or ([self.at] if self.at else [])
        measures = [*points, self.radius or (), self.z or ()]
        parts = [[part.outline() for part in of] for of in (self.one_of or (), self.excepts)]
        # 1 and 1.0 are the same place.
        return [[[value + 0.0 for value in each] for each in measures], parts]

    def areas(self) -> Iterator[tuple[tuple[()], "Area"]]:
        yield (), self


@record
class AtPlace(Record, Where):
    """One named place of the scene."""

    place: Name = key("A place of the scene.")

    def sites(self, land: Land) -> list[Site]:
        return [land.place(self.place)]

    def mentions(self) -> Iterator[Mention]:
        yield Mention("place", self.place, ("place",))

    def label(self) -> str:
        return f"the place {show(self.place)}"

    def outline(self) -> object:
        return ["place", self.place]


@record
class OnPath(Record, Where):
    """Any eligible place of a path."""

    path: Name = key("A path of the scene.")

    def sites(self, land: Land) -> list[Site]:
        return land.along(self.path)

    def mentions(self) -> Iterator[Mention]:
        yield Mention("path", self.path, ("path",))

    def label(self) -> str:
        return f"the path {show(self.path)}"

    def outline(self) -> object:
        return ["path", self.path]


@record
class AtOrigin(Record, Where):
    """The circle sent with the event, else the instance's, else the scene's."""

    origin: Annotated[
        Literal["centre", "inside", "edge"], choice("origin", "centre", "inside", "edge")
    ] = key("centre is the circle's middle, inside anywhere in it, edge on its rim.")

    def sites(self, land: Land) -> list[Site]:
        return land.at_origin(self.origin)

    def mentions(self) -> tuple[()]:
        return ()

    def label(self) -> str:
        return "the origin"

    def outline(self) -> object:
        return ["origin", self.origin]


@record
class NearPlayers(Record, Where):
    """In the scene's area, in a ring round the players."""

    ring: Radius = key(
        "A range: at least its start from every player, and at most its end from one.",
        spelled="near_players",
    )

    def sites(self, land: Land) -> list[Site]:
        return [Site(None)]

    def mentions(self) -> tuple[()]:
        return ()

    def topics(self, scene: str) -> Iterator[Topic]:
        yield PlayerCount(scene)

    def label(self) -> str:
        return "the ground round the players"

    def outline(self) -> object:
        return ["near_players", [end + 0.0 for end in self.ring]]


@record
class Around(Record, Where):
    """Round a live object of another spawner. With none, it waits."""

    spawner: Name = key("Another spawner of the same scene.", spelled="around")
    radius: Radius = key("A number makes a circle and a range makes a ring.", default=Span(0, 0))

    def sites(self, land: Land) -> list[Site]:
        return [Site(None)]

    def mentions(self) -> Iterator[Mention]:
        yield Mention("spawner", self.spawner, ("around",))

    def topics(self, scene: str) -> Iterator[Topic]:
        yield Life(self.spawner)

    def label(self) -> str:
        return f"the ground round {show(self.spawner)}"

    def outline(self) -> object:
        return ["around", self.spawner, [end + 0.0 for end in self.radius]]


@dataclass(frozen=True, slots=True)
class OwnPlace(Where):
    """The place that a copy is for. No file spells it: it is the default under `for_each`."""

    def sites(self, land: Land) -> list[Site]:
        return []

    def mentions(self) -> tuple[()]:
        return ()

    def label(self) -> str:
        return "its place"

    def outline(self) -> object:
        return ["own place"]


@dataclass(frozen=True, slots=True)
class ToPlayer(Where):
    """Handed to the event's player."""

    def sites(self, land: Land) -> list[Site]:
        return []

    def mentions(self) -> Iterator[Mention]:
        yield Mention("player", "where: player")

    def label(self) -> str:
        return "the player's hands"

    def outline(self) -> object:
        return ["player"]


_AREA_KEYS = "at box polygon one_of"
Spot = Annotated[Area | str, Forms("a place's name, or", lambda: {WORD: Name, _AREA_KEYS: Area})]
_SpotList = Annotated[tuple[Spot, ...], Field(min_length=1)]
_SpotsValue = Annotated[
    tuple[Area | str, ...] | Tagged,
    Forms("a list, or", lambda: {LIST: _SpotList, "tagged": Tagged}),
]


@record
class Spots(Record, Where):
    """A pool of positions that each hold at most one live object of the rule."""

    spots: _SpotsValue = key("Areas or names of places; or {tagged: ...} for places of the scene.")

    def sites(self, land: Land) -> list[Site]:
        spots = land.tagged(self.spots) if isinstance(self.spots, Tagged) else self.spots
        return [
            land.place(spot)._replace(spot=spot) if isinstance(spot, str) else Site(spot, spot=spot)
            for spot in spots
        ]

    @property
    def listed(self) -> tuple[Area | str, ...]:
        """The spots that are written out. A selector has none."""
        return () if isinstance(self.spots, Tagged) else self.spots

    def mentions(self) -> Iterator[Mention]:
        for index, spot in enumerate(self.listed):
            if isinstance(spot, str):
                yield Mention("place", spot, ("spots", index))

    def label(self) -> str:
        return f"the places {self.spots}" if isinstance(self.spots, Tagged) else "every spot"

    def outline(self) -> object:
        if isinstance(self.spots, Tagged):
            return ["tagged", self.spots.wanted]
        return ["spots", sorted(map(digest_of, self.spots))]

    def areas(self) -> Iterator[tuple[tuple[str, int], Area]]:
        return (
            (("spots", i), spot) for i, spot in enumerate(self.listed) if isinstance(spot, Area)
        )


def digest_of(where: Where | str | None) -> str:
    """The same for two `where`s, or two spots, that mean the same. It is stored."""
    outline = where.outline() if isinstance(where, Where) else where
    return blake2b(msgspec.json.encode(outline), digest_size=8).hexdigest()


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
            "near_players": NearPlayers,
            "around": Around,
        },
    ),
]

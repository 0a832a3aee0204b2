"""Drawing positions evenly from an area."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random

from spawnworker.definition.geometry.globe import unwrap
from spawnworker.definition.geometry.points import (
    XY,
    At,
    Band,
    Roll,
    distance,
    on_map,
    read_point,
    spell_point,
    wrap,
)
from spawnworker.definition.geometry.regions import Region, handed_down, plain_region
from spawnworker.definition.model import Area, GeoPoint, Point

QUICK_TRIES = 32
CAREFUL_TRIES = 2_000

Circle = tuple[Point, float]


class Surface(ABC):
    has_extent: bool
    """False if every position is the same one."""

    @property
    @abstractmethod
    def empty(self) -> bool:
        """Whether the exclusions cover all of it. There is nothing to draw from then."""

    @abstractmethod
    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        """A position, and the band of heights that it is the middle of."""

    @abstractmethod
    def contains(self, at: At, band: Band | None = None) -> bool:
        """`band` stands in for the position's own height."""

    @abstractmethod
    def circle(self) -> Circle:
        """The centre and radius of a circle that holds it."""


def surface(area: Area, band: Band | None = None, holes: tuple[Region, ...] = ()) -> Surface:
    band, holes = handed_down(area, band, holes)
    if area.one_of:
        return _OneOf([surface(choice, band, holes) for choice in area.one_of])
    region = plain_region(area, band, holes)
    if region.shape.dimensions == 0:
        return _Spot(region)
    return _Cut(region) if holes or region.shape.overshoots else _Whole(region)


class _Whole(Surface):
    """A shape that every draw lands in."""

    has_extent = True

    def __init__(self, region: Region) -> None:
        self._region = region
        written = [point[2] for point in region.points if len(point) > 2]
        self._heights = region.band or ((min(written), max(written)) if written else None)
        # Corners at different heights make a band; one height is only a height.
        self._band = self._heights if region.band or len(set(written)) > 1 else None
        self._z = (_middle(*self._heights),) if self._heights else ()

    @property
    def empty(self) -> bool:
        return False

    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        return self._spell(self._region.shape.draw(roll)), self._band

    def contains(self, at: At, band: Band | None = None) -> bool:
        point = read_point(at)
        heights = band or ((point[2], point[2]) if len(point) > 2 else None)
        return self._region.covers(*on_map(point), heights)

    def circle(self) -> Circle:
        area, points = self._region.area, self._region.points
        centre, radius = _around(
            [(point, area.radius[1] if area.radius else 0) for point in points]
        )
        return read_point(self._spell(on_map(centre))), radius

    def _spell(self, position: XY) -> At:
        if self._region.geo:
            return {"lat": position[1], "lon": wrap(position[0])}
        return position + self._z


class _Spot(_Whole):
    has_extent = False

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        self._position = on_map(region.points[0])
        self._drawn = self._spell(self._position), self._band

    @property
    def empty(self) -> bool:
        return self._region.excludes(*self._position, self._heights)

    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        return self._drawn


class _Cut(_Whole):
    """A polygon, or a shape with exclusions: draws until a position fits.

    Most areas are hit within a few tries, and are never triangulated. Both ways of drawing are
    even, and which one is used depends on the rolls alone.
    """

    @cached_property
    def empty(self) -> bool:
        return self._known_room is None

    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        position = self._search(roll) or self._known_room
        if position is None:
            raise ValueError("The exclusions leave no room in this area")
        return self._spell(position), self._band

    def _search(self, roll: Roll) -> XY | None:
        region, heights = self._region, self._heights
        shape = region.shape
        for _ in range(QUICK_TRIES):
            x, y = shape.draw(roll)
            if shape.overshoots and not shape.covers(x, y):
                continue
            if not (region.holes and region.excludes(x, y, heights)):
                return x, y
        if self._remainder:
            for _ in range(CAREFUL_TRIES):
                x, y = self._remainder(roll)
                if region.covers(x, y, heights):
                    return x, y
        return None

    @cached_property
    def _remainder(self) -> Callable[[Roll], XY] | None:
        from spawnworker.definition.geometry.remainder import remainder  # shapely loads slowly

        return remainder(self._region, self._heights)

    @cached_property
    def _known_room(self) -> XY | None:
        if not self._region.holes:
            return on_map(self._region.points[0])
        return self._search(Random(0).random)


class _OneOf(Surface):
    def __init__(self, choices: list[Surface]) -> None:
        self._choices = choices

    @cached_property
    def has_extent(self) -> bool:  # type: ignore[override]
        if any(choice.has_extent for choice in self._open):
            return True
        return len({choice.circle() for choice in self._open}) > 1

    @property
    def empty(self) -> bool:
        return not self._open

    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        return self._open[int(roll() * len(self._open))].draw(roll)

    def contains(self, at: At, band: Band | None = None) -> bool:
        return any(choice.contains(at, band) for choice in self._choices)

    def circle(self) -> Circle:
        return _around([choice.circle() for choice in self._choices])

    @cached_property
    def _open(self) -> list[Surface]:
        return [choice for choice in self._choices if not choice.empty]


def _middle(low: float, high: float) -> float:
    """Whole numbers stay whole where they can."""
    return (low + high) // 2 if (low + high) % 2 == 0 else (low + high) / 2


def _around(circles: Sequence[Circle]) -> Circle:
    if len(circles) == 1:
        return circles[0]
    points = [point for point, _ in circles]
    centre: Point
    if isinstance(points[0], GeoPoint):
        lons, lats = zip(*unwrap([on_map(point) for point in points]), strict=True)
        centre = GeoPoint(_middle(min(lats), max(lats)), wrap(_middle(min(lons), max(lons))))
    else:
        centre = tuple(_middle(min(axis), max(axis)) for axis in zip(*points, strict=False))
    at = spell_point(centre)
    return centre, max(distance(at, spell_point(point)) + radius for point, radius in circles)

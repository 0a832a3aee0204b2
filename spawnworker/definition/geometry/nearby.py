"""What lies within a distance of a position, on a flat map or on the globe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import asin, atan2, cos, degrees, floor, radians, sin
from typing import TYPE_CHECKING

from spawnworker.definition.geometry.globe import unwrap
from spawnworker.definition.geometry.points import (
    EARTH_RADIUS,
    XY,
    At,
    distance,
    metres_between,
    on_map,
    spell_point,
)
from spawnworker.definition.geometry.surfaces import Surface, surface
from spawnworker.definition.model import Area, GeoPoint

if TYPE_CHECKING:
    from numpy import object_
    from numpy.typing import NDArray
    from shapely import LineString

Box = tuple[float, float, float, float]
"""West, south, east and north, on the map."""

Cell = tuple[int, int]

# A long edge is cut to this many degrees, so that it bends on the globe as it does on the map.
_LONGEST_EDGE = 0.25


class Grid:
    """Square cells: of one size in a flat world's units, and of another in degrees."""

    def __init__(self, flat: float, geo: float) -> None:
        self._flat, self._geo = flat, geo

    def cell(self, at: At) -> Cell:
        if isinstance(at, dict):
            return floor(at["lon"] / self._geo), floor(at["lat"] / self._geo)
        return floor(at[0] / self._flat), floor(at[1] / self._flat)

    def ranges(self, at: At, radius: float) -> list[tuple[range, range]]:
        """The columns and rows of the cells that a circle may touch."""
        size = self._geo if isinstance(at, dict) else self._flat
        return [
            (
                range(floor(w / size), floor(e / size) + 1),
                range(floor(s / size), floor(n / size) + 1),
            )
            for w, s, e, n in boxes(at, radius)
        ]


def boxes(at: At, radius: float) -> list[Box]:
    """They hold the circle. It takes two across the date line, and all longitudes at a pole."""
    if not isinstance(at, dict):
        return [(at[0] - radius, at[1] - radius, at[0] + radius, at[1] + radius)]
    lat, lon, arc = at["lat"], at["lon"], radius / EARTH_RADIUS
    south, north = lat - degrees(arc), lat + degrees(arc)
    if south <= -90 or north >= 90:
        return [(-180, max(south, -90), 180, min(north, 90))]
    half = degrees(asin(min(1.0, sin(arc) / cos(radians(lat)))))
    west, east = lon - half, lon + half
    found = [(max(west, -180), south, min(east, 180), north)]
    if west <= -180:
        found.append((west + 360, south, 180, north))
    if east >= 180:
        found.append((-180, south, east - 360, north))
    return found


def circle_round(area: Area) -> tuple[At, float]:
    if area.at is not None:
        return spell_point(area.at), area.radius[1] if area.radius else 0
    centre, radius = _filled(area).circle()
    # The circle is drawn round the corners, and on the globe an edge may bulge out of it.
    return spell_point(centre), radius * (1.5 if isinstance(centre, GeoPoint) else 1)


def distance_to(area: Area, at: At) -> float:
    """Along the ground, and 0 inside. A ring's hole and `except` areas count as inside."""
    if area.at is not None:
        return max(0, distance(spell_point(area.at), at) - (area.radius[1] if area.radius else 0))
    if area.one_of:
        return min(distance_to(part, at) for part in area.one_of)
    if _filled(area).contains(at if isinstance(at, dict) else at[:2]):
        return 0
    import shapely  # It loads slowly, and many games have no use for it.

    if not isinstance(at, dict):
        return float(shapely.distance(_edge(area), shapely.Point(at[:2])))
    here = at["lon"], at["lat"]
    seen = [_seen_from(here, (lon, lat)) for lon, lat in _edge(area).coords]
    return float(shapely.distance(shapely.LineString(seen), shapely.Point(0, 0)))


class AreaIndex:
    """Finds the areas near a position without going through all of them."""

    def __init__(self, areas: Sequence[Area]) -> None:
        import shapely

        self.areas = areas
        found = [(i, box) for i, area in enumerate(areas) for box in boxes(*circle_round(area))]
        self._owners = [index for index, _ in found]
        self._tree = shapely.STRtree(_as_shapes([box for _, box in found]))

    def candidates(self, positions: Sequence[At], radius: float) -> set[tuple[int, int]]:
        """Pairs of a position and an area, by index. Those that are that near are among them."""
        asked = [(i, box) for i, at in enumerate(positions) for box in boxes(at, radius)]
        hits, found = self._tree.query(_as_shapes([box for _, box in asked])).tolist()
        return {(asked[hit][0], self._owners[each]) for hit, each in zip(hits, found, strict=True)}

    def within(self, positions: Sequence[At], radius: float) -> Iterator[tuple[int, float]]:
        """The index of each area that is that near one of them, with the distance."""
        for position, area in sorted(self.candidates(positions, radius)):
            if (away := distance_to(self.areas[area], positions[position])) <= radius:
                yield area, away


def _as_shapes(corners: Sequence[Box]) -> "NDArray[object_]":
    import numpy
    import shapely

    shapes: NDArray[object_] = shapely.box(*numpy.array(corners, dtype=float).reshape(-1, 4).T)
    return shapes


@lru_cache(maxsize=4096)
def _filled(area: Area) -> Surface:
    return surface(replace(area, excepts=(), z=None))


@lru_cache(maxsize=4096)
def _edge(area: Area) -> "LineString":
    import shapely

    points = area.box or area.polygon or ()
    geo = isinstance(points[0], GeoPoint)
    corners = [on_map(point) for point in points]
    if area.box:
        (x, y), (far_x, far_y) = unwrap(corners) if geo else corners
        corners = [(x, y), (far_x, y), (far_x, far_y), (x, far_y)]
    corners.append(corners[0])
    line = shapely.LineString(unwrap(corners) if geo and not area.box else corners)
    return line.segmentize(_LONGEST_EDGE) if geo else line


def _seen_from(here: XY, there: XY) -> XY:
    """Metres east and north, on a map that is true to distances and bearings from `here`."""
    lat, far_lat, east = radians(here[1]), radians(there[1]), radians(there[0] - here[0])
    north = cos(lat) * sin(far_lat) - sin(lat) * cos(far_lat) * cos(east)
    bearing, metres = atan2(sin(east) * cos(far_lat), north), metres_between(here, there)
    return metres * sin(bearing), metres * cos(bearing)

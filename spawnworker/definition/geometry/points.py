"""Positions in flat and geo worlds, and the lengths between them."""

from collections.abc import Callable
from math import asin, atan2, cos, degrees, hypot, radians, sin, sqrt

from spawnworker.definition.model import GeoPoint, Point

At = tuple[float, ...] | dict[str, float]
"""A position as JSON spells it: (x, y), (x, y, z) or {"lat", "lon"}."""

XY = tuple[float, float]
"""A position on the map. In a geo world x is the longitude and y the latitude."""

Band = tuple[float, float]
"""The lowest and the highest height."""

Roll = Callable[[], float]
"""Gives a number from 0 up to, not including, 1."""

EARTH_RADIUS = 6_371_008.8


def spell_point(point: Point) -> At:
    return {"lat": point.lat, "lon": point.lon} if isinstance(point, GeoPoint) else point


def read_point(at: At) -> Point:
    return GeoPoint(at["lat"], at["lon"]) if isinstance(at, dict) else tuple(at)


def on_map(point: Point) -> XY:
    return (point.lon, point.lat) if isinstance(point, GeoPoint) else (point[0], point[1])


def distance(a: At, b: At) -> float:
    """Along the ground, so heights don't count. In metres in a geo world."""
    if isinstance(a, dict) and isinstance(b, dict):
        return metres_between((a["lon"], a["lat"]), (b["lon"], b["lat"]))
    if isinstance(a, dict) or isinstance(b, dict):
        raise ValueError("A flat position and a geo one have no distance")
    return hypot(a[0] - b[0], a[1] - b[1])


def shift(at: At, dx: float, dy: float) -> At:
    """Move a position. In a geo world, that many metres east and north."""
    if isinstance(at, dict):
        lon, lat = travel((at["lon"], at["lat"]), atan2(dx, dy), hypot(dx, dy))
        return {"lat": lat, "lon": wrap(lon)}
    return (at[0] + dx, at[1] + dy, *at[2:])


def wrap(lon: float) -> float:
    """The same meridian, between -180 and 180."""
    return lon if -180 <= lon <= 180 else (lon + 180) % 360 - 180


def metres_between(a: XY, b: XY) -> float:
    north, east = sin(radians(b[1] - a[1]) / 2), sin(radians(b[0] - a[0]) / 2)
    haversine = north * north + cos(radians(a[1])) * cos(radians(b[1])) * east * east
    return 2 * EARTH_RADIUS * asin(min(1.0, sqrt(haversine)))


def travel(start: XY, bearing: float, metres: float) -> XY:
    """Follow a great circle. The bearing is in radians, clockwise from north."""
    lat, arc = radians(start[1]), metres / EARTH_RADIUS
    north = sin(arc) * cos(bearing)
    # Through a vector and atan2, which unlike asin stays exact beside the poles.
    x = cos(arc) * cos(lat) - north * sin(lat)
    y = sin(arc) * sin(bearing)
    z = cos(arc) * sin(lat) + north * cos(lat)
    return start[0] + degrees(atan2(y, x)), degrees(atan2(z, hypot(x, y)))

"""Areas as a game file spells them, and as near as GeoJSON and a spreadsheet come to them."""

from decimal import Decimal
from itertools import pairwise

from spawnworker.definition.geometry.globe import unwrap
from spawnworker.definition.geometry.points import on_map
from spawnworker.definition.model import Area, GeoPoint, Point, Span
from spawnworker.definition.values import Document, Json


def spell_area(area: Area) -> Document:
    spelled = {
        "at": area.at and _spell_point(area.at),
        "radius": area.radius and spell_radius(area.radius),
        "box": area.box and list(map(_spell_point, area.box)),
        "polygon": area.polygon and list(map(_spell_point, area.polygon)),
        "one_of": area.one_of and list(map(spell_area, area.one_of)),
        "z": area.z and list(area.z),
        "except": list(map(spell_area, area.excepts)) or None,
    }
    return {key: value for key, value in spelled.items() if value is not None}


def spell_radius(radius: Span) -> float | str:
    return _range(radius) if radius.low else radius.high


def spell_heading(heading: Span) -> float | str:
    return heading.low if heading.low == heading.high else _range(heading)


def _range(span: Span) -> str:
    return "-".join(format(Decimal(repr(end)), "f") for end in span)


def _spell_point(point: Point) -> Json:
    return point._asdict() if isinstance(point, GeoPoint) else list(point)


def circle_of(area: Area) -> Document:
    """What a spreadsheet's columns hold of an area: its centre and radius, or its first corner."""
    while area.one_of:
        area = area.one_of[0]
    return spell_area(Area(at=area.at or (area.box or area.polygon or ())[0], radius=area.radius))


def geometry_of(area: Area) -> Document:
    """A circle is its centre, and only exclusions with corners are holes."""
    if area.at:
        return {"type": "Point", "coordinates": _position(area.at)}
    if not area.one_of:
        holes = [_ring(each, outer=False) for each in area.excepts if each.box or each.polygon]
        return {"type": "Polygon", "coordinates": [_ring(area, outer=True), *holes]}
    parts = list(map(geometry_of, area.one_of))
    if (kinds := {part["type"] for part in parts}) in ({"Point"}, {"Polygon"}):
        return {"type": f"Multi{kinds.pop()}", "coordinates": [p["coordinates"] for p in parts]}
    return {"type": "GeometryCollection", "geometries": parts}


def _position(point: Point) -> list[float]:
    return list(on_map(point) if isinstance(point, GeoPoint) else point)


def _ring(area: Area, *, outer: bool) -> list[list[float]]:
    """Closed, and with the area on its left, as GeoJSON asks."""
    points = area.polygon or area.box or ()
    corners = list(map(_position, points))
    if isinstance(points[0], GeoPoint):
        corners = list(map(list, unwrap(list(map(on_map, points)))))
    if area.box:
        (west, south, *_), (east, north, *_) = corners
        corners = [[west, south], [east, south], [east, north], [west, north]]
    ring = [*corners, corners[0]]
    turns_left = sum(a[0] * b[1] - b[0] * a[1] for a, b in pairwise(ring)) >= 0
    return ring if turns_left == outer else ring[::-1]

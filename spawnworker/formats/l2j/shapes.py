"""The shapes of territories and zones: reading, repairing and writing them."""

from typing import Any

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from spawnworker.definition.checks.areas import crosses_itself
from spawnworker.definition.limits import MOST_POLYGON_POINTS
from spawnworker.definition.model import Area, Document
from spawnworker.definition.wording import counted
from spawnworker.formats.markup import Element, XmlNode, add, spelled_tag

_NODES_OF = {"NPoly": "at least 1 node", "Cuboid": "2 nodes", "Cylinder": "1 node"}
_ATTRIBUTES = frozenset({"name", "shape", "minz", "maxz", "rad"})
_MOST_PIECES = 50  # An outline that is more tangled than this is replaced by its hull.


def read_shape(territory: XmlNode) -> Document | None:
    """The area of a `<territory>`, `<banned_territory>` or `<zone>`."""
    errors = len(territory.account.problems)
    shape = territory.choice("shape", _NODES_OF) or "NPoly"
    nodes: list[XmlNode] = []
    points: list[Any] = []
    for node in territory:
        if node.tag == "node":
            nodes.append(node)
            points.append([node.whole("x"), node.whole("y")])
            if None in points[-1]:
                node.require("x", "y")
        elif territory.tag != "zone":  # A zone may have settings, which spawns do not use.
            node.error(f"expected <node>, not <{spelled_tag(node.element)}>")
    if territory.tag != "zone":
        territory.pass_over_others(_ATTRIBUTES)
    heights = [z for key in ("minZ", "maxZ") if (z := territory.whole(key)) is not None]
    if len(heights) == 1:
        territory.require("minZ", "maxZ")
    if len(territory.account.problems) > errors:
        return None

    area: Document
    if shape == "Cylinder" and len(points) == 1:
        radius = territory.whole("rad") or nodes[0].whole("rad") or 0
        if radius <= 0:
            territory.error("a Cylinder needs a rad above 0, on itself or on its node")
        area = {"at": points[0], "radius": radius}
    elif shape == "Cuboid" and len(points) == 2:
        area = {"box": points}
    elif shape != "NPoly" or not points:
        territory.error(f"the shape {shape} has {_NODES_OF[shape]}, not {len(points)}")
        return None
    elif len(points) < 3:
        area = _point_or_line(points, territory)
    elif len(points) > MOST_POLYGON_POINTS:
        territory.error(f"a polygon has at most {MOST_POLYGON_POINTS:,} nodes, not {len(points):,}")
        return None
    else:
        area = {"polygon": _sound(points, territory)}
    return {**area, "z": sorted(heights)} if heights else area


def _point_or_line(points: list[Any], territory: XmlNode) -> Document:
    first, last = points[0], points[-1]
    what = "point" if first == last else "line"
    text = f"a territory of {counted(len(points), 'node')} is read as that {what}"
    territory.account.remark("note", territory.origin, text)
    return {"at": first} if first == last else {"polygon": [first, last, list(first)]}


def _sound(points: list[Any], territory: XmlNode) -> list[list[int]]:
    if not crosses_itself(points):
        return points
    repaired, how = _repair(Polygon(points))
    territory.account.remark("repaired", territory.origin, how)
    return [[int(x), int(y)] for x, y in repaired.exterior.coords[:-1]]


def _repair(outline: Any) -> tuple[Polygon, str]:
    """One simple polygon with whole-number corners, so that it can be exported again."""
    # Untangling costs far more than counting the stretches between crossings.
    stretches = shapely.get_num_geometries(shapely.node(outline.exterior))
    pieces = _pieces(shapely.make_valid(outline)) if stretches <= 8 * _MOST_PIECES else []
    if 0 < len(pieces) + sum(len(piece.interiors) for piece in pieces) <= _MOST_PIECES:
        whole = _joined(pieces)
        if 0 < len(whole.exterior.coords) <= MOST_POLYGON_POINTS:
            return whole, "the polygon crossed or touched itself, and now has a simple outline"
    return outline.convex_hull, "the polygon was too tangled, and is now its convex hull"


def _joined(pieces: list[Polygon]) -> Polygon:
    """Joins pieces by narrow bridges and opens holes by narrow cuts, which keeps the surface."""
    whole, *rest = pieces
    while rest:
        rest.sort(key=whole.distance)
        piece = rest.pop(0)
        bridge = _thickened(shapely.shortest_line(whole, piece))
        whole = _largest(shapely.union_all([whole, bridge, piece], grid_size=1))
    for hole in whole.interiors:
        cut = _thickened(shapely.shortest_line(hole, whole.exterior))
        whole = _largest(shapely.difference(whole, cut, grid_size=1))
    return _largest(shapely.set_precision(Polygon(whole.exterior), 1))


def _thickened(line: BaseGeometry) -> Polygon:
    corners = [
        (round(x) + dx, round(y) + dy)
        for x, y in shapely.get_coordinates(line)
        for dx in (-1, 1)
        for dy in (-1, 1)
    ]
    return _largest(shapely.MultiPoint(corners).convex_hull)


def _pieces(geometry: BaseGeometry) -> list[Polygon]:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return [part for part in parts if isinstance(part, Polygon)]


def _largest(geometry: BaseGeometry) -> Polygon:
    return max(_pieces(geometry), key=lambda piece: piece.area, default=Polygon())


def write_shape(parent: Element, tag: str, area: Area, name: str | None = None) -> Element:
    """Raises ValueError, with what it is, for an area that no territory has the shape of."""
    points: Any = area.polygon or area.box or (area.at,)
    if area.radius and area.radius.low:
        raise ValueError("a ring")
    if any(len(point) > 2 for point in points):
        raise ValueError("an area whose points have heights; give it a z band")
    if not area.z:
        raise ValueError("an area without heights; give it and each of its except areas a z band")
    low, high = whole_numbers(area.z)
    radius = whole_numbers(area.radius or (0, 0))[1] or None
    shape = "Cuboid" if area.box else "Cylinder" if radius else None
    values = {"name": name, "shape": shape, "minZ": low, "maxZ": high, "rad": radius}
    territory = add(parent, tag, values)
    for point in points:
        add(territory, "node", dict(zip("xy", whole_numbers(point), strict=True)))
    return territory


def whole_numbers(numbers: tuple[float, ...]) -> list[int]:
    for number in numbers:
        if number % 1 or abs(number) >= 2**31:
            raise ValueError(f"{number}, as its coordinates are whole numbers of 32 bits")
    return [int(number) for number in numbers]

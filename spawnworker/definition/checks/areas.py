"""Areas must suit the world's coordinates, and polygons must have one inside."""

from collections.abc import Sequence

from spawnworker.definition.geometry.globe import close_over_pole, unwrap
from spawnworker.definition.limits import MOST_NESTING
from spawnworker.definition.model import Area, GeoPoint, Point
from spawnworker.definition.problems import Findings, Path

_WRONG_POINT = {
    True: "in a geo world, a point is written {lat: 48.2, lon: 16.37}",
    False: "in a flat world, a point is written [x, y]; for lat and lon, set coordinates: geo",
}


def check_area(area: Area, path: Path, findings: Findings, *, geo: bool, depth: int = 1) -> None:
    if depth > MOST_NESTING:
        findings.add(path, f"areas are nested more than {MOST_NESTING} deep")
        return
    for point in area.box or area.polygon or ((area.at,) if area.at else ()):
        if isinstance(point, GeoPoint) != geo:
            findings.add(path, _WRONG_POINT[geo], ("world", "coordinates"))
            break
    else:
        if area.polygon and crosses_itself(area.polygon):
            text = "the polygon crosses itself: list its corners in order round the edge"
            findings.add((*path, "polygon"), text)
    if area.one_of or area.excepts:
        for key, inner in (("one_of", area.one_of or ()), ("except", area.excepts)):
            for index, each in enumerate(inner):
                check_area(each, (*path, key, index), findings, geo=geo, depth=depth + 1)


def crosses_itself(polygon: Sequence[Point]) -> bool:
    if len(polygon) == 3:
        return False
    import shapely  # It loads slowly, and many games have no polygons.

    if isinstance(polygon[0], GeoPoint):
        corners = close_over_pole(unwrap([(lon, lat) for lat, lon in polygon]), north=True)
    else:
        corners = [(point[0], point[1]) for point in polygon]
    ring = shapely.linearrings(corners)
    # Corners that all lie on one line make a line or a spot, which is a fine place to spawn.
    return not shapely.is_simple(ring) and shapely.convex_hull(ring).area > 0

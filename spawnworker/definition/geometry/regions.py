"""An area taken apart into regions: one shape each, with its heights and its exclusions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spawnworker.definition.geometry.globe import Cap, Draped, close_over_pole, unwrap
from spawnworker.definition.geometry.points import Band, on_map
from spawnworker.definition.geometry.shapes import Box, Disc, Polygon, Shape, without_surface
from spawnworker.definition.model import Area, GeoPoint, Point


@dataclass(slots=True)
class Region:
    area: Area
    points: Sequence[Point]
    shape: Shape
    geo: bool
    band: Band | None
    holes: tuple["Region", ...]

    def covers(self, x: float, y: float, heights: Band | None) -> bool:
        return (
            self.reaches(heights) and self.shape.covers(x, y) and not self.excludes(x, y, heights)
        )

    def excludes(self, x: float, y: float, heights: Band | None) -> bool:
        return any(hole.covers(x, y, heights or self.band) for hole in self.holes)

    def reaches(self, heights: Band | None) -> bool:
        """No band means every height."""
        band = self.band
        return band is None or heights is None or (band[0] <= heights[1] and heights[0] <= band[1])


def regions(
    area: Area, band: Band | None = None, holes: tuple[Region, ...] = ()
) -> Iterator[Region]:
    band, holes = handed_down(area, band, holes)
    if area.one_of:
        for choice in area.one_of:
            yield from regions(choice, band, holes)
    else:
        yield plain_region(area, band, holes)


def handed_down(
    area: Area, band: Band | None, holes: tuple[Region, ...]
) -> tuple[Band | None, tuple[Region, ...]]:
    """An area's band and exclusions, given those of the `one_of` that it stands in."""
    if area.excepts:
        holes += tuple(hole for excluded in area.excepts for hole in regions(excluded))
    return (min(area.z), max(area.z)) if area.z else band, holes


def plain_region(area: Area, band: Band | None, holes: tuple[Region, ...]) -> Region:
    points: Sequence[Point] = [area.at] if area.at else area.box or area.polygon or ()
    geo = isinstance(points[0], GeoPoint)
    return Region(area, points, _shape(area, points, geo=geo), geo, band, holes)


def _shape(area: Area, points: Sequence[Point], *, geo: bool) -> Shape:
    corners = [on_map(point) for point in points]
    if area.at:
        inner, outer = area.radius or (0, 0)
        return (Cap if geo else Disc)(corners[0], inner, outer)
    if geo:
        corners = unwrap(corners)
        if area.polygon:
            corners = close_over_pole(corners, north=sum(lat for _, lat in corners) > 0)
    flat = without_surface(corners, box=bool(area.box)) or (Box if area.box else Polygon)(corners)
    return Draped(flat, corners) if geo else flat

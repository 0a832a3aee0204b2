"""Finding the little room that is left where drawing at random keeps missing it.

What these draw from holds all of that room and not much else. The caller checks each position
against the true shapes, so that the result is exact.
"""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from math import cos, radians

import shapely
from shapely.affinity import translate

from spawnworker.definition.geometry.points import XY, Band, Roll
from spawnworker.definition.geometry.regions import Region

CELLS_ON_A_LINE = 16_384

Draw = Callable[[Roll], XY]


def remainder(region: Region, heights: Band | None) -> Draw | None:
    """None if there is no room at all."""
    if region.shape.dimensions == 1:
        return _stretches(region, heights)
    return _triangles(_figure(region, heights, generous=True), geo=region.geo)


def _stretches(region: Region, heights: Band | None) -> Draw | None:
    def along(cells: float) -> XY:
        return region.shape.draw(lambda: cells / CELLS_ON_A_LINE)

    free = [not region.excludes(*along(mark), heights) for mark in range(CELLS_ON_A_LINE + 1)]
    cells = [cell for cell in range(CELLS_ON_A_LINE) if free[cell] or free[cell + 1]]
    return (lambda roll: along(cells[int(roll() * len(cells))] + roll())) if cells else None


def _triangles(figure: shapely.Geometry, *, geo: bool) -> Draw | None:
    mesh = shapely.get_parts(shapely.constrained_delaunay_triangles(figure))
    if not shapely.area(mesh).any():
        return None
    corners: list[list[XY]] = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3].tolist()
    scales = [_widest_degree([y for _, y in triangle]) if geo else 1 for triangle in corners]
    totals: list[float] = list(accumulate((shapely.area(mesh) * scales).tolist()))

    def draw(roll: Roll) -> XY:
        while True:
            chosen = bisect(totals, roll() * totals[-1], hi=len(totals) - 1)
            (ax, ay), (bx, by), (cx, cy) = corners[chosen]
            u, v = roll(), roll()
            if u + v > 1:
                u, v = 1 - u, 1 - v
            x, y = ax + u * (bx - ax) + v * (cx - ax), ay + u * (by - ay) + v * (cy - ay)
            # The map stretches the ground near the poles. This keeps at least a third.
            if not geo or roll() * scales[chosen] <= cos(radians(y)):
                return x, y

    return draw


def _widest_degree(latitudes: list[float]) -> float:
    nearest_the_equator = min(max(latitudes), max(min(latitudes), 0))
    return cos(radians(nearest_the_equator))


def _figure(region: Region, heights: Band | None, *, generous: bool) -> shapely.Geometry:
    rings = region.shape.outline(generous=generous) if region.shape.dimensions == 2 else []
    if not rings:
        return shapely.Polygon()
    whole, *holes = (_fill(ring, geo=region.geo) for ring in rings)
    heights = heights or region.band
    holes += [
        _figure(hole, heights, generous=not generous)
        for hole in region.holes
        if hole.reaches(heights)
    ]
    return _surfaces_of(shapely.difference(whole, shapely.union_all(holes)))


def _fill(ring: list[XY], *, geo: bool) -> shapely.Geometry:
    figure = _surfaces_of(shapely.make_valid(shapely.Polygon(ring)))
    if not geo:
        return figure
    world = shapely.box(-180, -90, 180, 90)
    turns = [shapely.intersection(translate(figure, 360 * turn), world) for turn in range(-2, 3)]
    return shapely.union_all([_surfaces_of(piece) for piece in turns])


def _surfaces_of(figure: shapely.Geometry) -> shapely.Geometry:
    """Repairs and cuts can leave stray lines and points behind."""
    parts = shapely.get_parts(shapely.get_parts(figure))
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])

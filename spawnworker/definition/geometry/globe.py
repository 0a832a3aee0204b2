"""The shapes of a geo world. Circles are true ones; edges are straight in latitude and longitude.

Each edge takes the shorter way round, so longitudes here may run on past the date line.
"""

from collections.abc import Sequence
from math import asin, degrees, pi, radians, sin, sqrt

from spawnworker.definition.geometry.points import (
    EARTH_RADIUS,
    XY,
    Roll,
    metres_between,
    travel,
    wrap,
)
from spawnworker.definition.geometry.shapes import Box, Disc, Shape

HALF_WAY_ROUND = pi * EARTH_RADIUS


class Cap(Disc):
    def __init__(self, centre: XY, inner: float, outer: float) -> None:
        super().__init__(centre, min(inner, HALF_WAY_ROUND), min(outer, HALF_WAY_ROUND))
        self._within = [sin(r / EARTH_RADIUS / 2) ** 2 for r in (self.inner, self.outer)]

    def reach(self, share: float) -> float:
        inner, outer = self._within
        return 2 * EARTH_RADIUS * asin(sqrt(inner + share * (outer - inner)))

    def towards(self, angle: float, radius: float) -> XY:
        return travel(self.centre, angle, radius)

    def away(self, x: float, y: float) -> float:
        return metres_between(self.centre, (x, y))

    def outline(self, *, generous: bool) -> list[list[XY]]:
        rims = super().outline(generous=generous)
        return [self._enclose(rim) for rim in rims]

    def _enclose(self, rim: list[XY]) -> list[XY]:
        lon, lat = self.centre
        border = unwrap(rim)
        if self.away(*rim[0]) > self.away(lon, -90 if lat > 0 else 90):
            # It holds both poles, so it is the whole map but for what its rim goes round.
            west = border[0][0] - 180
            world = Box([(west, -90), (west + 360, 90)]).outline(generous=True)[0]
            return [*world, world[0], *border, border[0]]
        return close_over_pole(border, north=lat > 0)


class Draped(Shape):
    """A flat shape laid over the globe, where a degree of longitude shrinks towards the poles."""

    def __init__(self, flat: Shape, corners: Sequence[XY]) -> None:
        self.flat, self.bounds = flat, Box(corners)
        self.dimensions, self.overshoots = flat.dimensions, flat.overshoots
        self._low, self._high = sin(radians(self.bounds.south)), sin(radians(self.bounds.north))

    def draw(self, roll: Roll) -> XY:
        if self.dimensions < 2:
            return self.flat.draw(roll)
        bounds = self.bounds
        lat = degrees(asin(self._low + roll() * (self._high - self._low)))
        lon = bounds.west + roll() * min(bounds.width, 360)
        return lon, min(bounds.north, max(bounds.south, lat))

    def covers(self, x: float, y: float) -> bool:
        x -= 360 * ((x - self.bounds.west) // 360)
        return self.flat.covers(x, y) or self.flat.covers(x + 360, y)

    def outline(self, *, generous: bool) -> list[list[XY]]:
        return self.flat.outline(generous=generous)


def unwrap(corners: Sequence[XY]) -> list[XY]:
    """The same corners, none more than half a turn from the one before."""
    if all(abs(lon) == 180 for lon, _ in corners):
        return list(corners)  # a belt round the whole world
    unwrapped = [corners[0]]
    for lon, lat in corners[1:]:
        unwrapped.append((lon + 360 * round((unwrapped[-1][0] - lon) / 360), lat))
    return unwrapped


def close_over_pole(border: list[XY], *, north: bool) -> list[XY]:
    """A border that goes round a pole is, on the map, a strip along the top or the bottom."""
    (first, lat), (last, _) = border[0], border[-1]
    turns = round((last + wrap((first - last) % 360) - first) / 360)
    if turns == 0 or all(abs(lon) == 180 for lon, _ in border):
        return border
    end, pole = first + 360 * turns, 90 if north else -90
    return [*border, (end, lat), (end, pole), (first, pole)]

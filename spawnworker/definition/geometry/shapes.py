"""Plain shapes on a flat map, without heights or exclusions."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import cos, hypot, pi, sin, sqrt, tau

from spawnworker.definition.geometry.points import XY, Roll

CIRCLE_CORNERS = 1024
HAIR = 1e-9  # how far from a line a position may be, and still be on it

Edge = tuple[XY, XY]


class Shape(ABC):
    dimensions = 2
    """0 for a spot, 1 for a line or a rim. Those with 1 draw with a single roll."""

    overshoots = False
    """Whether `draw` may land outside, and has to be checked with `covers`."""

    @abstractmethod
    def draw(self, roll: Roll) -> XY:
        """A position, evenly spread over the shape or over something that holds it."""

    @abstractmethod
    def covers(self, x: float, y: float) -> bool: ...

    @abstractmethod
    def outline(self, *, generous: bool) -> list[list[XY]]:
        """The corners of its border, then of its hole: a little too large, or too small."""


class Disc(Shape):
    """A spot, a circle, a ring or a rim."""

    def __init__(self, centre: XY, inner: float, outer: float) -> None:
        self.centre, self.inner, self.outer = centre, inner, outer
        self.dimensions = 0 if outer == 0 else 1 if inner == outer else 2

    def draw(self, roll: Roll) -> XY:
        if self.dimensions == 0:
            return self.centre
        angle = roll() * tau
        return self.towards(angle, self.outer if self.dimensions == 1 else self.reach(roll()))

    def covers(self, x: float, y: float) -> bool:
        return self.inner - HAIR <= self.away(x, y) <= self.outer + HAIR

    def outline(self, *, generous: bool) -> list[list[XY]]:
        around = 1 / cos(pi / CIRCLE_CORNERS)
        outer = self.outer * around if generous else self.outer
        inner = self.inner if generous else self.inner * around
        angles = [tau * corner / CIRCLE_CORNERS for corner in range(CIRCLE_CORNERS)]
        return [[self.towards(a, radius) for a in angles] for radius in (outer, inner) if radius]

    def reach(self, share: float) -> float:
        """The radius within which that share of the surface lies."""
        inner = self.inner * self.inner
        return sqrt(inner + share * (self.outer * self.outer - inner))

    def towards(self, angle: float, radius: float) -> XY:
        x, y = self.centre
        return x + radius * cos(angle), y + radius * sin(angle)

    def away(self, x: float, y: float) -> float:
        return hypot(x - self.centre[0], y - self.centre[1])


class Line(Shape):
    """A box or a polygon whose corners are all in a row."""

    dimensions = 1

    def __init__(self, start: XY, end: XY) -> None:
        self.start = start
        self.dx, self.dy = end[0] - start[0], end[1] - start[1]

    def draw(self, roll: Roll) -> XY:
        return self._along(roll())

    def covers(self, x: float, y: float) -> bool:
        length = hypot(self.dx, self.dy)
        along = ((x - self.start[0]) * self.dx + (y - self.start[1]) * self.dy) / length
        near_x, near_y = self._along(min(1.0, max(0.0, along / length)))
        return hypot(x - near_x, y - near_y) <= HAIR

    def outline(self, *, generous: bool) -> list[list[XY]]:
        return []

    def _along(self, share: float) -> XY:
        return self.start[0] + share * self.dx, self.start[1] + share * self.dy


class Box(Shape):
    """The upright rectangle around some corners."""

    def __init__(self, corners: Sequence[XY]) -> None:
        xs, ys = [x for x, _ in corners], [y for _, y in corners]
        self.west, self.east, self.south, self.north = min(xs), max(xs), min(ys), max(ys)
        self.width, self.depth = self.east - self.west, self.north - self.south

    def draw(self, roll: Roll) -> XY:
        return self.west + roll() * self.width, self.south + roll() * self.depth

    def covers(self, x: float, y: float) -> bool:
        return self.west <= x <= self.east and self.south <= y <= self.north

    def outline(self, *, generous: bool) -> list[list[XY]]:
        west, east, south, north = self.west, self.east, self.south, self.north
        return [[(west, south), (east, south), (east, north), (west, north)]]


class Polygon(Box):
    """Draws from the box around it, which costs nothing to set up.

    Where the border crosses itself, a position is inside if a ray from it crosses the border
    an odd number of times.
    """

    overshoots = True

    def __init__(self, corners: Sequence[XY]) -> None:
        super().__init__(corners)
        self.corners = list(corners)
        self._rows = min(len(corners) // 8, 128)

    def covers(self, x: float, y: float) -> bool:
        if not (self.west <= x <= self.east and self.south <= y <= self.north):
            return False
        edges, inside = self._strips[self._row(y)].around(x)
        for (x1, y1), (x2, y2) in edges:
            if y1 <= y <= y2:
                side = (x2 - x1) * (y - y1) - (x - x1) * (y2 - y1)
                if side == 0 and min(x1, x2) <= x <= max(x1, x2):
                    return True
                if side > 0 and y < y2:
                    inside = not inside
        return inside

    def outline(self, *, generous: bool) -> list[list[XY]]:
        return [self.corners]

    def _row(self, y: float) -> int:
        return int((y - self.south) / self.depth * self._rows)

    @cached_property
    def _strips(self) -> list["_Strip"]:
        strips = [_Strip() for _ in range(self._rows + 1)]
        for a, b in pairwise([*self.corners, self.corners[0]]):
            edge = (x1, y1), (x2, y2) = (a, b) if a[1] <= b[1] else (b, a)
            first, last = self._row(y1), self._row(y2)
            strips[first].ending.append(edge)
            if last > first:
                strips[last].ending.append(edge)
            for row in range(first + 1, last):
                height, slope = self.depth / self._rows, (x2 - x1) / (y2 - y1)
                middle = x1 + (self.south + (row + 0.5) * height - y1) * slope
                # A little more than half a strip, for rounding.
                reach = 0.51 * height * abs(slope) + HAIR * (self.width + abs(middle))
                strips[row].add_crossing(edge, middle, reach)
        for strip in strips:
            strip.crossing.sort()
        return strips


class _Strip:
    """The edges, lower end first, that touch one row of a polygon's box."""

    __slots__ = ("_reach", "crossing", "ending")

    def __init__(self) -> None:
        self.ending: list[Edge] = []
        self.crossing: list[tuple[float, Edge]] = []  # by their x halfway up the strip
        self._reach = 0.0  # how far any of those strays from that x

    def add_crossing(self, edge: Edge, middle: float, reach: float) -> None:
        self.crossing.append((middle, edge))
        self._reach = max(self._reach, reach)

    def around(self, x: float) -> tuple[list[Edge], bool]:
        """The edges that need a close look, and whether an odd number of others lie east of x."""
        crossing = self.crossing
        if not crossing:
            return self.ending, False
        start, end = bisect(crossing, (x - self._reach,)), bisect(crossing, (x + self._reach,))
        near = [edge for _, edge in crossing[start:end]]
        return self.ending + near, (len(crossing) - end) % 2 == 1


def without_surface(corners: Sequence[XY], *, box: bool) -> Shape | None:
    """The spot or the line that these corners come down to, if they do."""
    start, end = min(corners), max(corners)
    if start == end:
        return Disc(start, 0, 0)
    line = Line(start, end)
    if box:
        return line if line.dx == 0 or line.dy == 0 else None
    return line if all(line.covers(x, y) for x, y in corners) else None

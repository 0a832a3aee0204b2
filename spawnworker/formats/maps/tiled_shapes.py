"""The area that a Tiled object covers, in the map's pixels."""

from dataclasses import dataclass
from itertools import pairwise
from math import cos, pi, radians, sin

from spawnworker.definition.limits import MOST_MAGNITUDE
from spawnworker.definition.values import Document, Json
from spawnworker.definition.wording import show
from spawnworker.formats.maps.markers import tidy

XY = tuple[float, float]

_CORNERS_OF_AN_ELLIPSE = 64  # The polygon lacks a sixth of a percent of the ellipse.
_DIGITS = 6  # Turning by a right angle must give whole numbers again.


@dataclass(frozen=True)
class Projection:
    """Tiled turns objects, shifts layers and draws tiles on the screen.

    On an isometric map, positions run along the grid instead; on all others the two are the same.
    """

    stretch: float | None = None  # of an isometric map: a tile's width over its height

    @classmethod
    def of(cls, root: Document) -> "Projection":
        if root.get("orientation") != "isometric":
            return cls()
        width, height = measure(root, "tilewidth"), measure(root, "tileheight")
        if width <= 0 or height <= 0:
            raise ValueError("an isometric map needs a tilewidth and a tileheight")
        return cls(width / height)

    def to_screen(self, x: float, y: float) -> XY:
        return (x, y) if self.stretch is None else ((x - y) * self.stretch / 2, (x + y) / 2)

    def from_screen(self, x: float, y: float) -> XY:
        return (x, y) if self.stretch is None else (y + x / self.stretch, y - x / self.stretch)


def measure(parent: Document, key: str) -> float:
    """A number that Tiled leaves out when it is 0."""
    value = parent.get(key) or 0
    try:
        if abs(number := float(value)) <= MOST_MAGNITUDE:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{key} must be a number, not {show(value)}")


def area_of(tiled: Document, offset: XY, alignment: str | None, projection: Projection) -> Document:
    """`offset` is that of its layers. Only a tile object has an `alignment`."""
    x, y, turn = measure(tiled, "x"), measure(tiled, "y"), radians(measure(tiled, "rotation"))
    width, height = measure(tiled, "width"), measure(tiled, "height")
    along, across = cos(turn), sin(turn)

    def placed(point: XY) -> list[float]:
        """Turned clockwise round the object's own position, then shifted."""
        u, v = point if alignment else projection.to_screen(*point)
        dx, dy = projection.from_screen(
            u * along - v * across + offset[0], u * across + v * along + offset[1]
        )
        return [tidy(round(x + dx, _DIGITS)), tidy(round(y + dy, _DIGITS))]

    if "polygon" in tiled:
        return {"polygon": list(map(placed, _polygon(tiled["polygon"])))}
    if tiled.get("point") or not (width or height):
        return {"at": placed((0, 0))}
    if tiled.get("ellipse") or tiled.get("capsule"):
        if width == height and not (turn and projection.stretch):
            return {"at": placed((width / 2, height / 2)), "radius": tidy(abs(width) / 2)}
        if width and height:
            outline = _rounded(width, height, is_capsule=bool(tiled.get("capsule")))
            return {"polygon": list(map(placed, outline))}
    left, top = _top_left(alignment, width, height, projection) if alignment else (0, 0)
    right, bottom = left + width, top + height
    corners = list(map(placed, [(left, top), (right, top), (right, bottom), (left, bottom)]))
    xs, ys = zip(*corners, strict=True)
    if all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(corners)):
        return {"box": [[min(xs), min(ys)], [max(xs), max(ys)]]}
    return {"polygon": corners}


def _polygon(points: Json) -> list[XY]:
    if not isinstance(points, list) or not points or not all(isinstance(p, dict) for p in points):
        raise ValueError("a polygon is a list of points")
    corners = [(measure(point, "x"), measure(point, "y")) for point in points]
    return corners + corners[:1] * (3 - len(corners))


def _rounded(width: float, height: float, *, is_capsule: bool) -> list[XY]:
    """An ellipse, or a rectangle with half circles for its ends."""
    rx, ry = (min(width, height) / 2,) * 2 if is_capsule else (width / 2, height / 2)
    outline = []
    for step in range(_CORNERS_OF_AN_ELLIPSE):
        angle = 2 * pi * (step + 0.5) / _CORNERS_OF_AN_ELLIPSE
        x, y = rx * cos(angle), ry * sin(angle)
        outline.append((x + (width - rx if x > 0 else rx), y + (height - ry if y > 0 else ry)))
    return outline


def _top_left(alignment: str, width: float, height: float, projection: Projection) -> XY:
    """A tile object's position is not its top left corner, unless its tileset says so."""
    if alignment == "unspecified":
        alignment = "bottom" if projection.stretch else "bottomleft"
    across = 0 if alignment.endswith("left") else 1 if alignment.endswith("right") else 0.5
    down = 0 if alignment.startswith("top") else 1 if alignment.startswith("bottom") else 0.5
    return -width * across, -height * down

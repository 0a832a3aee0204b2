"""Choosing where an object goes."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import product
from math import cos, dist, radians, sin
from typing import Any, NamedTuple
from zlib import crc32

from spawnworker.definition.geometry import At, Band, Surface, shift, surface
from spawnworker.definition.model import (
    Area,
    Scene,
    Where,
)
from spawnworker.definition.model.areas import Site, digest_of
from spawnworker.definition.places import SceneLand
from spawnworker.engine.rules.rolls import Roll

MOST_SURFACES_KEPT = 2_048
SCATTER_TRIES = 30
SPACING_TRIES = 200
# The Earth's smallest radius of curvature, so that no way of measuring finds less spacing.
EARTH_RADIUS = 6_335_000


class Option(NamedTuple):
    """One of the equally likely parts of a rule's ground."""

    surface: Surface | None
    place: str | None = None
    roams: dict[str, str] | None = None
    spot: int | None = None


Position = tuple[Option, At | None, Band | None]


class Ground:
    """The positions that a rule may use."""

    def __init__(
        self, options: Iterable[Option], scatter: float = 0, barred: Sequence[Surface] = ()
    ) -> None:
        self.options = [o for o in options if o.surface is None or not o.surface.empty]
        self._scatter = scatter
        self._barred = barred

    def draw(self, roll: Roll, among: Sequence[Option] = ()) -> Position:
        options = among or self.options
        option = options[int(roll() * len(options))] if len(options) > 1 else options[0]
        if option.surface is None:
            return option, None, None
        at, band = option.surface.draw(roll)
        return option, self._scattered(at, band, roll) if self._scatter else at, band

    def _scattered(self, at: At, band: Band | None, roll: Roll) -> At:
        for _ in range(SCATTER_TRIES):
            moved = shift(at, (2 * roll() - 1) * self._scatter, (2 * roll() - 1) * self._scatter)
            if not any(area.contains(moved, band) for area in self._barred):
                return moved
        return at


class Terrain:
    """A scene's areas as surfaces, which its rules share."""

    def __init__(self, name: str, scene: Scene) -> None:
        self.name = name
        self.scene = scene
        self._surface = lru_cache(maxsize=MOST_SURFACES_KEPT)(surface)

    def ground(
        self, where: Where | None, *, mob: bool, scatter: float, origin: dict[str, Any] | None
    ) -> Ground:
        options = self._options(SceneLand(self.name, self.scene, mob, origin).sites(where))
        if not scatter:
            return Ground(options)
        holes = where.excepts if isinstance(where, Area) else ()
        return Ground(options, scatter, [*self._no_spawn, *map(self._surface, holes)])

    def lacks(self, where: Where | None) -> str | None:
        """The first place or path that is named here and that the scene does not have."""
        known: dict[str, Container[str]] = {"place": self.scene.places, "path": self.scene.paths}
        for what, name, _ in where.mentions() if where else ():
            if what in known and name not in known[what]:
                return f"{what} {name}"
        return None

    @cached_property
    def _no_spawn(self) -> list[Surface]:
        return [surface(area) for area in self.scene.no_spawn]

    def _options(self, sites: list[Site]) -> list[Option]:
        options, seen = [], Counter[str]()
        for area, place, roams, spot in sites:
            number = None
            if spot is not None:
                # Known by what it is rather than by its index, so that the list can be edited.
                key = digest_of(spot)
                seen[key] += 1
                number = crc32(f"{key}{seen[key]}".encode())
            options.append(Option(self._surface(area) if area else None, place, roams, number))
        return options


class Occupancy:
    """The spots and the space that a rule's own objects take up."""

    def __init__(self, spacing: float) -> None:
        self._spacing = spacing
        self._spots: set[int] = set()
        self._cells: defaultdict[tuple[int, ...], list[tuple[float, ...]]] = defaultdict(list)

    def free(self, ground: Ground) -> list[Option]:
        return [option for option in ground.options if option.spot not in self._spots]

    def find(self, ground: Ground, roll: Roll) -> Position | None:
        # While few spots are taken, drawing again is as even as listing the free ones, and quicker.
        few_taken = len(self._spots) * 8 < len(ground.options)
        if options := ground.options if few_taken else self.free(ground):
            for _ in range(SPACING_TRIES):
                option, at, _ = position = ground.draw(roll, options)
                if option.spot not in self._spots and not self._is_crowded(at):
                    return position
        return None

    def take(self, spot: int | None, at: At | None) -> None:
        if spot is not None:
            self._spots.add(spot)
        if self._spacing and at is not None:
            point = _in_space(at)
            self._cells[tuple(int(axis // self._spacing) for axis in point)].append(point)

    def _is_crowded(self, at: At | None) -> bool:
        if not self._spacing or at is None:
            return False
        point, spacing, cells = _in_space(at), self._spacing, self._cells
        around = [range(cell - 1, cell + 2) for cell in (int(axis // spacing) for axis in point)]
        near = (other for cell in product(*around) if cell in cells for other in cells[cell])
        return any(dist(point, other) < spacing for other in near)


def _in_space(at: At) -> tuple[float, ...]:
    """Coordinates in which a straight line is never longer than the way over the ground."""
    if not isinstance(at, dict):
        return at[0], at[1]
    lat, lon = radians(at["lat"]), radians(at["lon"])
    across = EARTH_RADIUS * cos(lat)
    return across * cos(lon), across * sin(lon), EARTH_RADIUS * sin(lat)

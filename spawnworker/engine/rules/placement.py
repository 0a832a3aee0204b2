"""Choosing where an object goes."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, product
from math import cos, dist, radians, sin
from typing import Any, NamedTuple
from zlib import crc32

from spawnworker.definition.geometry import At, Band, Surface, shift, surface
from spawnworker.definition.geometry.nearby import AreaIndex, distance_to
from spawnworker.definition.model import (
    Area,
    Point,
    Scene,
    Span,
    Spots,
    Where,
)
from spawnworker.definition.model.areas import Site, digest_of
from spawnworker.definition.model.tags import Tagged, TagIndex
from spawnworker.definition.places import SceneLand
from spawnworker.engine.model.state import SpotKey
from spawnworker.engine.rules.rolls import Roll, weighted

MOST_SURFACES_KEPT = 2_048
SCATTER_TRIES = 30
FEW_OPTIONS = 32
# The Earth's smallest radius of curvature, so that no way of measuring finds less spacing.
EARTH_RADIUS = 6_335_000


class Option(NamedTuple):
    """One of the parts of a rule's ground, with what its place gives to objects."""

    surface: Surface | None
    place: str | None = None
    roams: dict[str, str] | None = None
    spot: SpotKey | None = None
    weight: float = 1
    heading: Span | None = None
    props: dict[str, Any] | None = None
    area: Area | None = None

    @property
    def key(self) -> SpotKey | None:
        return self.place or self.spot


Position = tuple[Option, At | None, Band | None]


class _Deferred(Surface):
    """That of a plain point or circle, made when it is first drawn from. Most places never are."""

    def __init__(self, area: Area) -> None:
        self._area = area
        self._made: Surface | None = None
        self.has_extent = bool(area.radius and area.radius[1])

    @property
    def empty(self) -> bool:
        return False

    def draw(self, roll: Roll) -> tuple[At, Band | None]:
        return self._surface().draw(roll)

    def contains(self, at: At, band: Band | None = None) -> bool:
        return self._surface().contains(at, band)

    def circle(self) -> tuple[Point, float]:
        return self._surface().circle()

    def _surface(self) -> Surface:
        self._made = self._made or surface(self._area)
        return self._made


class Ground:
    """The positions that a rule may use."""

    def __init__(
        self, options: Iterable[Option], scatter: float = 0, barred: Sequence[Surface] = ()
    ) -> None:
        self.options = [o for o in options if o.surface is None or not o.surface.empty]
        self._scatter = scatter
        self._barred = barred
        weights = [option.weight for option in self.options]
        self._thresholds = list(accumulate(weights)) if len(set(weights)) > 1 else None

    def narrowed(self, options: Iterable[Option]) -> "Ground":
        return Ground(options, self._scatter, self._barred)

    def near(self, at: At, radius: float) -> list[Option]:
        """The options with some of their area that near."""
        if len(self.options) <= FEW_OPTIONS:
            return [o for o in self.options if o.area and distance_to(o.area, at) <= radius]
        options, index = self._indexed
        return [options[found] for found, _ in index.within([at], radius)]

    @cached_property
    def _indexed(self) -> tuple[list[Option], AreaIndex]:
        options = [option for option in self.options if option.area]
        return options, AreaIndex([option.area for option in options if option.area])

    def draw(self, roll: Roll) -> Position:
        options, thresholds = self.options, self._thresholds
        if thresholds is not None:
            option = options[weighted(thresholds, roll)]
        else:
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


class Indexed(NamedTuple):
    """The places that a selector matches: those with an area, their index, and the others."""

    names: list[str]
    areas: AreaIndex
    rooms: list[str]


class Terrain:
    """A scene's areas as surfaces, which its rules share."""

    def __init__(self, name: str, scene: Scene) -> None:
        self.name = name
        self.scene = scene
        self._surface = lru_cache(maxsize=MOST_SURFACES_KEPT)(surface)
        self._tags = TagIndex(scene.places)
        self._shared: dict[tuple[Where | None, bool, float], Ground] = {}
        self._indexed: dict[Tagged, Indexed] = {}

    def tagged(self, selector: Tagged) -> list[str]:
        return self._tags.matching(selector)

    def indexed(self, selector: Tagged) -> Indexed:
        if selector not in self._indexed:
            areas = {name: self.scene.places[name].area for name in self.tagged(selector)}
            self._indexed[selector] = Indexed(
                [name for name, area in areas.items() if area],
                AreaIndex([area for area in areas.values() if area]),
                [name for name, area in areas.items() if not area],
            )
        return self._indexed[selector]

    def holds(self, at: At) -> bool:
        """Whether it is on the scene's area, if there is one, and in no `no_spawn` area."""
        level, area = at if isinstance(at, dict) else at[:2], self.scene.area
        on_area = area is None or self._surface(area).contains(level)
        return on_area and not any(barred.contains(at) for barred in self._no_spawn)

    def ground(
        self, where: Where | None, *, mob: bool, scatter: float, origin: dict[str, Any] | None
    ) -> Ground:
        # Many rules may draw among the same many places.
        shared = where is None or (isinstance(where, Spots) and not where.listed)
        if shared and (where, mob, scatter) in self._shared:
            return self._shared[where, mob, scatter]
        sites = SceneLand(self.name, self.scene, mob, origin, self._tags).sites(where)
        holes = where.excepts if isinstance(where, Area) else ()
        barred = [*self._no_spawn, *map(self._surface, holes)] if scatter else []
        many = len(sites) > FEW_OPTIONS
        ground = Ground([self._option(site, many) for site in sites], scatter, barred)
        if shared:
            self._shared[where, mob, scatter] = ground
        return ground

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

    def _option(self, site: Site, one_of_many: bool) -> Option:
        area, name, roams, spot = site
        ground: Surface | None = None
        if area is not None:
            is_plain = area.at is not None and not area.excepts
            ground = _Deferred(area) if one_of_many and is_plain else self._surface(area)
        key = area_spot_key(spot) if isinstance(spot, Area) else spot
        if name is None:
            return Option(ground, None, None, key, area=area)
        place = self.scene.places[name]
        return Option(
            ground, name, roams, key, place.weight, place.heading, place.props or None, area
        )


def area_spot_key(spot: Area | str) -> int:
    """A spot is known by what it is rather than by its index, so that lists can be edited."""
    return crc32(f"{digest_of(spot)}1".encode())


class Spacing:
    """The space that a rule's own objects take up."""

    def __init__(self, spacing: float) -> None:
        self._spacing = spacing
        self._cells: defaultdict[tuple[int, ...], list[tuple[float, ...]]] = defaultdict(list)

    def add(self, at: At | None) -> None:
        if self._spacing and at is not None:
            point = in_space(at)
            self._cells[tuple(int(axis // self._spacing) for axis in point)].append(point)

    def is_crowded(self, at: At | None) -> bool:
        if not self._spacing or at is None:
            return False
        point, spacing, cells = in_space(at), self._spacing, self._cells
        around = [range(cell - 1, cell + 2) for cell in (int(axis // spacing) for axis in point)]
        near = (other for cell in product(*around) if cell in cells for other in cells[cell])
        return any(dist(point, other) < spacing for other in near)


def in_space(at: At) -> tuple[float, ...]:
    """Coordinates in which a straight line is never longer than the way over the ground."""
    if not isinstance(at, dict):
        return at[0], at[1]
    lat, lon = radians(at["lat"]), radians(at["lon"])
    across = EARTH_RADIUS * cos(lat)
    return across * cos(lon), across * sin(lon), EARTH_RADIUS * sin(lat)

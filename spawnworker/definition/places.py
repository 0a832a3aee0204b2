"""The parts of a scene that an object may be put in."""

from dataclasses import dataclass
from typing import Any

from spawnworker.definition.geometry import read_point, surface
from spawnworker.definition.model import Area, Point, Scene, Span, Where
from spawnworker.definition.model.areas import Site
from spawnworker.definition.model.tags import Tagged, TagIndex


@dataclass(frozen=True)
class SceneLand:
    """A scene as a mob, or as anything else, may use it. `origin` is the circle that was sent."""

    name: str
    scene: Scene
    mob: bool
    origin: dict[str, Any] | None = None
    index: TagIndex | None = None  # of the scene's places, from a caller that asks often

    def sites(self, where: Where | None) -> list[Site]:
        if where is not None:
            return where.sites(self)
        if self.scene.area is not None:
            return [Site(self.scene.area)]
        return self._eligible(None, {"scene": self.name})

    def place(self, name: str) -> Site:
        return Site(self.scene.places[name].area, name)

    def along(self, path: str) -> list[Site]:
        return self._eligible(path, {"path": path})

    def tagged(self, selector: Tagged) -> list[str]:
        places = self.scene.places
        names = (self.index or TagIndex(places)).matching(selector)
        return [name for name in names if places[name].weight]

    def at_origin(self, part: str) -> list[Site]:
        centre: Point
        if self.origin is not None:
            centre, radius = read_point(self.origin["at"]), self.origin["radius"]
        elif self.scene.area is None:
            return []
        elif part == "inside":
            return [Site(self.scene.area)]
        else:
            centre, radius = surface(self.scene.area).circle()
        reach = {"centre": None, "inside": Span(0, radius), "edge": Span(radius, radius)}[part]
        return [Site(Area(at=centre, radius=reach))]

    def _eligible(self, path: str | None, roams: dict[str, str]) -> list[Site]:
        """The places of the scene, or of one of its paths, whose flags let such an object in."""
        if not self.mob:
            barred = {"no_load", "water"}
        elif path is None:
            barred = {"no_load", "no_roam", "water"}
        else:
            barred = {"no_load", "no_roam"}
        places = self.scene.places
        names = places if path is None else dict.fromkeys(self.scene.paths[path])
        return [
            Site(places[name].area, name, roams if self.mob else None)
            for name in names
            if barred.isdisjoint(places[name].flags)
        ]

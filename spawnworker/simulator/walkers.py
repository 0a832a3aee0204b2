"""Made-up players who wander through a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, hypot, radians
from random import Random

from spawnworker.definition.geometry import At, distance, shift, spell_point, surface
from spawnworker.definition.geometry.points import wrap
from spawnworker.definition.model import Area, Scene

_LONGEST_REST = 120  # seconds


@dataclass
class _Walker:
    at: At
    goal: At
    rest: float = 0  # seconds that it stays where it is


class Walkers:
    """Each walks to a place or to anywhere in the scene's area, rests there, and goes on."""

    def __init__(self, scene: Scene, names: Sequence[str], speed: float, dice: Random) -> None:
        """`speed` is in lengths a second. The scene, or one of its places, must have an area."""
        places = [place.area for place in scene.places.values() if place.area]
        ground = [scene.area] if scene.area else []
        self._kinds_of_goal = [areas for areas in (places, ground) if areas]
        self._speed, self._dice = speed, dice
        self._walkers = {name: _Walker(self._anywhere(), self._anywhere()) for name in names}

    def walk(self, seconds: float) -> dict[str, At]:
        """Where each is after that long."""
        for walker in self._walkers.values():
            if walker.rest > 0:
                walker.rest -= seconds
            elif distance(walker.at, walker.goal) > (stride := self._speed * seconds):
                walker.at = _towards(walker.at, walker.goal, stride)
            else:
                walker.at, walker.goal = walker.goal, self._next_goal(walker.goal)
                walker.rest = self._dice.uniform(0, _LONGEST_REST)
        return {name: walker.at for name, walker in self._walkers.items()}

    def _next_goal(self, at: At) -> At:
        """The nearest of a few, so that a walker on a large map arrives now and then."""
        return min((self._anywhere() for _ in range(3)), key=lambda goal: distance(at, goal))

    def _anywhere(self) -> At:
        area: Area = self._dice.choice(self._dice.choice(self._kinds_of_goal))
        if (ground := surface(area)).empty:
            return spell_point(ground.circle()[0])
        return ground.draw(self._dice.random)[0]


def _towards(at: At, goal: At, stride: float) -> At:
    if isinstance(at, dict) and isinstance(goal, dict):
        east = wrap(goal["lon"] - at["lon"]) * cos(radians(at["lat"]))
        north = goal["lat"] - at["lat"]
    else:
        assert not (isinstance(at, dict) or isinstance(goal, dict))
        east, north = goal[0] - at[0], goal[1] - at[1]
    length = hypot(east, north) or 1
    return shift(at, stride * east / length, stride * north / length)

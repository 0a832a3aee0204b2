"""Areas as surfaces: where a position may fall, and how to draw one evenly."""

from spawnworker.definition.geometry.points import (
    At,
    Band,
    Roll,
    distance,
    read_point,
    shift,
    spell_point,
)
from spawnworker.definition.geometry.surfaces import Surface, surface

__all__ = [
    "At",
    "Band",
    "Roll",
    "Surface",
    "distance",
    "read_point",
    "shift",
    "spell_point",
    "surface",
]

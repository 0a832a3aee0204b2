"""What an export says of a place beyond its format's own means, so that it reads back the same."""

from collections.abc import Callable

from spawnworker.definition.model import Area
from spawnworker.definition.parsing import parse
from spawnworker.definition.problems import InvalidGame
from spawnworker.definition.values import Json
from spawnworker.formats.maps.markers import Marker

EXTRAS = "spawnworker"  # A member of a feature, or a column. It holds keys of a place, as JSON.


def add_extras(marker: Marker, extras: Json, is_as_exported: Callable[[Area], bool]) -> bool:
    """Adds to the marker's place. Returns whether the shape is still the exported one.

    What the format says by itself may have been edited since, and so comes first.
    """
    damaged = ValueError(f"its {EXTRAS} value is damaged: remove it")
    if not isinstance(extras, dict) or not isinstance(extras.get("props", {}), dict):
        raise damaged
    visible = marker.place
    marker.place = extras | visible
    if "props" in extras:
        marker.place["props"] = extras["props"] | visible.get("props", {})
    if (exact := extras.get("area")) is None:
        return True
    try:
        area = parse(Area, exact)
    except InvalidGame:
        raise damaged from None
    shown = visible.get("area", {})
    if is_as_exported(area):
        marker.place["area"] = exact
    elif "at" in exact and "at" in shown:
        marker.place["area"] = exact | shown
    else:
        marker.place["area"] = shown | ({"z": exact["z"]} if "z" in exact else {})
        return False
    return True

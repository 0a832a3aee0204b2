"""Writing a scene's places as GeoJSON or CSV that reads back as the same places."""

import csv
import io
from collections.abc import Mapping

import msgspec

from spawnworker.definition import parse_world
from spawnworker.definition.model import Area, Document, GeoPoint, Place, World
from spawnworker.definition.values import Json
from spawnworker.definition.wording import listed, unknown
from spawnworker.errors import Invalid
from spawnworker.formats.maps.cells import Notation, guarded
from spawnworker.formats.maps.extras import EXTRAS
from spawnworker.formats.maps.geojson import OWN_PROPERTIES
from spawnworker.formats.maps.spelling import circle_of, geometry_of, spell_area, spell_heading
from spawnworker.formats.maps.spreadsheet import AXES, column_name, own_columns
from spawnworker.formats.markup import spell
from spawnworker.memory import collector_paused

_MOST_PROP_COLUMNS = 200
_MOST_LISTED = 20
_DECIMAL_POINT = Notation((), (), ",")


@collector_paused()
def export_places(document: Document, kind: str, scene: str | None = None) -> bytes:
    """`kind` is geojson or csv. `scene` may be left out if only one scene has places."""
    world = parse_world(document.get("world"))
    places = world.scenes[_chosen(world, scene)].places
    return _as_geojson(places) if kind == "geojson" else _as_csv(places, world.coordinates == "geo")


def _chosen(world: World, scene: str | None) -> str:
    if scene is not None:
        if scene not in world.scenes:
            raise Invalid(unknown("scene", scene, world.scenes))
        return scene
    candidates = [name for name, each in world.scenes.items() if each.places]
    if not candidates:
        raise Invalid("No scene of this game has places.")
    if len(candidates) > 1:
        raise Invalid(f"Name the scene to export, such as {listed(candidates[:_MOST_LISTED])}.")
    return candidates[0]


def _as_geojson(places: Mapping[str, Place]) -> bytes:
    """One feature a line, so that a change to a place is a change to one line."""
    features = b",\n".join(msgspec.json.encode(_feature(*each)) for each in places.items())
    start = f'{{"type":"FeatureCollection","{EXTRAS}":{{}},"features":[\n'
    return start.encode() + features + b"\n]}\n"


def _feature(name: str, place: Place) -> Document:
    props = {k: v for k, v in place.props.items() if k not in OWN_PROPERTIES and v is not None}
    properties = _given({"name": place.name or None, "tags": sorted(place.tags) or None}) | props
    extras = _extras(place, props, says_name=bool(place.name)) | _measures(place)
    if place.area and not _is_plain_geometry(place.area):
        extras["area"] = spell_area(place.area)
    geometry = place.area and geometry_of(place.area)
    feature = {"type": "Feature", "id": name, "geometry": geometry, "properties": properties}
    return feature | ({EXTRAS: extras} if extras or not place.area else {})


def _is_plain_geometry(area: Area) -> bool:
    """Whether its geometry alone reads back as this area."""
    if area.polygon and area == Area(polygon=area.polygon):
        corners = [list(p[::-1] if isinstance(p, GeoPoint) else p) for p in area.polygon]
        is_small = max(corners)[0] - min(corners)[0] <= 180 or not isinstance(
            area.polygon[0], GeoPoint
        )
        return is_small and geometry_of(area)["coordinates"] == [[*corners, corners[0]]]
    return bool(area.at) and area == Area(at=area.at)


def _as_csv(places: Mapping[str, Place], geo: bool) -> bytes:
    own = own_columns(geo)
    keys = dict.fromkeys(key for place in places.values() for key in place.props)
    fitting = [key for key in keys if key and key not in own and column_name(guarded(key)) == key]
    prop_columns = dict.fromkeys(filter(str.isprintable, fitting[:_MOST_PROP_COLUMNS]))
    rows = [_row(name, place, prop_columns, geo) for name, place in places.items()]
    used = {"id", *AXES[geo][:2]}.union(*rows)
    columns = [key for key in (*own[:-1], *prop_columns, EXTRAS) if key in used]

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guarded, columns))
    writer.writerows([row.get(key, "") for key in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles accents.


def _row(name: str, place: Place, prop_columns: Mapping[str, None], geo: bool) -> dict[str, str]:
    props = {k: v for k, v in place.props.items() if k in prop_columns and _fits_a_cell(v)}
    says_name = _fits_a_cell(place.name)
    extras = _extras(place, props, says_name=says_name)
    values = {"id": name, "name": place.name if says_name else None, **_measures(place), **props}
    values["tags"] = " ".join(sorted(place.tags)) or None
    if place.area:
        circle = circle_of(place.area)
        values |= circle["at"] if geo else dict(zip(AXES[geo], circle["at"], strict=False))
        values["radius"] = circle.get("radius")
        if (exact := spell_area(place.area)) != circle:
            extras["area"] = exact
    row = {key: _cell(value) for key, value in _given(values).items()}
    if extras or not place.area:
        row[EXTRAS] = msgspec.json.encode(extras).decode()
    return row


def _cell(value: Json) -> str:
    return guarded(value) if isinstance(value, str) else spell(value)


def _fits_a_cell(value: Json) -> bool:
    if not isinstance(value, str | int | float) or not (cell := _cell(value)):
        return False
    read = _DECIMAL_POINT.prop(cell.strip())
    return type(read) is type(value) and read == value


def _measures(place: Place) -> Document:
    heading = place.heading and spell_heading(place.heading)
    return _given({"heading": heading, "weight": None if place.weight == 1 else place.weight})


def _extras(place: Place, said_props: Document, *, says_name: bool) -> Document:
    """The name, flags and props that the format has no place for."""
    props = {key: value for key, value in place.props.items() if key not in said_props}
    name = None if says_name else place.name
    return _given({"name": name, "flags": sorted(place.flags) or None, "props": props or None})


def _given(values: Document) -> Document:
    return {key: value for key, value in values.items() if value is not None}

"""The features of a GeoJSON file (RFC 7946)."""

import re
from collections.abc import Iterator

from spawnworker.definition.limits import MOST_NESTING
from spawnworker.definition.values import Document, Json
from spawnworker.definition.wording import show
from spawnworker.formats.maps.extras import EXTRAS, add_extras
from spawnworker.formats.maps.markers import MapFile, Marker, describe, split_tags, tidy
from spawnworker.formats.maps.spelling import geometry_of
from spawnworker.formats.markup import spell

OWN_PROPERTIES = ("name", "tags")

_LINES = ("LineString", "MultiLineString")
_GEOMETRIES = ("Point", "MultiPoint", "Polygon", "MultiPolygon", "GeometryCollection", *_LINES)
_WGS_84 = re.compile(r"CRS:?84|\b4326\b|\b4979\b")


def read_geojson(root: Json, file: MapFile) -> Iterator[Marker]:
    for number, feature in enumerate(_features(root, file), 1):
        marker = Marker(f"feature {number}", None)
        try:
            if _fill(marker, feature, file):
                yield marker
        except ValueError as error:
            file.error(marker, str(error))


def _features(root: Json, file: MapFile) -> list[Json]:
    kind = root.get("type") if isinstance(root, dict) else None
    if kind not in ("FeatureCollection", "Feature", *_GEOMETRIES):
        raise file.refusal("this is neither GeoJSON nor a Tiled map")
    if file.geo and root.get("crs") and not _WGS_84.search(str(root["crs"])):
        raise file.refusal("its crs is not longitude and latitude: save it as WGS 84 (EPSG:4326)")
    if not file.geo and EXTRAS not in root:
        file.remark("positions are read as x and y; for longitudes, set coordinates: geo")
    if kind != "FeatureCollection":
        return [root if kind == "Feature" else {"type": "Feature", "geometry": root}]
    if not isinstance(features := root.get("features"), list):
        raise file.refusal("a FeatureCollection needs a list of features")
    return features


def _fill(marker: Marker, feature: Json, file: MapFile) -> bool:
    """Whether the feature makes a place."""
    if not isinstance(feature, dict) or "geometry" not in feature:
        raise ValueError("expected a Feature with a geometry")
    properties = feature.get("properties") or {}
    if not isinstance(properties, dict):
        raise ValueError(f"properties must be a JSON object, not {show(properties)}")
    own_id, name = _text(feature.get("id"), "id"), _text(properties.get("name"), "name")
    marker.text, marker.is_id = own_id or name, bool(own_id)
    marker.label += f" ({show(marker.text)})" * bool(marker.text)
    if own_id and name:
        marker.place["name"] = name

    geometry, extras = feature["geometry"], feature.get(EXTRAS)
    reader = Geometries(file, marker)
    if area := reader.area(geometry):
        marker.place["area"] = area
    elif geometry is not None or extras is None:
        if not reader.met_lines:
            file.remark("passed over features without a position", marker)
        return False
    tags = properties.get("tags")
    # OpenStreetMap's tools put a mapping here. It is data, and stays among the props.
    own = ("name",) if isinstance(tags, dict) else OWN_PROPERTIES
    props = {key: each for key, each in properties.items() if key not in own and each is not None}
    if isinstance(tags, list):
        describe(marker, [_text(tag, "a tag") for tag in tags], props)
    else:
        describe(marker, () if "tags" in props else split_tags(_text(tags, "tags")), props)
    if extras is not None:
        add_extras(marker, extras, lambda exact: geometry_of(exact) == geometry)
    return True


def _text(value: Json, what: str) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"{what} must be text or a number, not {show(value)}")
    return "" if value is None else spell(tidy(value))


class Geometries:
    """Reads the geometry of one feature. Raises ValueError for one that is malformed."""

    def __init__(self, file: MapFile, marker: Marker) -> None:
        self._file, self._marker = file, marker
        self.met_lines = self._met_altitude = False

    def area(self, geometry: Json) -> Document | None:
        parts = self._parts(geometry, 0)
        if self.met_lines:
            self._file.remark("passed over lines, which have no area", self._marker)
        if self._met_altitude:
            self._file.remark("passed over altitudes", self._marker)
        return {"one_of": parts} if len(parts) > 1 else parts[0] if parts else None

    def _parts(self, geometry: Json, depth: int) -> list[Document]:
        if geometry is None:
            return []
        kind = geometry.get("type") if isinstance(geometry, dict) else geometry
        if not isinstance(geometry, dict) or kind not in _GEOMETRIES:
            raise ValueError(f"expected a geometry such as a Point or a Polygon, not {show(kind)}")
        if kind == "GeometryCollection":
            if depth > MOST_NESTING:
                raise ValueError(f"collections are nested more than {MOST_NESTING} deep")
            inside = _list(geometry.get("geometries"), "geometries")
            return [part for each in inside for part in self._parts(each, depth + 1)]
        if kind in _LINES:
            self.met_lines = True
            return []
        coordinates = _list(geometry.get("coordinates"), "coordinates")
        members = coordinates if kind.startswith("Multi") else [coordinates]
        if kind.endswith("Point"):
            return [{"at": self._point(self._position(each))} for each in members if each]
        return [self._polygon(_list(each, "rings")) for each in members if each]

    def _polygon(self, rings: list[Json]) -> Document:
        outer, *holes = map(self._ring, rings)
        area: Document = {"polygon": outer}
        if holes:
            area["except"] = [{"polygon": hole} for hole in holes]
        return area

    def _ring(self, ring: Json) -> list[Json]:
        positions = list(map(self._position, _list(ring, "positions")))
        if positions and positions[0] == positions[-1]:
            positions.pop()
        if len(positions) < 3:
            raise ValueError("a ring needs at least three corners")
        corners = []
        for start, end in zip(positions, [*positions[1:], positions[0]], strict=True):
            corners.append(start)
            # GeoJSON's edges never cross the date line, and ours take the shorter way round.
            if self._file.geo and abs(start[0] - end[0]) > 180:
                corners += [
                    [a + (b - a) * share for a, b in zip(start[:2], end[:2], strict=True)]
                    for share in (1 / 3, 2 / 3)
                ]
        return list(map(self._point, corners))

    def _position(self, position: Json) -> list[float]:
        if len(_list(position, "numbers")) < 2 or not all(
            type(n) in (int, float) for n in position
        ):
            raise ValueError("a position is a list of two or three numbers")
        if self._file.geo and not (abs(position[0]) <= 360 and abs(position[1]) <= 90):
            raise ValueError(
                f"{show(position[0])}, {show(position[1])} is not a longitude and then a latitude"
            )
        return list(map(tidy, position[:3]))

    def _point(self, position: list[float]) -> Json:
        if not self._file.geo:
            return position
        lon, lat, *altitude = position
        self._met_altitude |= any(altitude)
        return {"lat": lat, "lon": lon if abs(lon) <= 180 else (lon + 180) % 360 - 180}


def _list(value: Json, of: str) -> list[Json]:
    if not isinstance(value, list):
        raise ValueError(f"expected a list of {of}, not {show(value)}")
    return value

"""The objects of a Tiled map, with what they take from layers, templates and tiles."""

from collections.abc import Iterator
from typing import NamedTuple

from spawnworker.definition.limits import MOST_DOCUMENT_NESTING
from spawnworker.definition.reading import read_json
from spawnworker.definition.values import Document, Json
from spawnworker.definition.wording import show
from spawnworker.formats.maps.markers import MapFile, Marker, describe, tidy
from spawnworker.formats.maps.tiled_shapes import XY, Projection, area_of, measure
from spawnworker.formats.maps.tiled_xml import read_tiled_xml

_WITHOUT_FLIPS = 0x0FFF_FFFF  # The top four bits of a tile's number say how it is flipped.
_SHAPES = ("point", "ellipse", "capsule", "polygon", "polyline", "text")


class _Holder(NamedTuple):
    """A map or a template. Tile numbers and paths mean something only within it."""

    name: str
    tilesets: list[Document]


def read_tiled(root: Json, file: MapFile) -> Iterator[Marker]:
    if not isinstance(root, dict) or root.get("type", "map") != "map":
        raise file.refusal("this is not a Tiled map")
    if file.geo:
        raise file.refusal("a Tiled map is in pixels, but the world has coordinates: geo")
    try:
        yield from _TiledMap(root, file).markers(root, (0, 0), 0)
    except ValueError as error:
        raise file.refusal(str(error)) from None


class _TiledMap:
    def __init__(self, root: Document, file: MapFile) -> None:
        self._root, self._file = root, file
        self._map = _Holder(file.name, _mappings(root, "tilesets"))
        self._projection = Projection.of(root)
        self._opened: dict[tuple[str, str], tuple[str, Document] | OSError] = {}
        self._tiles: dict[tuple[str, int], tuple[Document, Document]] = {}

    def markers(self, parent: Document, offset: XY, depth: int) -> Iterator[Marker]:
        if depth > MOST_DOCUMENT_NESTING:
            raise ValueError(f"groups are nested more than {MOST_DOCUMENT_NESTING} deep")
        for layer in _mappings(parent, "layers"):
            inner = offset[0] + measure(layer, "offsetx"), offset[1] + measure(layer, "offsety")
            yield from self.markers(layer, inner, depth + 1)
            for written in _mappings(layer, "objects"):
                number = str(written.get("id") or "")
                line = written.get("line")
                marker = Marker(f"object {number}".strip(), line if type(line) is int else None)
                marker.number = number if number.isdecimal() else ""
                try:
                    if self._fill(marker, written, _text(layer, "name"), inner):
                        yield marker
                except ValueError as error:
                    self._file.error(marker, str(error))

    def _fill(self, marker: Marker, written: Document, layer: str, offset: XY) -> bool:
        """Whether the object is of a kind that makes a place."""
        template, holder = self._template(written)
        if any(written.get(shape) for shape in _SHAPES):
            template = {key: value for key, value in template.items() if key not in _SHAPES}
        whole = template | written
        if "polyline" in whole or "text" in whole:
            kind = "polylines" if "polyline" in whole else "texts"
            self._file.remark(f"passed over {kind}, which have no area", marker)
            return False

        tile: Document = {}
        alignment = None
        if gid := int(measure(whole, "gid")) & _WITHOUT_FLIPS:
            tileset, tile = self._tile(gid, self._map if "gid" in written else holder)
            alignment = _text(tileset, "objectalignment") or "unspecified"
            for side in ("width", "height"):
                sizes = tile.get(f"image{side}"), tileset.get(f"tile{side}")
                usual = next(filter(None, sizes), self._root.get(f"tile{side}"))
                whole[side] = measure(whole, side) or usual
        marker.text = _text(whole, "name")
        marker.place["area"] = area_of(whole, offset, alignment, self._projection)
        sources = written, template, tile
        kinds = (_text(each, key) for each in sources for key in ("class", "type"))
        props = _properties(tile) | _properties(template) | _properties(written)
        describe(marker, (next(filter(None, kinds), ""), layer), props)
        return True

    def _template(self, written: Document) -> tuple[Document, _Holder]:
        if not (path := _text(written, "template")):
            return {}, self._map
        opened = self._open(path, self._file.name)
        if isinstance(opened, OSError):
            raise ValueError(f"cannot read its template {show(path)}: {opened.strerror}")
        name, template = opened
        if not isinstance(template.get("object"), dict):
            raise ValueError(f"{show(path)} is not a template")
        tileset = template.get("tileset")
        return template["object"], _Holder(name, [tileset] if isinstance(tileset, dict) else [])

    def _tile(self, gid: int, holder: _Holder) -> tuple[Document, Document]:
        """A tile's set and its own details, as far as they are to be had."""
        if (holder.name, gid) not in self._tiles:
            before = [each for each in holder.tilesets if measure(each, "firstgid") <= gid]
            tileset = max(before, key=lambda each: measure(each, "firstgid"), default={})
            number = gid - measure(tileset, "firstgid")
            if path := _text(tileset, "source"):
                opened = self._open(path, holder.name)
                if isinstance(opened, OSError):
                    self._file.remark(
                        f"without the tileset {show(path)}, its objects keep Tiled's usual "
                        "alignment and take no class or properties from their tiles"
                    )
                else:
                    tileset = opened[1]
            # Before Tiled 1.2, JSON tilesets kept their tiles in another form.
            tiles = _mappings(tileset, "tiles") if isinstance(tileset.get("tiles"), list) else []
            tile = next((each for each in tiles if measure(each, "id") == number), {})
            self._tiles[holder.name, gid] = tileset, tile
        return self._tiles[holder.name, gid]

    def _open(self, path: str, beside: str) -> tuple[str, Document] | OSError:
        if (path, beside) not in self._opened:
            try:
                name, data = self._file.open_beside(path, beside)
            except OSError as error:
                self._opened[path, beside] = error
            else:
                is_json = name.lower().endswith((".tj", ".tsj", ".json"))
                root = read_json(data, name) if is_json else read_tiled_xml(data, name)
                self._opened[path, beside] = name, root if isinstance(root, dict) else {}
        return self._opened[path, beside]


def _mappings(parent: Document, key: str) -> list[Document]:
    found = parent.get(key) or []
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise ValueError(f"{key} must be a list of JSON objects")
    return found


def _text(parent: Document, key: str) -> str:
    text = parent.get(key) or ""
    if not isinstance(text, str):
        raise ValueError(f"{key} must be text, not {show(text)}")
    return text


def _properties(parent: Document) -> Document:
    found = parent.get("properties")
    if isinstance(found, dict):  # before Tiled 1.2
        return found
    return {
        _text(each, "name"): tidy(each.get("value")) for each in _mappings(parent, "properties")
    }

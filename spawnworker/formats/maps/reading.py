"""Telling the kinds of map file apart."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from spawnworker.definition.problems import InvalidGame
from spawnworker.definition.reading import read_json
from spawnworker.formats.maps.geojson import read_geojson
from spawnworker.formats.maps.markers import MapFile, Marker, by_name
from spawnworker.formats.maps.spreadsheet import read_spreadsheet
from spawnworker.formats.maps.tiled import read_tiled
from spawnworker.formats.maps.tiled_xml import read_tiled_xml


def read_places(file: MapFile) -> dict[str, Marker]:
    """The file's markers by the names of their places. Raises InvalidGame with all errors."""
    places = by_name(_markers(file), file)
    if file.errors:
        raise InvalidGame(file.errors)
    if not places:
        file.remark("it holds no places")
    return places


def _markers(file: MapFile) -> Iterable[Marker]:
    match PurePosixPath(file.name).suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return read_spreadsheet(file)
        case ".tmx":
            return read_tiled(read_tiled_xml(file.data, file.name), file)
        case ".tmj":
            return read_tiled(read_json(file.data, file.name), file)
        case ".geojson" | ".json":
            root = read_json(file.data, file.name)
            is_tiled = isinstance(root, dict) and "layers" in root
            return read_tiled(root, file) if is_tiled else read_geojson(root, file)
        case ".xlsx" | ".xls" | ".ods" | ".numbers":
            raise file.refusal("a workbook cannot be read: save the sheet as CSV")
    raise file.refusal("a map file's name ends in .tmx, .tmj, .geojson, .json or .csv")

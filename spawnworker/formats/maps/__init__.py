"""A scene's places from and to map files: Tiled, GeoJSON and CSV."""

from spawnworker.formats.maps.exporting import export_places
from spawnworker.formats.maps.markers import MapFile, Marker
from spawnworker.formats.maps.reading import read_places

__all__ = ["MapFile", "Marker", "export_places", "read_places"]

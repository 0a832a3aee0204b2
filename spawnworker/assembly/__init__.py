"""One game from several files: `include` and `places_from`, on a disk or in an upload."""

from spawnworker.assembly.loading import load_path, load_upload

__all__ = ["load_path", "load_upload"]

"""The pages where games and spawners are written."""

from spawnworker_admin.console.editor import (
    editing,
    exporting,
    history,
    listing,
    lookups,
    uploading,
)
from spawnworker_admin.console.editor.routes import blueprint

__all__ = ["blueprint", "editing", "exporting", "history", "listing", "lookups", "uploading"]

"""The pages where games and spawners are written."""

from spawnworker_admin.console.editor import (
    editing,
    exporting,
    history,
    listing,
    lookups,
    pictures,
    starting,
    uploading,
)
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.world import pages

__all__ = [
    "blueprint",
    "editing",
    "exporting",
    "history",
    "listing",
    "lookups",
    "pages",
    "pictures",
    "starting",
    "uploading",
]

"""The pages where games and spawners are written."""

from spawnworker_admin.console.editor import editing, game_files, history, listing, surroundings
from spawnworker_admin.console.editor.routes import blueprint

__all__ = ["blueprint", "editing", "game_files", "history", "listing", "surroundings"]

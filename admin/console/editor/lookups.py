"""What the editor fetches after its page, since a large game has a lot of it."""

from typing import Any

from flask import render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.areas import areas_of, has_map
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.context import current_backend

from spawnworker.definition.model import Scene
from spawnworker.operations import games


@blueprint.get("/games/<game>/names")
@needs("viewer")
def names(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    return render_template("editor/names.html", game=revision.game)


@blueprint.get("/games/<game>/backdrop")
@needs("viewer")
def backdrop(game: str) -> dict[str, Any]:
    """A scene's own areas, and those of the spawners that are saved in it."""
    _, revision = games.current(current_backend(), game)
    name = request.args.get("scene", "")
    scene = revision.game.world.scenes.get(name, Scene())
    return {"areas": areas_of(revision, name, scene), "hasMap": has_map(revision, name, scene)}

"""What the editor fetches after its page, since a large game has a lot of it."""

from flask import Response, render_template, request
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.areas import has_map, spawn_areas, world_areas
from spawnworker_admin.console.editor.pictures import picture_of
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.context import current_backend

from spawnworker.definition.model import Scene
from spawnworker.memory import collector_paused
from spawnworker.operations import games


@blueprint.get("/games/<game>/names")
@needs("viewer")
def names(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    return render_template("editor/names.html", game=revision.game)


@blueprint.get("/games/<game>/backdrop")
@needs("viewer")
def backdrop(game: str) -> Response:
    """A scene's own areas and picture, and the areas of the spawners that are saved in it."""
    _, revision = games.current(current_backend(), game)
    name = request.args.get("scene", "")
    scene = revision.game.world.scenes.get(name, Scene())
    with collector_paused():
        areas = [*spawn_areas(revision, name), *world_areas(scene)]
        shown = {"hasMap": has_map(revision, name, scene), "picture": picture_of(game, name)}
        return as_json({"areas": areas, **shown})

"""The map or the rooms of a scene, and the objects in it."""

from collections import defaultdict

import msgspec
from flask import Blueprint, Response, request
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.areas import areas_of, has_map, has_rooms
from spawnworker_admin.console.pages.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.replies import from_htmx
from spawnworker_admin.context import current_backend

from spawnworker.definition.model import Scene, World
from spawnworker.definition.wording import unknown
from spawnworker.engine.model.events import ObjectView
from spawnworker.errors import NotFound, StaleCursor
from spawnworker.operations import feed
from spawnworker.operations.feed import Cursor
from spawnworker.operations.running import status
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("scene", __name__, url_prefix=INSTANCE)


@blueprint.get("/map")
@needs("viewer")
def show(game: str, instance: str) -> str:
    backend = current_backend()
    running = fleet.running(backend, game, instance)
    if not running.world.scenes:
        return render_instance("scene.html", running, name=None)
    name, scene = _chosen(running.world)
    rooms: defaultdict[str | None, list[ObjectView]] = defaultdict(list)
    if has_rooms(scene):
        rooms.update((place, []) for place in scene.places)
        for each in feed.snapshot(backend, game, instance, scene=name).objects:
            if each.parent is None and (each.place or not each.at):
                rooms[each.place].append(each)
    return render_instance(
        "scene.html",
        running,
        name=name,
        scene=scene,
        has_map=has_map(running.revision, name, scene),
        rooms=list(rooms.items()),
        page=requested_page(50),
    )


@blueprint.get("/map/snapshot")
@needs("viewer")
def snapshot(game: str, instance: str) -> Response:
    backend = current_backend()
    running = fleet.running(backend, game, instance)
    name, scene = _chosen(running.world)
    taken = feed.snapshot(backend, game, instance, scene=name)
    areas = areas_of(running.revision, name, scene)
    names = {key: each.name for key, each in running.world.types.items() if each.name}
    return as_json(
        {"objects": taken.objects, "cursor": taken.cursor, "areas": areas, "names": names}
    )


@blueprint.get("/map/events")
@needs("viewer")
def events(game: str, instance: str) -> Response:
    cursor, scene = Cursor.parse(request.args.get("cursor", "")), request.args.get("scene")
    pages = feed.read(current_backend(), game, {instance: cursor}, scene=scene)
    page = pages.get(instance, feed.Page(b"", cursor, more=False))
    if not isinstance(page, feed.Page):
        raise StaleCursor("The map needs a new snapshot.")
    lines = [msgspec.Raw(line) for line in page.lines.splitlines()]
    return as_json({"events": lines, "cursor": str(page.cursor), "more": page.more})


@blueprint.get("/object")
@needs("viewer")
def one_object(game: str, instance: str) -> str:
    backend = current_backend()
    found = status.object_history(backend, game, instance, request.args.get("id", "").strip())
    return render_instance(
        "object_dialog.html" if from_htmx() else "object.html",
        fleet.running(backend, game, instance),
        found=found,
    )


def _chosen(world: World) -> tuple[str, Scene]:
    """The scene in the URL, else the first that can hold objects."""
    ordinary = (name for name, scene in world.scenes.items() if not scene.universe)
    name = request.args.get("scene") or next(ordinary, next(iter(world.scenes), ""))
    if name not in world.scenes:
        raise NotFound(unknown("scene", name, world.scenes))
    return name, world.scenes[name]

"""The map or the rooms of a scene, and the objects in it."""

from collections import defaultdict
from itertools import islice

import msgspec
from flask import Blueprint, Response, request
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.areas import (
    has_map,
    has_rooms,
    packed_world_areas,
    spawn_areas,
    spell_area,
)
from spawnworker_admin.console.editor.pictures import picture_of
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
from spawnworker.operations.games.directory import directory_of
from spawnworker.operations.running import presence, status
from spawnworker.operations.upkeep import fleet
from spawnworker.operations.upkeep.fleet import Running

blueprint = Blueprint("scene", __name__, url_prefix=INSTANCE)

MOST_AWAKE_DRAWN = 20_000


@blueprint.get("/map")
@needs("viewer")
def show(game: str, instance: str) -> str:
    backend = current_backend()
    running = fleet.running(backend, game, instance)
    if not running.world.scenes:
        return render_instance("scene.html", running, name=None)
    name, scene = _chosen(running.world)
    rooms: dict[str | None, list[ObjectView]] = {}
    if has_rooms(scene):
        rooms = {place: [] for place in scene.places}
        rooms |= _by_room(_outermost(game, instance, name))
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
    name, _ = _chosen(running.world)
    taken = feed.snapshot(backend, game, instance, scene=name)
    listed = directory_of(running.revision).in_scene.get(name, [])
    return as_json(
        {
            "objects": taken.objects,
            "cursor": taken.cursor,
            "types": sorted({type for spawner in listed for type in spawner.types}),
            "names": {key: each.name for key, each in running.world.types.items() if each.name},
            **_backdrop(running, name),
        }
    )


@blueprint.get("/map/areas")
@needs("viewer")
def areas(game: str, instance: str) -> Response:
    running = fleet.running(current_backend(), game, instance)
    name, _ = _chosen(running.world)
    if request.args.get("of") != "world":
        return as_json({"areas": list(spawn_areas(running.revision, name))})
    packed = packed_world_areas(running.revision, running.row.version, name)
    return Response(packed, mimetype="application/json", headers={"Content-Encoding": "gzip"})


@blueprint.get("/map/presence")
@needs("viewer")
def players_and_copies(game: str, instance: str) -> Response:
    """Areas come as a backdrop's entries. An awake place's entry ends with its copies."""
    backend = current_backend()
    name, scene = _chosen(fleet.running(backend, game, instance).world)
    found = presence.in_scene(backend, game, instance, name)
    awake = (
        ("awake", spell_area(area), place, copies)
        for place, copies in found.awake.items()
        if place in scene.places and (area := scene.places[place].area)
    )
    counts = {
        "players": len(found.players),
        "blocked": len(found.blocked),
        "awake": sum(map(len, found.awake.values())),
    }
    return as_json(
        {
            "players": [{"id": id, "at": at} for id, at in found.players.items()],
            "blocked": [("blocked", spell_area(area), key) for key, area in found.blocked.items()],
            "awake": list(islice(awake, MOST_AWAKE_DRAWN)),
            "counts": counts,
            "undrawn": max(0, len(found.awake) - MOST_AWAKE_DRAWN),
        }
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
    backdrop = _backdrop(fleet.running(current_backend(), game, instance), scene or "")
    return as_json({"events": lines, "cursor": str(page.cursor), "more": page.more, **backdrop})


@blueprint.get("/objects")
@needs("viewer")
def listing(game: str, instance: str) -> str:
    """The objects in a room, or those that have no position."""
    backend, place = current_backend(), request.args.get("place")
    running = fleet.running(backend, game, instance)
    name, _ = _chosen(running.world)
    outermost = _outermost(game, instance, name)
    if place is None:
        found = [each for each in outermost if not each.at]
    else:
        found = _by_room(outermost)[place or None]
    return render_instance(
        "object_list.html", running, scene=name, place=place, found=found, page=requested_page(50)
    )


@blueprint.get("/object")
@needs("viewer")
def one_object(game: str, instance: str) -> str:
    backend = current_backend()
    found = status.object_history(backend, game, instance, request.args.get("id", "").strip())
    inside = []
    if found.live:
        around = feed.snapshot(backend, game, instance, scene=found.object.scene).objects
        inside = [each for each in around if each.parent == found.object.id]
    return render_instance(
        "object_dialog.html" if from_htmx() else "object.html",
        fleet.running(backend, game, instance),
        found=found,
        inside=inside,
    )


def _outermost(game: str, instance: str, scene: str) -> list[ObjectView]:
    objects = feed.snapshot(current_backend(), game, instance, scene=scene).objects
    return [each for each in objects if each.parent is None]


def _by_room(objects: list[ObjectView]) -> defaultdict[str | None, list[ObjectView]]:
    """Under None are those that have neither a room nor a position."""
    rooms = defaultdict(list)
    for each in objects:
        if each.place or not each.at:
            rooms[each.place].append(each)
    return rooms


def _backdrop(running: Running, scene: str) -> dict[str, object]:
    """The picture, and for each part of the areas a stamp that changes when they may have."""
    return {
        "picture": picture_of(running.revision.name, scene)
        if scene in running.world.scenes
        else None,
        "stamps": {"world": running.row.version, "spawners": running.revision.number},
    }


def _chosen(world: World) -> tuple[str, Scene]:
    """The scene in the URL, else the first that can hold objects."""
    ordinary = (name for name, scene in world.scenes.items() if not scene.universe)
    name = request.args.get("scene") or next(ordinary, next(iter(world.scenes), ""))
    if name not in world.scenes:
        raise NotFound(unknown("scene", name, world.scenes))
    return name, world.scenes[name]

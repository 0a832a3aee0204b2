"""What the World page shows of an edit: the list, the map's overlay and the plan of rooms."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, NamedTuple

from spawnworker_admin.console.areas import has_rooms, spell_area
from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.world.edit import WorldEdit
from spawnworker_admin.console.editor.world.view import View

from spawnworker.definition.model import Scene
from spawnworker.definition.patches import SCENES, edited_names, value_at

PAGE_SIZE = 30
MOST_ROOMS = 60
MOST_PATHS = 12


class ListedEntry(NamedTuple):
    name: str
    gist: str
    standing: str | None  # new, edited or wrong


def listing(edit: WorldEdit) -> tuple[list[ListedEntry], int]:
    """One page of the entries that match the search, new ones first, and how many match."""
    view, entries = edit.view, edit.entries
    keys = edit.section.keys_of(view.scene)
    saved, edited = value_at(edit.saved, keys) or {}, edited_names(edit.state.parts, keys)
    new = [name for name in reversed(entries if edited is None else edited) if name not in saved]
    standings = dict.fromkeys(edited or (), "edited") | dict.fromkeys(new, "new")
    for wrong in (View.of(problem.path) for problem in edit.problems):
        if (wrong.section, wrong.scene) == (view.section, view.scene):
            standings[wrong.name] = "wrong"
    names: Iterable[str] = chain(
        filter(entries.__contains__, new), filter(saved.__contains__, entries)
    )
    total = len(entries)
    for word in view.q.casefold().split():
        names = [name for name in names if word in _words(name, entries[name])]
        total = len(names)
    first = min(max(view.page - 1, 0) * PAGE_SIZE, total)
    return [
        ListedEntry(name, edit.section.gist(DocumentNode(entries)[name]), standings.get(name))
        for name in islice(names, first, first + PAGE_SIZE)
    ], total


def _words(name: str, entry: Any) -> str:
    if type(entry) is dict:
        return f"{name} {entry.get('name', '')} {entry.get('tags', '')}".casefold()
    return name.casefold()


def overlay(edit: WorldEdit) -> dict[str, Any]:
    """How the scene differs from the saved one, which the browser has fetched whole."""
    scene, view = edit.game.world.scenes.get(edit.scene, Scene()), edit.view
    edited = edited_names(edit.state.parts, (*SCENES, edit.scene, "places"))
    opened = [view.name] if view.section == "places" else []
    entries: list[tuple[str, Any, str | None]] = [
        ("place", spell_area(place.area), name)
        for name in dict.fromkeys(chain(scene.places if edited is None else edited, opened))
        if (place := scene.places.get(name)) and place.area
    ]
    if view.section != "scenes":
        entries += [("scene", spell_area(scene.area), None)] if scene.area else []
        entries += [("excluded", spell_area(area), None) for area in scene.no_spawn]
    stops = scene.paths.get(view.name, ()) if view.section == "paths" else ()
    return {
        "entries": entries,
        "replaced": None if edited is None else edited + opened,
        "route": [
            spell_area(place.area)
            for stop in stops
            if (place := scene.places.get(stop)) and place.area
        ],
        "picks": (edit.sheet and edit.sheet.on_pick) or "@pick",
        "hasMap": not scene.places
        or bool(scene.area or any(place.area for place in scene.places.values())),
    }


class RoomPlan(NamedTuple):
    paths: dict[str, tuple[str, ...]]
    others: list[str]  # rooms that are on none of these paths
    is_partial: bool


def room_plan(edit: WorldEdit) -> RoomPlan | None:
    """For a scene with places that have no area, and so are not on its map."""
    scene = edit.game.world.scenes.get(edit.scene, Scene())
    if not has_rooms(scene):
        return None
    rooms = (name for name, place in scene.places.items() if place.area is None)
    paths = {name: stops[:MOST_ROOMS] for name, stops in islice(scene.paths.items(), MOST_PATHS)}
    on_paths = set(chain(*paths.values()))
    others = list(islice((name for name in rooms if name not in on_paths), MOST_ROOMS + 1))
    return RoomPlan(paths, others[:MOST_ROOMS], paths != scene.paths or len(others) > MOST_ROOMS)

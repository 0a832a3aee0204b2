"""The areas of a scene, as the map's script draws them."""

import gzip
from collections.abc import Iterator
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from spawnworker.definition.geometry import spell_point
from spawnworker.definition.model import Area, Scene, Where
from spawnworker.definition.revision import Revision, reach
from spawnworker.operations.games.directory import directory_of

Drawn = tuple[str, dict[str, Any], str | None]  # an area's kind, its spelling and its name

_PACKED: WeakKeyDictionary[Revision, dict[tuple[int, str], bytes]] = WeakKeyDictionary()


def world_areas(scene: Scene) -> Iterator[Drawn]:
    if scene.area:
        yield "scene", spell_area(scene.area), None
    for name, place in scene.places.items():
        if place.area:
            yield "place", spell_area(place.area), name
    for area in scene.no_spawn:
        yield "excluded", spell_area(area), None


def packed_world_areas(revision: Revision, version: int, scene: str) -> bytes:
    """As gzipped JSON, which is kept: 200,000 places take a second to spell, and 11 MB."""
    packed = _PACKED.setdefault(revision, {})
    if (version, scene) not in packed:
        areas = list(world_areas(revision.worlds[version].scenes[scene]))
        packed[version, scene] = gzip.compress(
            msgspec.json.encode({"areas": areas}), compresslevel=3
        )
    return packed[version, scene]


def spawn_areas(revision: Revision, scene: str) -> Iterator[Drawn]:
    for area in dict.fromkeys(_spawn_areas(revision, scene)):
        yield "area", spell_area(area), None


def has_rooms(scene: Scene) -> bool:
    return any(place.area is None for place in scene.places.values())


def has_map(revision: Revision, name: str, scene: Scene) -> bool:
    return not has_rooms(scene) or any(chain(world_areas(scene), spawn_areas(revision, name)))


def _spawn_areas(revision: Revision, scene: str) -> Iterator[Area]:
    for name in directory_of(revision).find(scene=scene):
        spawner = revision.named[name].spawner
        yield from _areas_in(spawner.where)
        for rule in reach(spawner.rules, revision.kits):
            yield from _areas_in(rule.where)


def _areas_in(where: Where | None) -> list[Area]:
    return [area for _, area in where.areas()] if where else []


def spell_area(area: Area) -> dict[str, Any]:
    spelled = {
        "at": area.at and spell_point(area.at),
        "radius": area.radius,
        "box": [spell_point(point) for point in area.box or ()],
        "polygon": [spell_point(point) for point in area.polygon or ()],
        "one_of": [spell_area(part) for part in area.one_of or ()],
        "except": [spell_area(part) for part in area.excepts],
    }
    return {key: value for key, value in spelled.items() if value}

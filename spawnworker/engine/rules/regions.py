"""Which shard holds a copy. Those at places are spread by region, so a scene has many workers."""

from zlib import crc32

from spawnworker.definition.geometry import At
from spawnworker.definition.geometry.nearby import Grid, circle_round
from spawnworker.definition.model import World
from spawnworker.engine.model import copies
from spawnworker.engine.model.state import shard_of_scene

REGIONS = Grid(flat=1024, geo=0.05)


def shard_at(scene: str, at: At, shards: int) -> int:
    return crc32(f"{scene} {REGIONS.cell(at)}".encode()) % shards if shards > 1 else 0


def home_of_copy(world: World, key: str, shards: int) -> int:
    if shards == 1:
        return 0
    name = copies.scene_in(key)
    scene = world.scenes.get(name)
    place = scene.places.get(copies.place_in(key) or "") if scene else None
    if place is None or place.area is None:
        return shard_of_scene(name, shards)
    return shard_at(name, circle_round(place.area)[0], shards)

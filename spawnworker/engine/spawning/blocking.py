"""Areas of a scene where nothing spawns in this instance, until the game lifts them.

Every shard has them all, in pages by region, so a placement reads only what is near.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import msgspec

from spawnworker.definition.geometry import At, Band, Surface, surface
from spawnworker.definition.geometry.nearby import circle_round
from spawnworker.definition.model import Area
from spawnworker.definition.parsing import parse
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.inputs import WrittenArea
from spawnworker.engine.model.state import BlockedNames, BlockedPage, Shard
from spawnworker.engine.rules.regions import REGIONS
from spawnworker.errors import TooLarge

MOST_BLOCKED = 10_000  # areas of one scene
# An area that touches more regions is kept in a page that every placement reads.
_MOST_REGIONS = 16
_LARGE = "large"


def change(context: StepContext, scene: str, name: str, written: WrittenArea | None) -> None:
    """Block an area, or with None lift the one of that name."""
    names, shards = names_in(context, scene), context.all_shards()
    former = names.regions.pop(name, ())
    regions = _regions(written.area) if written else []
    for shard in shards:
        for region in former:
            del _page(context, shard, scene, region).areas[name]
        for region in regions if written else ():
            _page(context, shard, scene, region).areas[name] = written.document if written else b""
    if written:
        names.regions[name] = regions
    if len(names.regions) > MOST_BLOCKED:
        raise TooLarge(f"A scene has at most {MOST_BLOCKED:,} blocked areas.")
    for shard in shards:
        others = [each for each in shard.head.blocked_scenes if each != scene]
        shard.head.blocked_scenes = (*others, scene) if names.regions else tuple(others)
    if former:
        context.wake_all(names.waiting)


def covers(context: StepContext, scene: str, at: At, band: Band | None) -> bool:
    shard = next(iter(context.shards.values()))
    keys = [_key(scene, _LARGE), _key(scene, "{} {}".format(*REGIONS.cell(at)))]
    shard.read(keys)
    pages = (page for key in keys if isinstance(page := shard.pages.get(key), BlockedPage))
    return any(_surface(area).contains(at, band) for page in pages for area in page.areas.values())


def areas_in(context: StepContext, scene: str) -> Iterator[tuple[str, Area]]:
    shard, names = context.pages.scene_shard(scene), names_in(context, scene)
    shard.read(_key(scene, regions[0]) for regions in names.regions.values())
    for name, regions in names.regions.items():
        yield name, _area(_page(context, shard, scene, regions[0]).areas[name])


def names_in(context: StepContext, scene: str) -> BlockedNames:
    return context.pages.page(context.pages.scene_shard(scene), f"y{scene}", BlockedNames)


def _regions(area: Area) -> list[str]:
    ranges = REGIONS.ranges(*circle_round(area))
    if sum(len(columns) * len(rows) for columns, rows in ranges) > _MOST_REGIONS:
        return [_LARGE]
    return list(dict.fromkeys(f"{x} {y}" for each in ranges for x, y in product(*each)))


def _key(scene: str, region: str) -> str:
    return f"z{scene} {region}"


def _page(context: StepContext, shard: Shard, scene: str, region: str) -> BlockedPage:
    return context.pages.page(shard, _key(scene, region), BlockedPage)


def _area(document: bytes) -> Area:
    return parse(Area, msgspec.json.decode(document))


@lru_cache(maxsize=4096)
def _surface(document: bytes) -> Surface:
    return surface(_area(document))

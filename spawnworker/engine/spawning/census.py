"""Filling in what shard format 1 did not keep of a scene, once, when it is first wanted."""

from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import ObjectPage, Thing
from spawnworker.engine.rules.placement import area_spot_key


def complete(context: StepContext) -> None:
    if context.head.scenes_complete:
        return
    shards = context.all_shards()
    named: dict[str, dict[int, str]] = {}
    for shard in shards:
        shard.head.scenes_complete = True
        shard.read_all("o")
        for page in list(shard.pages.values()):
            for thing in page.living() if isinstance(page, ObjectPage) else ():
                if thing.parent is not None:
                    contents = context.pages.scene(thing.scene).contents
                    contents[thing.type] = contents.get(thing.type, 0) + 1
                if thing.spot is not None:
                    _take_spot(context, thing, named)


def _take_spot(context: StepContext, thing: Thing, named: dict[str, dict[int, str]]) -> None:
    """Format 1 knew a named spot by a number, and left the number on an item that was moved."""
    if thing.rule is None:
        thing.spot = None
        return
    if thing.scene not in named:
        scene = context.world.scenes.get(thing.scene)
        named[thing.scene] = {area_spot_key(name): name for name in (scene.places if scene else ())}
    assert isinstance(thing.spot, int)
    thing.spot = named[thing.scene].get(thing.spot, thing.spot)
    holders = context.pages.scene(thing.scene).spots
    holders[thing.spot] = holders.get(thing.spot, 0) + 1

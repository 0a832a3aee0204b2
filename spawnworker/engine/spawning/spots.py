"""Which spots of a scene are taken, and which the game has rejected lately."""

from spawnworker.definition.times import HOUR
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import SpotKey, Thing
from spawnworker.engine.spawning import census

REJECTIONS_LAST = HOUR


def taken(context: StepContext, scene: str) -> dict[SpotKey, int]:
    """How many objects hold each. That is one, unless release 0.1.0 stacked them."""
    census.complete(context)
    return context.pages.scene(scene).spots


def release(context: StepContext, thing: Thing) -> None:
    """Free an object's spot, and wake the spawners that wait for one in its scene."""
    holders = context.pages.scene(thing.scene).spots
    spot, thing.spot = thing.spot, None
    if spot is not None and (others := holders.pop(spot, 1) - 1):
        holders[spot] = others
    waiting = context.pages.scene(thing.scene).waiting_for_spots
    while waiting:
        context.wake(context.peek(waiting.pop()))


def note_rejection(context: StepContext, scene: str, site: SpotKey) -> None:
    rejected(context, scene).pop(site, None)
    context.pages.scene(scene).rejected[site] = context.clock.time


def rejected(context: StepContext, scene: str) -> dict[SpotKey, int]:
    """When each spot or place was last rejected, the earliest first."""
    times, since = context.pages.scene(scene).rejected, context.clock.time - REJECTIONS_LAST
    while times and times[oldest := next(iter(times))] < since:
        del times[oldest]
    return times

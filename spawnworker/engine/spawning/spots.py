"""Which spots of a scene are taken, and which the game has rejected lately."""

from zlib import crc32

from spawnworker.definition.times import HOUR
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import SpotKey, SpotPage, Thing
from spawnworker.engine.spawning import census

REJECTIONS_LAST = HOUR
MOST_IN_SCENE_PAGE = 256
SPOT_PAGES = 128


class Holders:
    """How many objects hold each spot. That is one, unless release 0.1.0 stacked them.

    Steps rewrite a scene's page all the time, so many spots are spread over pages of their own.
    """

    def __init__(self, context: StepContext, scene: str) -> None:
        self._pages, self._scene = context.pages, scene
        self._page, self._shard = context.pages.scene(scene), context.pages.scene_shard(scene)

    def __contains__(self, spot: object) -> bool:
        return spot in self._holding(spot)

    def take(self, spot: SpotKey) -> None:
        page = self._page
        self._holding(spot)[spot] = 1
        if len(page.spots) > MOST_IN_SCENE_PAGE:
            spots, page.spots, page.paged_spots = page.spots, {}, True
            self.read_all()
            for each, number in spots.items():
                self._holding(each)[each] = number

    def release(self, spot: SpotKey) -> None:
        holders = self._holding(spot)
        if others := holders.pop(spot, 1) - 1:
            holders[spot] = others

    def read_all(self) -> None:
        """Before asking about very many."""
        if self._page.paged_spots:
            self._shard.read(map(self._key, range(SPOT_PAGES)))

    def _holding(self, spot: object) -> dict[SpotKey, int]:
        if not self._page.paged_spots:
            return self._page.spots
        key = self._key(crc32(str(spot).encode()) % SPOT_PAGES)
        return self._pages.page(self._shard, key, SpotPage).spots

    def _key(self, number: int) -> str:
        return f"u{number} {self._scene}"


def taken(context: StepContext, scene: str) -> Holders:
    census.complete(context)
    return Holders(context, scene)


def release(context: StepContext, thing: Thing) -> None:
    """Free an object's spot, and wake the spawners that wait for one in its scene."""
    spot, thing.spot = thing.spot, None
    if spot is not None:
        Holders(context, thing.scene).release(spot)
    context.wake_all(context.pages.scene(thing.scene).waiting_for_spots)


def note_rejection(context: StepContext, scene: str, site: SpotKey) -> None:
    rejected(context, scene).pop(site, None)
    context.pages.scene(scene).rejected[site] = context.clock.time


def rejected(context: StepContext, scene: str) -> dict[SpotKey, int]:
    """When each spot or place was last rejected, the earliest first."""
    times, since = context.pages.scene(scene).rejected, context.clock.time - REJECTIONS_LAST
    while times and times[oldest := next(iter(times))] < since:
        del times[oldest]
    return times

"""Deleted spawners. One lies dormant and still owns its objects, so that it can come back whole."""

from spawnworker.definition.model import OnceAfter, Start
from spawnworker.definition.model.topics import Life
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.context.work_queue import EXPIRY
from spawnworker.engine.model import standby
from spawnworker.engine.model.state import ObjectPage, object_key, page_number_of
from spawnworker.engine.spawning.returns import recall
from spawnworker.engine.spawning.schedule import first_run


def put_to_sleep(context: StepContext, spawner: LiveSpawner) -> None:
    """Its objects stop expiring, or are despawned. Its timers and counters go on."""
    state = spawner.state
    things = context.owned(spawner)
    if spawner.blueprint.saved.deleted == "despawn":
        _restore_expiries(context, spawner)
        recall(context, spawner, things, "despawned")
    else:
        for thing in things:
            if thing.expires_at is not None:
                state.expiries[thing.id], thing.expires_at = thing.expires_at, None
    context.wake(Life(spawner.blueprint.name, spawner.copy))


def wake(context: StepContext, spawner: LiveSpawner) -> None:
    _restore_expiries(context, spawner)
    context.wake(Life(spawner.blueprint.name, spawner.copy))


def _restore_expiries(context: StepContext, spawner: LiveSpawner) -> None:
    """Its objects expire as they would have, and at once if that time has passed."""
    for thing in context.pages.find(spawner.state.expiries).values():
        if thing.spawner == spawner.id:
            thing.expires_at = max(spawner.state.expiries[thing.id], context.clock.time)
            page = object_key(page_number_of(thing.id))
            context.queue.add(thing.expires_at, EXPIRY, page, spawner.shard.number)
    spawner.state.expiries = {}


def adopt_strays(context: StepContext, spawner: LiveSpawner) -> None:
    """Release 0.1.0 forgot a deleted spawner and disowned its objects. They say who placed them."""
    state = spawner.state
    spawner.shard.read_all("o")
    pages = [page for page in spawner.shard.pages.values() if isinstance(page, ObjectPage)]
    placed = [thing for page in pages for thing in page.living() if thing.placed_by == spawner.id]
    # A moved object has no rule any more, unless it is a mob, which stays its spawner's.
    strays = [thing for thing in placed if thing.rule is not None and not thing.packed]
    for thing in strays:
        page = page_number_of(thing.id)
        state.pages[page] = state.pages.get(page, 0) + 1
        for each in (thing, *context.contents(thing)):
            if each is thing or (each.packed and each.placed_by == spawner.id):
                each.spawner = spawner.id
    if strays:
        state.live = state.total = len(strays)
        state.runs = max(1, *(thing.run for thing in strays))
        state.enabled, state.restarts = True, spawner.blueprint.saved.restarts
        if not isinstance(spawner.blueprint.spawner.when, Start | OnceAfter):
            standby.schedule(state, first_run(context, spawner))

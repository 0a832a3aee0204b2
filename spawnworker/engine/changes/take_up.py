"""Making one spawner, or one copy, follow its latest definition."""

from dataclasses import replace
from fnmatch import fnmatchcase

from spawnworker.definition.model import Spawner
from spawnworker.definition.revision import Saved, same
from spawnworker.engine.changes import deletions, reseating
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.rules.blueprint import Blueprint
from spawnworker.engine.spawning import proximity
from spawnworker.engine.spawning.schedule import first_run


def follow_save(
    context: StepContext,
    spawner: LiveSpawner,
    was: Saved,
    before: Blueprint | None,
    same_kits: bool,
) -> None:
    """`before` is what its live objects were placed by, if an edit may have outdated them."""
    take_up(context, spawner)
    if not same_kits or _may_be_set_free(spawner, was):
        look_again(context, spawner)
    spawner.state.error = spawner.state.retry_at = None
    if before is not None and spawner.state.live:
        reseating.replace_outdated(context, spawner, before)
    if spawner.blueprint.saved.deleted:
        deletions.put_to_sleep(context, spawner)
    elif was.deleted:
        deletions.wake(context, spawner)


def take_up(context: StepContext, spawner: LiveSpawner, since: int | None = None) -> None:
    """A copy that has slept from the start is taken up as of `since`, when its spawner was."""
    state, blueprint, clock = spawner.state, spawner.blueprint, context.clock
    enabled, now = is_enabled(context, spawner.definition), clock.time
    if enabled and (not state.enabled or state.restarts != blueprint.saved.restarts):
        clock.move_to(now if since is None else since)
        standby.schedule(state, first_run(context, spawner))
        clock.move_to(now)
    state.enabled, state.restarts = enabled, blueprint.saved.restarts
    if state.seating != blueprint.seating:
        reseating.reseat(context, spawner)
        state.seating = blueprint.seating
    if state.near or state.asleep or context.dependencies.follows_players(blueprint.saved):
        standby.sleep(state, state.asleep or since is not None)
        proximity.refresh(context, spawner)


def is_enabled(context: StepContext, spawner: Spawner) -> bool:
    patterns = spawner.only_instances
    return spawner.enabled and (
        patterns is None or any(fnmatchcase(context.head.instance, glob) for glob in patterns)
    )


def look_again(context: StepContext, spawner: LiveSpawner) -> None:
    """A new spawner that is simply scheduled has nothing to look at."""
    state = spawner.state
    if state.runs or not standby.is_scheduled(state) or spawner.blueprint.otherwise == "despawn":
        context.wake(spawner)


def _may_be_set_free(spawner: LiveSpawner, was: Saved) -> bool:
    """Whether an edit bears on what may hold it back. A needless try could roll other dice."""
    state, saved = spawner.state, spawner.blueprint.saved
    whole_run_waits = state.returns or not standby.is_scheduled(state)

    def bearing(definition: Spawner) -> Spawner:
        rules = tuple(r for r in definition.rules if whole_run_waits or r.keep is not None)
        return replace(definition, rules=rules, notes=None, source=None, renamed_from=None)

    if was is saved or was.deleted or state.error or was.restarts != saved.restarts:
        return True
    if was.name != saved.name:
        return True  # its draws follow from its name
    return not same(bearing(was.spawner), bearing(saved.spawner))

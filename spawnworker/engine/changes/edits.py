"""Bringing a shard up to a newer revision of its game, with nothing lost or doubled."""

from collections.abc import Collection
from dataclasses import replace
from fnmatch import fnmatchcase

from msgspec import structs

from spawnworker.definition.model import Spawner
from spawnworker.definition.revision import Rate, Saved, same
from spawnworker.engine.changes import deletions, reseating, versions
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.state import Shard, spawner_key
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rulebook import Rulebook, home
from spawnworker.engine.spawning.schedule import first_run


def take_save(context: StepContext, rulebook: Rulebook, time: int) -> None:
    """Each shard takes it in as of that time, or of its last work if that was later."""
    earlier = context.rulebook
    revision, shards = rulebook.revision, list(context.shards.values())
    behind = [shard for shard in shards if shard.revision < revision.number]
    behind.sort(key=lambda shard: shard.time)
    version = shards[0].version
    if revision.upgrade is not None:
        since, target = revision.upgrade
        is_new = max(shards[0].revision, context.head.first_revision) < since
        if is_new and version > revision.upgrade_above:
            version = target
    context.play(rulebook, version)
    for shard in behind:
        shard.time = max(time, shard.time)
        context.clock.move_to(shard.time)
        _take_spawners(context, shard, earlier)
    for shard in behind:
        context.clock.move_to(shard.time)
        if shard.version != version:
            move_to_version(context, shard)
        if earlier.revision.caps != revision.caps:
            for spawner in _spawners_in(context, shard):
                context.wake(spawner)
        if shard.head.game_rates != revision.rates:
            change_rates(context, shard, shard.head.rates, revision.rates)
        if shard.head.game_time_zone != revision.time_zone:
            _change_time_zone(context, shard)
        shard.revision = revision.number


def move_to_version(context: StepContext, shard: Shard) -> None:
    versions.change_world(context, shard)
    for spawner in _spawners_in(context, shard):
        context.wake(spawner)


def change_rates(
    context: StepContext, shard: Shard, own: tuple[Rate, ...], game: tuple[Rate, ...]
) -> None:
    """Put other rates in force, and move the ends of the running timers to match."""
    head, now = shard.head, context.clock.time
    before = structs.replace(head)
    head.rates, head.game_rates = own, game

    def retimed(due: int, scene: str, types: Collection[str]) -> int:
        old, new = (rates.for_scene(each, scene, types) for each in (before, head))
        return due if old == new else rates.retime(due, now, old, new)

    for spawner in _spawners_in(context, shard):
        state, blueprint = spawner.state, spawner.blueprint
        for timer in [timer for timer in state.timers if not timer.by_calendar]:
            due = retimed(timer.due, blueprint.scene, blueprint.rules[timer.rule].types)
            timer.due, timer.announced = due, timer.announced and due == timer.due
        state.timers.sort(key=lambda timer: timer.due)
        if blueprint.interval is not None and state.next_run is not None:
            state.next_run = retimed(state.next_run, blueprint.scene, blueprint.types)


def _spawners_in(context: StepContext, shard: Shard) -> list[LiveSpawner]:
    return context.spawners(
        [s for s in context.rulebook.spawners if home(s, shard.head) == shard.number]
    )


def _take_spawners(context: StepContext, shard: Shard, earlier: Rulebook) -> None:
    changed = context.rulebook.changed_since(shard.revision)
    own = [saved for saved in changed if home(saved, shard.head) == shard.number]
    context.pages.read((shard.number, spawner_key(saved.id)) for saved in own)
    kits = context.rulebook.revision.kits
    same_kits = all(kits.get(name) is rules for name, rules in earlier.revision.kits.items())
    for saved in sorted(own, key=lambda saved: saved.name):
        was = earlier.revision.spawners.get(saved.id, saved)
        known = saved.id in context.pages.spawner_page(shard, saved.id).spawners
        forgotten = not known and was.deleted and shard.head.first_revision < was.changed_in
        if saved.deleted and not (known or forgotten):
            continue
        spawner = context.spawner(saved.id)
        if forgotten:
            deletions.adopt_strays(context, spawner)
        _take_up(context, spawner)
        if not same_kits or _may_be_set_free(spawner, was):
            _look_again(context, spawner)
        spawner.state.error = spawner.state.retry_at = None
        if spawner.state.live and was.spawner is not saved.spawner:
            reseating.replace_outdated(context, spawner, earlier.blueprint(saved.id, shard.version))
        if saved.deleted:
            deletions.put_to_sleep(context, spawner)
        elif was.deleted:
            deletions.wake(context, spawner)


def _take_up(context: StepContext, spawner: LiveSpawner) -> None:
    state, blueprint = spawner.state, spawner.blueprint
    patterns = blueprint.spawner.only_instances
    enabled = blueprint.spawner.enabled and (
        patterns is None or any(fnmatchcase(context.head.instance, glob) for glob in patterns)
    )
    if enabled and (not state.enabled or state.restarts != blueprint.saved.restarts):
        standby.schedule(state, first_run(context, spawner))
    state.enabled, state.restarts = enabled, blueprint.saved.restarts
    if state.seating != blueprint.seating:
        reseating.reseat(context, spawner)
        state.seating = blueprint.seating


def _may_be_set_free(spawner: LiveSpawner, was: Saved) -> bool:
    """Whether an edit bears on what may hold it back. A needless try could roll other dice."""
    state, saved = spawner.state, spawner.blueprint.saved
    whole_run_waits = state.returns or not standby.is_scheduled(state)

    def bearing(definition: Spawner) -> Spawner:
        rules = tuple(r for r in definition.rules if whole_run_waits or r.keep is not None)
        return replace(definition, rules=rules, notes=None, source=None, renamed_from=None)

    if was is saved or was.deleted or state.error or was.restarts != saved.restarts:
        return True
    return not same(bearing(was.spawner), bearing(saved.spawner))


def _look_again(context: StepContext, spawner: LiveSpawner) -> None:
    """A new spawner that is simply scheduled has nothing to look at."""
    state = spawner.state
    if state.runs or not standby.is_scheduled(state) or spawner.blueprint.otherwise == "despawn":
        context.wake(spawner)


def _change_time_zone(context: StepContext, shard: Shard) -> None:
    shard.head.game_time_zone = context.rulebook.revision.time_zone
    for spawner in _spawners_in(context, shard):
        state = spawner.state
        by_calendar = spawner.definition.when.by_calendar
        if by_calendar and state.next_run is not None and state.next_run > context.clock.time:
            state.next_run = first_run(context, spawner)
        context.wake(spawner)

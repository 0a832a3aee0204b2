"""Bringing a shard up to a newer revision of its game, with nothing lost or doubled."""

from collections import defaultdict
from fnmatch import fnmatchcase

from spawnworker.definition.model.topics import (
    Life,
)
from spawnworker.definition.revision import Rate, Saved
from spawnworker.engine.changes import versions
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.state import Shard, SpawnerState, Thing, spawner_key
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.blueprint import root_of
from spawnworker.engine.rules.rulebook import Rulebook, home
from spawnworker.engine.spawning import population, seats
from spawnworker.engine.spawning.schedule import first_run


def catch_up(context: StepContext, rulebook: Rulebook) -> None:
    revision, shards = rulebook.revision, list(context.shards.values())
    behind = [shard for shard in shards if shard.revision < revision.number]
    version = shards[0].version
    if revision.upgrade is not None:
        since, target = revision.upgrade
        if max(shards[0].revision, context.head.first_revision) < since:
            version = target
    context.play(rulebook, version)
    for shard in behind:
        _take_saves(context, shard)
    for shard in behind:
        if shard.version != version:
            move_to_version(context, shard)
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
    head = shard.head
    spawners = _spawners_in(context, shard)
    before = {spawner.id: rates.for_scene(head, spawner.blueprint.scene) for spawner in spawners}
    head.rates, head.game_rates = own, game
    for spawner in spawners:
        old, new, state = (
            before[spawner.id],
            rates.for_scene(head, spawner.blueprint.scene),
            spawner.state,
        )
        if old == new:
            continue
        for timer in state.timers:
            due = rates.retime(timer.due, context.clock.time, old, new)
            timer.due, timer.announced = due, timer.announced and due == timer.due
        if spawner.blueprint.interval is not None and state.next_run is not None:
            state.next_run = rates.retime(state.next_run, context.clock.time, old, new)


def _spawners_in(context: StepContext, shard: Shard) -> list[LiveSpawner]:
    return context.spawners(
        [s for s in context.rulebook.spawners if home(s, shard.head) == shard.number]
    )


def _take_saves(context: StepContext, shard: Shard) -> None:
    changed = context.rulebook.changed_since(shard.revision)
    own = [saved for saved in changed if home(saved, shard.head) == shard.number]
    context.pages.read((shard.number, spawner_key(saved.id)) for saved in own)
    for saved in sorted(own, key=lambda saved: saved.name):
        if saved.deleted:
            _delete(context, shard, saved)
        else:
            _take_up(context, context.spawner(saved.id))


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
        _reseat(context, spawner)
        state.seating = blueprint.seating
    state.error = state.retry_at = None
    if state.runs or not standby.is_scheduled(state) or blueprint.otherwise == "despawn":
        context.wake(spawner)


def _reseat(context: StepContext, spawner: LiveSpawner) -> None:
    """Make each rule's seats add up to its `keep` again."""
    state, blueprint = spawner.state, spawner.blueprint
    if not state.runs:
        # Tickets below zero leave the numbers of the losses to the losses.
        state.empty = {key: list(range(-keep, 0)) for key, keep in blueprint.seats.items() if keep}
        state.owed.clear()
        return
    holders: defaultdict[str, list[Thing]] = defaultdict(list)
    for thing in context.owned(spawner):
        key = root_of(thing.rule)
        # A rule that turns from `count` to `keep` seats the objects that it has.
        if key in blueprint.seats and not thing.loose:
            thing.seated = True
        elif key in blueprint.rules:
            thing.seated = False
        if thing.seated:
            holders[key].append(thing)
    vacancies = [*state.empty, *state.owed, *(timer.rule for timer in state.timers)]
    for key in dict.fromkeys([*blueprint.seats, *holders, *vacancies]):
        surplus = len(holders[key]) + sum(seats.vacant(state, key)) - blueprint.seats.get(key, 0)
        if surplus < 0:
            seats.owe(state, key, seats.new_tickets(state, key, -surplus))
        elif objects := seats.drop(state, key, surplus):
            newest = holders[key][-objects:]
            for thing in newest:
                thing.seated = False
            population.remove(context, newest, "edited")
    state.losses = {key: state.losses[key] for key in blueprint.seats if key in state.losses}


def _delete(context: StepContext, shard: Shard, saved: Saved) -> None:
    state = (
        context.pages.spawner_page(shard, saved.id).spawners.pop(saved.id, None) or SpawnerState()
    )
    things = context.pages.owned(saved.id, state, shard)
    for thing in things:
        thing.expires_at = None
        for each in (thing, *population.contents(context, thing)):
            if each.spawner == saved.id:
                each.spawner, each.seated = None, False
    if saved.deleted == "despawn":
        population.remove(context, things, "despawned")
    context.wake(Life(saved.name))


def _change_time_zone(context: StepContext, shard: Shard) -> None:
    shard.head.game_time_zone = context.rulebook.revision.time_zone
    for spawner in _spawners_in(context, shard):
        state = spawner.state
        by_calendar = spawner.definition.when.by_calendar
        if by_calendar and state.next_run is not None and state.next_run > context.clock.time:
            state.next_run = first_run(context, spawner)
        context.wake(spawner)

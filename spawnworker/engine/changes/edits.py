"""Bringing a shard up to a newer revision of its game, with nothing lost or doubled."""

from collections import defaultdict
from fnmatch import fnmatchcase

from spawnworker.definition.model import Cron, Daily
from spawnworker.definition.revision import Rate, Saved
from spawnworker.engine.changes import versions
from spawnworker.engine.context import LiveSpawner, StepContext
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
    for copy in _copies_in(context, shard):
        look_again(context, copy)


def change_rates(
    context: StepContext, shard: Shard, own: tuple[Rate, ...], game: tuple[Rate, ...]
) -> None:
    """Put other rates in force, and move the ends of the running timers to match."""
    head = shard.head
    copies = _copies_in(context, shard)
    before = {copy.id: rates.for_scene(head, copy.blueprint.scene) for copy in copies}
    head.rates, head.game_rates = own, game
    for copy in copies:
        old, new, state = before[copy.id], rates.for_scene(head, copy.blueprint.scene), copy.state
        if old == new:
            continue
        for timer in state.timers:
            due = rates.retime(timer.due, context.time, old, new)
            timer.due, timer.announced = due, timer.announced and due == timer.due
        if copy.blueprint.interval is not None and state.next_run is not None:
            state.next_run = rates.retime(state.next_run, context.time, old, new)
        context.stirred[copy.id] = copy


def look_again(context: StepContext, copy: LiveSpawner) -> None:
    copy.state.recheck = context.time
    context.stirred[copy.id] = copy


def _copies_in(context: StepContext, shard: Shard) -> list[LiveSpawner]:
    return context.copies(
        [s for s in context.rulebook.spawners if home(s, shard.head) == shard.number]
    )


def _take_saves(context: StepContext, shard: Shard) -> None:
    changed = context.rulebook.changed_since(shard.revision)
    own = [saved for saved in changed if home(saved, shard.head) == shard.number]
    context.read((shard.number, spawner_key(saved.id)) for saved in own)
    for saved in sorted(own, key=lambda saved: saved.name):
        if saved.deleted:
            _delete(context, shard, saved)
        else:
            _take_up(context, context.copy(saved.id))


def _take_up(context: StepContext, copy: LiveSpawner) -> None:
    state, blueprint = copy.state, copy.blueprint
    patterns = blueprint.spawner.only_instances
    enabled = blueprint.spawner.enabled and (
        patterns is None or any(fnmatchcase(context.head.instance, glob) for glob in patterns)
    )
    if enabled and (not state.enabled or state.restarts != blueprint.saved.restarts):
        state.next_run = first_run(context, copy)
        state.waiting = state.resting = False
    state.enabled, state.restarts = enabled, blueprint.saved.restarts
    if state.seating != blueprint.seating:
        _reseat(context, copy)
        state.seating = blueprint.seating
    state.error = state.retry_at = None
    context.stirred[copy.id] = copy
    if state.runs or state.waiting or state.resting or blueprint.otherwise == "despawn":
        look_again(context, copy)


def _reseat(context: StepContext, copy: LiveSpawner) -> None:
    """Make each rule's seats add up to its `keep` again."""
    state, blueprint = copy.state, copy.blueprint
    if not state.runs:
        # Tickets below zero leave the numbers of the losses to the losses.
        state.empty = {key: list(range(-keep, 0)) for key, keep in blueprint.seats.items() if keep}
        state.owed.clear()
        return
    holders: defaultdict[str, list[Thing]] = defaultdict(list)
    for thing in context.owned(copy.id, state, copy.shard):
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
    state = context.spawner_page(shard, saved.id).spawners.pop(saved.id, None) or SpawnerState()
    things = context.owned(saved.id, state, shard)
    for thing in things:
        thing.expires_at = None
        for each in (thing, *population.contents(context, thing)):
            if each.spawner == saved.id:
                each.spawner, each.seated = None, False
    if saved.deleted == "despawn":
        population.remove(context, things, "despawned")
    context.changed["alive", None, saved.name] = None


def _change_time_zone(context: StepContext, shard: Shard) -> None:
    shard.head.game_time_zone = context.rulebook.revision.time_zone
    for copy in _copies_in(context, shard):
        state = copy.state
        by_calendar = isinstance(copy.blueprint.spawner.when, Daily | Cron)
        if by_calendar and state.next_run is not None and state.next_run > context.time:
            state.next_run = first_run(context, copy)
        look_again(context, copy)

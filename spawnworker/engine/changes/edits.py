"""Bringing a shard up to a newer revision of its game, with nothing lost or doubled."""

from collections.abc import Collection

from msgspec import structs

from spawnworker.definition.revision import Rate
from spawnworker.engine.changes import copies, deletions, versions
from spawnworker.engine.changes.take_up import Edit
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Shard, spawner_key
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rulebook import Rulebook, home
from spawnworker.engine.spawning import proximity, rosters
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
    kits = revision.kits
    # Several saves that are taken in as one may have changed a kit or a rule and changed it back.
    same_kits = revision.number == earlier.revision.number + 1 and all(
        kits.get(name) is rules for name, rules in earlier.revision.kits.items()
    )
    for shard in behind:
        shard.time = max(time, shard.time)
    if behind:
        _take_copies(context, behind, earlier, same_kits)
    for shard in behind:
        context.clock.move_to(shard.time)
        _take_spawners(context, shard, earlier, same_kits)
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
        if context.dependencies.follows_players(spawner.blueprint.saved) and not spawner.dormant:
            proximity.refresh(context, spawner)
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
    own = [s for s in context.rulebook.spawners if home(s, shard.head) == shard.number]
    living = (saved for saved in context.dependencies.with_copies if not saved.deleted)
    stored = (each for saved in living for each in rosters.stored(context, saved, [shard]))
    return context.spawners(own) + [context.spawner(each.ref) for each in stored]


def _take_copies(
    context: StepContext, behind: list[Shard], earlier: Rulebook, same_kits: bool
) -> None:
    """A spawner's copies may lie in every shard, so they take a save in together."""
    last, before = behind[-1], earlier.revision.spawners
    changed = [
        saved
        for saved in context.rulebook.changed_since(behind[0].revision)
        if saved.spawner.has_copies or before.get(saved.id, saved).spawner.has_copies
        if not (saved.deleted and before.get(saved.id, saved) is saved)
    ]
    moves = last.version != context.version and context.dependencies.with_copies
    if changed or moves:
        context.clock.move_to(last.time)
        for shard in behind:
            shard.time = last.time
    if moves:
        copies.follow_world(context, last.version, {saved.id for saved in changed})
    for saved in sorted(changed, key=lambda saved: saved.name):
        copies.follow_save(context, Edit(saved, earlier, last.version, same_kits), last.version)


def _take_spawners(context: StepContext, shard: Shard, earlier: Rulebook, same_kits: bool) -> None:
    changed = context.rulebook.changed_since(shard.revision)
    own = [s for s in changed if home(s, shard.head) == shard.number and not s.spawner.has_copies]
    context.pages.read((shard.number, spawner_key(saved.id)) for saved in own)
    for saved in sorted(own, key=lambda saved: saved.name):
        was = earlier.revision.spawners.get(saved.id, saved)
        known = saved.id in context.pages.spawner_page(shard, saved.id).spawners
        forgotten = not known and was.deleted and shard.head.first_revision < was.changed_in
        if saved.deleted and not (known or forgotten):
            continue
        spawner = context.spawner(saved.id)
        if forgotten:
            deletions.adopt_strays(context, spawner)
        Edit(saved, earlier, shard.version, same_kits).apply(context, spawner)


def _change_time_zone(context: StepContext, shard: Shard) -> None:
    shard.head.game_time_zone = context.rulebook.revision.time_zone
    for spawner in _spawners_in(context, shard):
        state = spawner.state
        by_calendar = spawner.definition.when.by_calendar
        if by_calendar and state.next_run is not None and state.next_run > context.clock.time:
            state.next_run = first_run(context, spawner)
        context.wake(spawner)

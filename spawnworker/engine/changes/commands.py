"""Events, and what a game master can do to a running instance."""

from collections.abc import Sequence
from math import inf

from spawnworker.definition import check_rule, parse_rule
from spawnworker.definition.model import ToPlayer
from spawnworker.definition.revision import Rate, Saved
from spawnworker.definition.wording import unknown
from spawnworker.engine.changes import edits
from spawnworker.engine.changes.reports import known_point, known_scene
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.inputs import GameEvent, Load, Player, Selection, SetRate
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import population, runs, seats
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.placer import Placer
from spawnworker.errors import Invalid, NotFound

NEXT_RUN = "run"
# The keys of a rule that bear on positions, which are all that a second try needs.
_PLACING = ("type", "kit", "pick", "where", "scatter", "spacing", "id")


def send_event(context: StepContext, event: GameEvent) -> None:
    scene = event.scene and known_scene(context, event.scene)
    if event.origin is not None:
        known_point(context, event.origin.at)
    occasion = Occasion(event.player, event.origin.spelled() if event.origin else None)
    listeners = context.rulebook.listeners.get(event.name, [])
    for copy in context.copies([s for s in listeners if scene in (None, s.spawner.scene)]):
        context.stirred[copy.id] = copy
        if copy.halted:
            continue
        if finding := runs.unmet(context, copy, occasion):
            runs.remember_skip(context, copy, "event", finding)
        else:
            runs.perform(context, copy, "event", occasion)


def run(context: StepContext, spawners: Sequence[Saved]) -> None:
    for copy in context.copies(spawners):
        if _owe_every_seat(context, copy):
            runs.perform(context, copy, "command", Occasion())


def repopulate(context: StepContext, scene: str) -> None:
    if scene not in context.world.scenes:
        raise NotFound(f"{context.head.instance}: {unknown('scene', scene, context.world.scenes)}")
    for copy in context.copies(context.rulebook.select(scene)):
        if copy.blueprint.seats and _owe_every_seat(context, copy) and copy.state.owed:
            copy.state.runs += 1
            runs.fill(context, copy, "command")


def despawn(context: StepContext, spawners: Sequence[Saved], by: str | None) -> int:
    """Remove their objects, each as a loss, and say how many there were."""
    owned = [context.owned(copy.id, copy.state, copy.shard) for copy in context.copies(spawners)]
    for things in owned:
        population.remove(context, things, "despawned", by)
    return sum(map(len, owned))


def set_paused(context: StepContext, spawners: Sequence[Saved], paused: bool) -> list[str]:
    """Returns the names of those that this changed."""
    copies = [copy for copy in context.copies(spawners) if copy.state.paused != paused]
    for copy in copies:
        copy.state.paused = paused
        edits.look_again(context, copy)
    return [copy.blueprint.name for copy in copies]


def select(rulebook: Rulebook, selection: Selection) -> list[Saved]:
    revision = rulebook.revision
    world = revision.worlds[revision.version]
    for what, name, known in (
        ("scene", selection.scene, world.scenes),
        ("type", selection.type, world.types),
    ):
        if name is not None and name not in known:
            raise Invalid(f"{revision.name}: {unknown(what, name, known)}")
    chosen = rulebook.select(selection.scene, selection.type)
    if selection.spawners is None:
        return chosen
    named = {rulebook.named(name).id for name in selection.spawners}
    return [saved for saved in chosen if saved.id in named]


def load(context: StepContext, request: Load) -> None:
    document = request.model_extra or {}
    rule, kits = parse_rule(document), context.rulebook.revision.kits
    scene = request.scene and known_scene(context, request.scene)
    if rule.keep is not None:
        raise Invalid("load takes count, not keep: no spawner owns its objects.")
    player = request.player if isinstance(request.player, Player) else None
    if problems := check_rule(rule, context.world, kits, scene, has_player=player is not None):
        raise Invalid("; ".join(problem.text for problem in problems))
    stage = context.rulebook.stage(scene or "", context.version)
    (node,) = stage.compile([rule], ToPlayer() if player else None).values()
    shard = context.scene_shard(scene or "")
    head = shard.head
    head.loads += 1
    roll = dice(f"{head.seed} load {shard.number} {head.loads}")
    placer = Placer(context, shard, scene or "", occasion=Occasion(player))
    placer.created_by = "manual"
    placer.asked = {"rule": {key: document[key] for key in _PLACING if key in document}}
    placer.apply(node, roll)


def move_timer(context: StepContext, saved: Saved, timer_id: str, due: int) -> int:
    """Returns the timer's new end, which is never in the past."""
    copy, due = context.copy(saved.id), max(due, context.time)
    state = copy.state
    timer = next((timer for timer in state.timers if timer.id == timer_id), None)
    if timer is not None:
        state.timers.remove(timer)
        timer.due, timer.announced = due, False
        seats.start_timer(state, timer)
    elif timer_id == NEXT_RUN and state.next_run is not None:
        state.next_run, state.waiting, state.resting = due, False, False
    else:
        raise NotFound(f"{saved.name} has no running timer {timer_id}: it may have ended.")
    context.stirred[copy.id] = copy
    return due


def set_rate(context: StepContext, scene: str | None, request: SetRate | None) -> None:
    """Set the instance's own rate for a scene or for all, or clear it."""
    if scene is not None and not any(rate.scene == scene for rate in context.head.rates):
        known_scene(context, scene)
    new = (
        Rate(request.rate, context.time, context.time + request.length, scene) if request else None
    )
    for number in range(context.head.shards):
        shard = context.shards[number]
        own = rates.replaced(shard.head.rates, scene, new, context.time)
        edits.change_rates(context, shard, own, shard.head.game_rates)


def upgrade(context: StepContext, version: int) -> None:
    context.play(context.rulebook, version)
    for number in range(context.head.shards):
        if context.shards[number].version != version:
            edits.move_to_version(context, context.shards[number])


def _owe_every_seat(context: StepContext, copy: LiveSpawner) -> bool:
    if copy.halted or runs.unmet(context, copy):
        return False
    seats.end_timers(copy.state, inf)
    seats.owe_empty(copy.state)
    context.stirred[copy.id] = copy
    return True

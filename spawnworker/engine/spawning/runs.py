"""A spawner's own work: its runs, its respawns, its despawns and its announcements."""

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model import FewerThan
from spawnworker.definition.times import DAY, MINUTE, SECOND
from spawnworker.engine.context import DESPAWN, RESPAWN, RUN, LiveSpawner, StepContext
from spawnworker.engine.model.events import Announced
from spawnworker.engine.model.state import Run
from spawnworker.engine.model.views import Cause
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning import phrases, population, seats
from spawnworker.engine.spawning.conditions import Finding, Occasion, earliest, examine_all
from spawnworker.engine.spawning.placer import Placer
from spawnworker.engine.spawning.schedule import next_in_step, run_after

FIRST_WAIT_FOR_SPACE = 5 * SECOND


def next_work(context: StepContext, copy: LiveSpawner) -> tuple[int, int] | None:
    """When a spawner next has something to do, and in which phase of that moment."""
    state, blueprint = copy.state, copy.blueprint
    if state.retry_at is not None:
        return state.retry_at, DESPAWN
    work = []
    if state.next_run is not None and not (state.waiting or state.resting or copy.halted):
        work.append((state.next_run, RUN))
    if state.timers:
        work.append((state.timers[0].due, RESPAWN))
    if state.recheck is not None:
        work.append((state.recheck, DESPAWN if blueprint.otherwise == "despawn" else RESPAWN))
    if (notice := blueprint.spawner.announce) and (coming := _unannounced(context, copy)):
        work.append((max(context.time, min(coming) - notice), RESPAWN))
    return min(work) if work else None


def run_scheduled(context: StepContext, copy: LiveSpawner) -> str:
    """Do the run that is due, and say how it went."""
    state, blueprint = copy.state, copy.blueprint
    assert state.next_run is not None
    finding = unmet(context, copy) if blueprint.spawner.only_while else None
    if finding is not None and blueprint.otherwise != "skip":
        state.waiting = True
        state.recheck = earliest([state.recheck, finding.changes_at])
        return "waiting"
    if finding is not None:
        outcome, roll = "skipped", dice(f"{context.head.seed} {blueprint.name} @{context.time}")
        remember_skip(context, copy, "schedule", finding)
    elif isinstance(blueprint.spawner.when, FewerThan) and threshold_met(context, copy):
        state.resting = True
        outcome, roll = "skipped", _run_dice(context, copy)
    else:
        placer, roll = perform(context, copy, "schedule")
        outcome = "held_back" if placer.hindrances else "spawned"
    state.next_run = run_after(context, copy, state.next_run, roll)
    return outcome


def perform(
    context: StepContext, copy: LiveSpawner, cause: Cause, occasion: Occasion | None = None
) -> tuple[Placer, Roll]:
    """A run: `count` rules add their objects, and `keep` rules fill their empty seats."""
    state = copy.state
    state.runs += 1
    roll = _run_dice(context, copy)
    placer = Placer(context, copy.shard, copy.blueprint.scene, copy, occasion)
    if occasion is not None and occasion.origin is not None:
        placer.asked = {"origin": occasion.origin}
    if state.empty:
        seats.owe_empty(state)
    for key, node in copy.blueprint.rules.items():
        if key in state.owed:
            _fill_rule(placer, copy, node)
        elif node.rule.keep is None:
            placer.apply(node, roll)
    _conclude(placer, copy, cause)
    return placer, roll


def fill(context: StepContext, copy: LiveSpawner, cause: Cause) -> None:
    """Fill the owed seats that can be filled."""
    placer = Placer(context, copy.shard, copy.blueprint.scene, copy)
    for key, node in copy.blueprint.rules.items():
        if key in copy.state.owed:
            _fill_rule(placer, copy, node)
    _conclude(placer, copy, cause)


def despawn_if_unwanted(context: StepContext, copy: LiveSpawner) -> bool:
    """Follow `otherwise: despawn`, and say whether that removed anything."""
    state = copy.state
    if copy.blueprint.otherwise != "despawn" or unmet(context, copy) is None:
        return False
    state.cleared = True
    things = context.owned(copy.id, state, copy.shard)
    population.remove(context, things, "despawned")
    seats.cancel(state)
    return bool(things)


def settle(context: StepContext, copy: LiveSpawner) -> None:
    """End the timers that are up, and go on with whatever was held back and no longer is."""
    state, blueprint = copy.state, copy.blueprint
    state.recheck = None
    seats.end_timers(state, context.time)
    holds = True
    if blueprint.spawner.only_while and is_watching(copy):
        finding = examine_all(context, blueprint.scene, blueprint.spawner.only_while)
        holds = finding.holds is not False
        if not holds or blueprint.otherwise == "despawn":
            state.recheck = finding.changes_at
        if not holds and blueprint.otherwise == "despawn" and not state.cleared:
            state.recheck = context.time  # late work has got ahead of the despawn
    if copy.halted:
        return
    if state.resting and state.next_run is not None:
        state.resting = False
        state.next_run = max(state.next_run, next_in_step(state.next_run, MINUTE, context.time - 1))
    if state.waiting and (holds or blueprint.otherwise == "skip"):
        state.waiting, state.next_run = False, context.time
    if holds:
        if state.cleared and state.runs:
            seats.owe_empty(state)
        state.cleared = False
        if state.owed:
            fill(context, copy, "respawn")
    if blueprint.spawner.announce:
        _announce(context, copy, blueprint.spawner.announce)


def is_watching(copy: LiveSpawner) -> bool:
    """Whether a change around it could give it something to do."""
    state = copy.state
    held_back = bool(state.owed) or state.waiting or state.resting or state.cleared
    return held_back or copy.blueprint.otherwise == "despawn"


def unmet(
    context: StepContext, copy: LiveSpawner, occasion: Occasion | None = None
) -> Finding | None:
    """What was found of its `only_while`, if that does not hold."""
    blueprint = copy.blueprint
    finding = examine_all(context, blueprint.scene, blueprint.spawner.only_while, occasion)
    return finding if finding.holds is False else None


def own_kind_in_scene(context: StepContext, copy: LiveSpawner) -> int:
    counts = context.scene(copy.blueprint.scene).counts
    return sum(counts.get(type, 0) for type in copy.blueprint.types)


def threshold_met(context: StepContext, copy: LiveSpawner) -> bool:
    when = copy.blueprint.spawner.when
    return isinstance(when, FewerThan) and own_kind_in_scene(context, copy) >= when.threshold


def remember_skip(context: StepContext, copy: LiveSpawner, cause: Cause, finding: Finding) -> None:
    why_not = phrases.unmet(context, copy.blueprint.scene, finding)
    copy.state.remember(Run(context.time, cause, 0, 0, copy.state.live, why_not))


def _run_dice(context: StepContext, copy: LiveSpawner) -> Roll:
    return dice(f"{context.head.seed} {copy.blueprint.name} {copy.state.runs}")


def _fill_rule(placer: Placer, copy: LiveSpawner, node: CompiledRule) -> None:
    tickets = copy.state.owed[node.key]
    rolls = seats.seat_dice(placer.context, copy, node.key, tickets, copy.state.stalls)
    del tickets[: placer.fill_seats(node, rolls)]
    if not tickets:
        del copy.state.owed[node.key]


def _conclude(placer: Placer, copy: LiveSpawner, cause: Cause) -> None:
    context, state, hindrances = placer.context, copy.state, placer.hindrances
    cut_by = hindrances[-1].text if hindrances else None
    held = (hindrances[-1].code, hindrances[-1].text) if state.owed and hindrances else None
    # An owed seat may be tried many times; one line says that it is stuck.
    if cause != "respawn" or placer.placed or state.held is None:
        state.remember(Run(context.time, cause, placer.rolled, placer.placed, state.live, cut_by))
    state.held = held
    if held is None:
        state.stalls = 0
        return
    retries = [hindrance.ends_at for hindrance in hindrances]
    if held[0] == "no_location" and any(
        copy.blueprint.rules[key].rule.spacing for key in state.owed
    ):
        # Other rolls may find a gap that these missed.
        retries.append(context.time + min(DAY, FIRST_WAIT_FOR_SPACE << min(state.stalls, 20)))
        state.stalls += 1
    state.recheck = earliest([state.recheck, *retries])


def _unannounced(context: StepContext, copy: LiveSpawner) -> list[int]:
    """The times of its coming respawns and of its next run, unless they have been announced."""
    state = copy.state
    if copy.halted:
        return []
    coming = [timer.due for timer in state.timers if not timer.announced]
    certain = not (state.waiting or isinstance(copy.blueprint.spawner.when, FewerThan))
    if certain and state.next_run is not None and state.next_run != state.announced_run:
        coming.append(state.next_run)
    return [due for due in coming if due > context.time]


def _announce(context: StepContext, copy: LiveSpawner, notice: int) -> None:
    state, blueprint, horizon = copy.state, copy.blueprint, context.time + notice
    for due in sorted(due for due in _unannounced(context, copy) if due <= horizon):
        event = Announced(context.stamp, blueprint.name, blueprint.scene, rfc3339(due))
        copy.shard.events.append(event)
    for timer in state.timers:
        timer.announced = timer.due <= horizon or timer.announced
    if state.next_run is not None and state.next_run <= horizon:
        state.announced_run = state.next_run

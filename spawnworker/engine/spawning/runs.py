"""A spawner's own work: its runs, its respawns and its despawns."""

from spawnworker.definition.model.conditions.base import Finding, earliest
from spawnworker.definition.model.schedules import Triggered, next_in_step
from spawnworker.definition.model.topics import Nearness, PlayerCount
from spawnworker.definition.times import DAY, MINUTE, SECOND
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.context.work_queue import ANNOUNCE, DESPAWN, RESPAWN, RUN
from spawnworker.engine.model import standby
from spawnworker.engine.model.state import Run
from spawnworker.engine.model.views import Cause
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning import filling, returns, seats, triggers, waits
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.placer import Placer
from spawnworker.engine.spawning.schedule import AroundSpawner, run_after

FIRST_WAIT_FOR_SPACE = 5 * SECOND


def next_work(spawner: LiveSpawner) -> tuple[int, int] | None:
    """When a spawner next has something to do, and in which phase of that moment."""
    state, blueprint = spawner.state, spawner.blueprint
    if spawner.dormant:
        return None
    if state.retry_at is not None:
        return state.retry_at, DESPAWN
    work = None
    if state.next_run is not None and standby.is_scheduled(state) and not spawner.halted:
        work = state.next_run, RUN
    if state.timers:
        work = _sooner(work, (state.timers[0].due, RESPAWN))
    if state.recheck is not None:
        phase = DESPAWN if blueprint.otherwise == "despawn" else RESPAWN
        work = _sooner(work, (state.recheck, phase))
    if (state.claims or state.returns) and (expiry := returns.next_expiry(spawner)) is not None:
        work = _sooner(work, (expiry, RESPAWN))
    if state.sweep_at is not None:
        work = _sooner(work, (state.sweep_at, DESPAWN))
    if state.announce_at is not None:
        work = _sooner(work, (state.announce_at, ANNOUNCE))
    return work


def _sooner(one: tuple[int, int] | None, other: tuple[int, int]) -> tuple[int, int]:
    return other if one is None or other < one else one


def run_scheduled(context: StepContext, spawner: LiveSpawner) -> str:
    """Do the run that is due, and say how it went."""
    state, blueprint = spawner.state, spawner.blueprint
    due, when, around = state.next_run, spawner.definition.when, AroundSpawner(context, spawner)
    assert due is not None
    finding = unmet(context, spawner) if spawner.definition.only_while else None
    if finding is not None and blueprint.otherwise != "skip":
        standby.wait_for_conditions(state, finding.changes_at)
        return "waiting"
    outcome = "skipped"
    if finding is not None:
        remember_skip(context, spawner, "schedule", finding)
    elif when.may_rest and when.idle(around):
        standby.rest(state)
    else:
        placer = perform(context, spawner, "schedule")
        outcome = "held_back" if placer.hindrances else "spawned"
        if placer.hindrances and blueprint.waits_for_room and not (placer.placed or state.owed):
            state.runs -= 1  # so that it comes with the same rolls
            standby.wait_for_conditions(state, None)
            waits.until_lifted(context, spawner, placer.hindrances)
            return outcome
    state.next_run = run_after(around, due)
    if when.awaits_play:
        triggers.keep_going(context, spawner)
    return outcome


def perform(
    context: StepContext, spawner: LiveSpawner, cause: Cause, occasion: Occasion | None = None
) -> Placer:
    """A run: `count` rules add their objects, and `keep` rules fill their empty seats."""
    state = spawner.state
    state.runs += 1
    placer = Placer(context, spawner.shard, spawner.blueprint.scene, spawner, occasion)
    if state.empty:
        seats.owe_empty(state)
    for key, node in spawner.blueprint.rules.items():
        if key in state.owed:
            filling.fill_rule(placer, spawner, node)
        elif node.rule.keep is None:
            placer.apply(node, rule_dice(context, spawner, node, state.runs))
    _conclude(placer, spawner, cause)
    return placer


def fill(context: StepContext, spawner: LiveSpawner, cause: Cause) -> None:
    """Fill the owed seats that can be filled, and bring back what is away."""
    state, placer = spawner.state, Placer(context, spawner.shard, spawner.blueprint.scene, spawner)
    for key, node in spawner.blueprint.rules.items():
        if key in state.owed:
            filling.fill_rule(placer, spawner, node)
    if state.returns:
        returns.bring_back_unseated(placer, spawner)
    _conclude(placer, spawner, cause)


def despawn_if_unwanted(context: StepContext, spawner: LiveSpawner) -> bool:
    """Follow `otherwise: despawn`, and say whether that removed anything. Timers run on."""
    if spawner.blueprint.otherwise != "despawn" or unmet(context, spawner) is None:
        return False
    standby.withdraw(spawner.state)
    things = context.owned(spawner)
    returns.recall(context, spawner, things, "despawned")
    return bool(things)


def settle(context: StepContext, spawner: LiveSpawner) -> None:
    """End the timers that are up, and go on with whatever was held back and no longer is."""
    state, now = spawner.state, context.clock.time
    standby.has_looked(state)
    if state.claims or state.returns:
        returns.expire(context, spawner)
    seats.end_timers(state, now)
    holds = not (spawner.definition.only_while and is_watching(spawner)) or _look(context, spawner)
    if not spawner.halted:
        _go_on(context, spawner, holds)
    if state.clearing:
        triggers.see_if_cleared(context, spawner)
    if spawner.definition.when.awaits_play:
        triggers.keep_going(context, spawner)


def _go_on(context: StepContext, spawner: LiveSpawner, holds: bool) -> None:
    state, blueprint, now = spawner.state, spawner.blueprint, context.clock.time
    if state.resting and state.next_run is not None:
        standby.schedule(state, max(state.next_run, next_in_step(state.next_run, MINUTE, now - 1)))
    if state.waiting and (holds or blueprint.otherwise == "skip"):
        standby.schedule(state, now)
    if holds:
        if state.emptied and state.runs:
            seats.owe_empty(state)
        standby.restore(state)
        if state.owed or state.returns:
            fill(context, spawner, "respawn")


def is_watching(spawner: LiveSpawner) -> bool:
    """Whether a change around it could give it something to do."""
    definition = spawner.definition
    always = (
        spawner.blueprint.otherwise == "despawn"
        or definition.announce
        or definition.when.awaits_play
    )
    return bool(always) or standby.is_held_back(spawner.state)


def unmet(
    context: StepContext, spawner: LiveSpawner, occasion: Occasion | None = None
) -> Finding | None:
    """What was found of its `only_while`, if that does not hold."""
    finding = AroundSpawner(context, spawner, occasion).examine(spawner.definition.only_while)
    return finding if finding.holds is False else None


def remember_skip(
    context: StepContext, spawner: LiveSpawner, cause: Cause, finding: Finding
) -> None:
    why_not = AroundSpawner(context, spawner).why_not(finding)
    spawner.state.remember(Run(context.clock.time, cause, 0, 0, spawner.state.live, why_not))


def rule_dice(context: StepContext, spawner: LiveSpawner, node: CompiledRule, run: int) -> Roll:
    """Each rule has its own, so that editing one changes no other's rolls."""
    return dice(f"{context.head.seed} {spawner.title} {node.key} run {run}")


def _look(context: StepContext, spawner: LiveSpawner) -> bool:
    """Whether its conditions hold. It is set to look again when time will change that."""
    state, despawns = spawner.state, spawner.blueprint.otherwise == "despawn"
    finding = AroundSpawner(context, spawner).examine(spawner.definition.only_while)
    holds = finding.holds is not False
    if despawns or not holds:
        standby.look_again_by(state, finding.changes_at)
    if despawns and not holds:
        if not standby.is_withdrawn(state):
            context.wake(spawner)  # late work has got ahead of the despawn
        elif (
            state.empty
            and state.runs
            and state.next_run is None
            and not isinstance(spawner.definition.when, Triggered)
        ):
            _renew_seats(spawner, finding)
    return holds


def _renew_seats(spawner: LiveSpawner, finding: Finding) -> None:
    """With no run to come, a spawner's empty seats are filled at its next opening.

    Only players leaving does not count as a closing, or they could have a boss back at will.
    """
    players = {PlayerCount(""), Nearness("")}
    others = [part for part in finding.parts if players.isdisjoint(part.condition.topics(""))]
    if any(part.holds is False for part in others):
        seats.owe_empty(spawner.state)
    else:
        standby.look_again_by(spawner.state, earliest(part.changes_at for part in others))


def _conclude(placer: Placer, spawner: LiveSpawner, cause: Cause) -> None:
    context, state, hindrances = placer.context, spawner.state, placer.hindrances
    now = context.clock.time
    # An owed seat may be tried many times; one line says that it is stuck.
    if cause != "respawn" or placer.placed or state.held is None:
        cut_by = hindrances[-1].text if hindrances else None
        state.remember(Run(now, cause, placer.rolled, placer.placed, state.live, cut_by))
    if not (state.owed or state.returns):
        standby.release(state)
    elif hindrances:
        standby.hold(state, hindrances[-1].code, hindrances[-1].text)
        waits.until_lifted(context, spawner, hindrances)
        if any(hindrance.by_chance for hindrance in hindrances):
            wait = min(DAY, FIRST_WAIT_FOR_SPACE << min(state.stalls, 20))
            standby.look_again_by(state, now + wait)
            state.stalls += 1

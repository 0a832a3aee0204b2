"""A spawner's own work: its runs, its respawns, its despawns and its announcements."""

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model.conditions.base import Finding, earliest
from spawnworker.definition.model.schedules import next_in_step
from spawnworker.definition.times import DAY, MINUTE, SECOND
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.context.work_queue import DESPAWN, RESPAWN, RUN
from spawnworker.engine.model import standby
from spawnworker.engine.model.events import Announced
from spawnworker.engine.model.state import Run
from spawnworker.engine.model.views import Cause
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning import population, seats
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.placer import Placer
from spawnworker.engine.spawning.schedule import AroundSpawner

FIRST_WAIT_FOR_SPACE = 5 * SECOND


def next_work(context: StepContext, spawner: LiveSpawner) -> tuple[int, int] | None:
    """When a spawner next has something to do, and in which phase of that moment."""
    state, blueprint = spawner.state, spawner.blueprint
    if blueprint.saved.deleted:
        return None
    if state.retry_at is not None:
        return state.retry_at, DESPAWN
    work = []
    if state.next_run is not None and standby.is_scheduled(state) and not spawner.halted:
        work.append((state.next_run, RUN))
    if state.timers:
        work.append((state.timers[0].due, RESPAWN))
    if state.recheck is not None:
        work.append((state.recheck, DESPAWN if blueprint.otherwise == "despawn" else RESPAWN))
    if (notice := blueprint.spawner.announce) and (coming := _unannounced(context, spawner)):
        work.append((max(context.clock.time, min(coming) - notice), RESPAWN))
    return min(work) if work else None


def run_scheduled(context: StepContext, spawner: LiveSpawner) -> str:
    """Do the run that is due, and say how it went."""
    state, blueprint = spawner.state, spawner.blueprint
    assert state.next_run is not None
    when, around = spawner.definition.when, AroundSpawner(context, spawner)
    finding = unmet(context, spawner) if blueprint.spawner.only_while else None
    if finding is not None and blueprint.otherwise != "skip":
        standby.wait_for_conditions(state, finding.changes_at)
        return "waiting"
    if finding is not None:
        outcome, roll = (
            "skipped",
            dice(f"{context.head.seed} {blueprint.name} @{context.clock.time}"),
        )
        remember_skip(context, spawner, "schedule", finding)
    elif when.may_rest and when.idle(around):
        standby.rest(state)
        outcome, roll = "skipped", _run_dice(context, spawner)
    else:
        placer, roll = perform(context, spawner, "schedule")
        outcome = "held_back" if placer.hindrances else "spawned"
    state.next_run = when.run_after(around, state.next_run, roll)
    return outcome


def perform(
    context: StepContext, spawner: LiveSpawner, cause: Cause, occasion: Occasion | None = None
) -> tuple[Placer, Roll]:
    """A run: `count` rules add their objects, and `keep` rules fill their empty seats."""
    state = spawner.state
    state.runs += 1
    roll = _run_dice(context, spawner)
    placer = Placer(context, spawner.shard, spawner.blueprint.scene, spawner, occasion)
    if occasion is not None and occasion.origin is not None:
        placer.asked = {"origin": occasion.origin}
    if state.empty:
        seats.owe_empty(state)
    for key, node in spawner.blueprint.rules.items():
        if key in state.owed:
            _fill_rule(placer, spawner, node)
        elif node.rule.keep is None:
            placer.apply(node, roll)
    _conclude(placer, spawner, cause)
    return placer, roll


def fill(context: StepContext, spawner: LiveSpawner, cause: Cause) -> None:
    """Fill the owed seats that can be filled."""
    placer = Placer(context, spawner.shard, spawner.blueprint.scene, spawner)
    for key, node in spawner.blueprint.rules.items():
        if key in spawner.state.owed:
            _fill_rule(placer, spawner, node)
    _conclude(placer, spawner, cause)


def despawn_if_unwanted(context: StepContext, spawner: LiveSpawner) -> bool:
    """Follow `otherwise: despawn`, and say whether that removed anything."""
    state = spawner.state
    if spawner.blueprint.otherwise != "despawn" or unmet(context, spawner) is None:
        return False
    standby.withdraw(state)
    things = context.owned(spawner)
    population.remove(context, things, "despawned")
    seats.cancel(state)
    return bool(things)


def settle(context: StepContext, spawner: LiveSpawner) -> None:
    """End the timers that are up, and go on with whatever was held back and no longer is."""
    state, blueprint = spawner.state, spawner.blueprint
    standby.has_looked(state)
    seats.end_timers(state, context.clock.time)
    holds = True
    if blueprint.spawner.only_while and is_watching(spawner):
        finding = AroundSpawner(context, spawner).examine(spawner.definition.only_while)
        holds = finding.holds is not False
        if not holds or blueprint.otherwise == "despawn":
            standby.look_again_by(state, finding.changes_at)
        if not holds and blueprint.otherwise == "despawn" and not state.withdrawn:
            context.wake(spawner)  # late work has got ahead of the despawn
    if spawner.halted:
        return
    if state.resting and state.next_run is not None:
        in_step = next_in_step(state.next_run, MINUTE, context.clock.time - 1)
        standby.schedule(state, max(state.next_run, in_step))
    if state.waiting and (holds or blueprint.otherwise == "skip"):
        standby.schedule(state, context.clock.time)
    if holds:
        if state.withdrawn and state.runs:
            seats.owe_empty(state)
        standby.restore(state)
        if state.owed:
            fill(context, spawner, "respawn")
    if blueprint.spawner.announce:
        _announce(context, spawner, blueprint.spawner.announce)


def is_watching(spawner: LiveSpawner) -> bool:
    """Whether a change around it could give it something to do."""
    return standby.is_held_back(spawner.state) or spawner.blueprint.otherwise == "despawn"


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


def _run_dice(context: StepContext, spawner: LiveSpawner) -> Roll:
    return dice(f"{context.head.seed} {spawner.blueprint.name} {spawner.state.runs}")


def _fill_rule(placer: Placer, spawner: LiveSpawner, node: CompiledRule) -> None:
    tickets = spawner.state.owed[node.key]
    rolls = seats.seat_dice(placer.context, spawner, node.key, tickets, spawner.state.stalls)
    del tickets[: placer.fill_seats(node, rolls)]
    if not tickets:
        del spawner.state.owed[node.key]


def _conclude(placer: Placer, spawner: LiveSpawner, cause: Cause) -> None:
    context, state, hindrances = placer.context, spawner.state, placer.hindrances
    cut_by = hindrances[-1].text if hindrances else None
    held = (hindrances[-1].code, hindrances[-1].text) if state.owed and hindrances else None
    # An owed seat may be tried many times; one line says that it is stuck.
    if cause != "respawn" or placer.placed or state.held is None:
        state.remember(
            Run(context.clock.time, cause, placer.rolled, placer.placed, state.live, cut_by)
        )
    if held is None:
        standby.release(state)
        return
    standby.hold(state, *held)
    retries = [hindrance.ends_at for hindrance in hindrances]
    if held[0] == "no_location" and any(
        spawner.blueprint.rules[key].rule.spacing for key in state.owed
    ):
        # Other rolls may find a gap that these missed.
        retries.append(context.clock.time + min(DAY, FIRST_WAIT_FOR_SPACE << min(state.stalls, 20)))
        state.stalls += 1
    standby.look_again_by(state, earliest(retries))


def _unannounced(context: StepContext, spawner: LiveSpawner) -> list[int]:
    """The times of its coming respawns and of its next run, unless they have been announced."""
    state = spawner.state
    if spawner.halted:
        return []
    coming = [timer.due for timer in state.timers if not timer.announced]
    certain = not (state.waiting or spawner.definition.when.may_rest)
    if certain and state.next_run is not None and state.next_run != state.announced_run:
        coming.append(state.next_run)
    return [due for due in coming if due > context.clock.time]


def _announce(context: StepContext, spawner: LiveSpawner, notice: int) -> None:
    state, blueprint, horizon = spawner.state, spawner.blueprint, context.clock.time + notice
    for due in sorted(due for due in _unannounced(context, spawner) if due <= horizon):
        event = Announced(context.clock.stamp, blueprint.name, blueprint.scene, rfc3339(due))
        spawner.shard.events.append(event)
    for timer in state.timers:
        timer.announced = timer.due <= horizon or timer.announced
    if state.next_run is not None and state.next_run <= horizon:
        state.announced_run = state.next_run

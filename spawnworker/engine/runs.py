"""A spawner's own work: its runs, its respawns, its despawns and its announcements."""

from spawnworker.definition.model import FewerThan
from spawnworker.definition.times import DAY, MINUTE, SECOND
from spawnworker.engine import phrases, population, seats
from spawnworker.engine.answers import Cause
from spawnworker.engine.batch import Batch
from spawnworker.engine.blueprint import Node
from spawnworker.engine.calendar import rfc3339
from spawnworker.engine.conditions import Finding, Occasion, earliest, examine_all
from spawnworker.engine.events import Announced
from spawnworker.engine.rolls import Roll, dice
from spawnworker.engine.schedule import next_in_step, run_after
from spawnworker.engine.state import Run
from spawnworker.engine.turn import DESPAWN, RESPAWN, RUN, Copy, Turn

FIRST_WAIT_FOR_SPACE = 5 * SECOND


def next_work(turn: Turn, copy: Copy) -> tuple[int, int] | None:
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
    if (notice := blueprint.spawner.announce) and (coming := _unannounced(turn, copy)):
        work.append((max(turn.time, min(coming) - notice), RESPAWN))
    return min(work) if work else None


def run_scheduled(turn: Turn, copy: Copy) -> str:
    """Do the run that is due, and say how it went."""
    state, blueprint = copy.state, copy.blueprint
    assert state.next_run is not None
    finding = unmet(turn, copy) if blueprint.spawner.only_while else None
    if finding is not None and blueprint.otherwise != "skip":
        state.waiting = True
        state.recheck = earliest([state.recheck, finding.changes_at])
        return "waiting"
    if finding is not None:
        outcome, roll = "skipped", dice(f"{turn.head.seed} {blueprint.name} @{turn.time}")
        remember_skip(turn, copy, "schedule", finding)
    elif isinstance(blueprint.spawner.when, FewerThan) and threshold_met(turn, copy):
        state.resting = True
        outcome, roll = "skipped", _run_dice(turn, copy)
    else:
        batch, roll = perform(turn, copy, "schedule")
        outcome = "held_back" if batch.hindrances else "spawned"
    state.next_run = run_after(turn, copy, state.next_run, roll)
    return outcome


def perform(
    turn: Turn, copy: Copy, cause: Cause, occasion: Occasion | None = None
) -> tuple[Batch, Roll]:
    """A run: `count` rules add their objects, and `keep` rules fill their empty seats."""
    state = copy.state
    state.runs += 1
    roll = _run_dice(turn, copy)
    batch = Batch(turn, copy.shard, copy.blueprint.scene, copy, occasion)
    if occasion is not None and occasion.origin is not None:
        batch.asked = {"origin": occasion.origin}
    if state.empty:
        seats.owe_empty(state)
    for key, node in copy.blueprint.rules.items():
        if key in state.owed:
            _fill_rule(batch, copy, node)
        elif node.rule.keep is None:
            batch.apply(node, roll)
    _conclude(batch, copy, cause)
    return batch, roll


def fill(turn: Turn, copy: Copy, cause: Cause) -> None:
    """Fill the owed seats that can be filled."""
    batch = Batch(turn, copy.shard, copy.blueprint.scene, copy)
    for key, node in copy.blueprint.rules.items():
        if key in copy.state.owed:
            _fill_rule(batch, copy, node)
    _conclude(batch, copy, cause)


def despawn_if_unwanted(turn: Turn, copy: Copy) -> bool:
    """Follow `otherwise: despawn`, and say whether that removed anything."""
    state = copy.state
    if copy.blueprint.otherwise != "despawn" or unmet(turn, copy) is None:
        return False
    state.cleared = True
    things = turn.owned(copy.id, state, copy.shard)
    population.remove(turn, things, "despawned")
    seats.cancel(state)
    return bool(things)


def settle(turn: Turn, copy: Copy) -> None:
    """End the timers that are up, and go on with whatever was held back and no longer is."""
    state, blueprint = copy.state, copy.blueprint
    state.recheck = None
    seats.end_timers(state, turn.time)
    holds = True
    if blueprint.spawner.only_while and is_watching(copy):
        finding = examine_all(turn, blueprint.scene, blueprint.spawner.only_while)
        holds = finding.holds is not False
        if not holds or blueprint.otherwise == "despawn":
            state.recheck = finding.changes_at
        if not holds and blueprint.otherwise == "despawn" and not state.cleared:
            state.recheck = turn.time  # late work has got ahead of the despawn
    if copy.halted:
        return
    if state.resting and state.next_run is not None:
        state.resting = False
        state.next_run = max(state.next_run, next_in_step(state.next_run, MINUTE, turn.time - 1))
    if state.waiting and (holds or blueprint.otherwise == "skip"):
        state.waiting, state.next_run = False, turn.time
    if holds:
        if state.cleared and state.runs:
            seats.owe_empty(state)
        state.cleared = False
        if state.owed:
            fill(turn, copy, "respawn")
    if blueprint.spawner.announce:
        _announce(turn, copy, blueprint.spawner.announce)


def is_watching(copy: Copy) -> bool:
    """Whether a change around it could give it something to do."""
    state = copy.state
    held_back = bool(state.owed) or state.waiting or state.resting or state.cleared
    return held_back or copy.blueprint.otherwise == "despawn"


def unmet(turn: Turn, copy: Copy, occasion: Occasion | None = None) -> Finding | None:
    """What was found of its `only_while`, if that does not hold."""
    blueprint = copy.blueprint
    finding = examine_all(turn, blueprint.scene, blueprint.spawner.only_while, occasion)
    return finding if finding.holds is False else None


def own_kind_in_scene(turn: Turn, copy: Copy) -> int:
    counts = turn.scene(copy.blueprint.scene).counts
    return sum(counts.get(type, 0) for type in copy.blueprint.types)


def threshold_met(turn: Turn, copy: Copy) -> bool:
    when = copy.blueprint.spawner.when
    return isinstance(when, FewerThan) and own_kind_in_scene(turn, copy) >= when.threshold


def remember_skip(turn: Turn, copy: Copy, cause: Cause, finding: Finding) -> None:
    why_not = phrases.unmet(turn, copy.blueprint.scene, finding)
    copy.state.remember(Run(turn.time, cause, 0, 0, copy.state.live, why_not))


def _run_dice(turn: Turn, copy: Copy) -> Roll:
    return dice(f"{turn.head.seed} {copy.blueprint.name} {copy.state.runs}")


def _fill_rule(batch: Batch, copy: Copy, node: Node) -> None:
    tickets = copy.state.owed[node.key]
    rolls = seats.seat_dice(batch.turn, copy, node.key, tickets, copy.state.stalls)
    del tickets[: batch.fill_seats(node, rolls)]
    if not tickets:
        del copy.state.owed[node.key]


def _conclude(batch: Batch, copy: Copy, cause: Cause) -> None:
    turn, state, hindrances = batch.turn, copy.state, batch.hindrances
    cut_by = hindrances[-1].text if hindrances else None
    held = (hindrances[-1].code, hindrances[-1].text) if state.owed and hindrances else None
    # An owed seat may be tried many times; one line says that it is stuck.
    if cause != "respawn" or batch.placed or state.held is None:
        state.remember(Run(turn.time, cause, batch.rolled, batch.placed, state.live, cut_by))
    state.held = held
    if held is None:
        state.stalls = 0
        return
    retries = [hindrance.ends_at for hindrance in hindrances]
    if held[0] == "no_location" and any(
        copy.blueprint.rules[key].rule.spacing for key in state.owed
    ):
        # Other rolls may find a gap that these missed.
        retries.append(turn.time + min(DAY, FIRST_WAIT_FOR_SPACE << min(state.stalls, 20)))
        state.stalls += 1
    state.recheck = earliest([state.recheck, *retries])


def _unannounced(turn: Turn, copy: Copy) -> list[int]:
    """The times of its coming respawns and of its next run, unless they have been announced."""
    state = copy.state
    if copy.halted:
        return []
    coming = [timer.due for timer in state.timers if not timer.announced]
    certain = not (state.waiting or isinstance(copy.blueprint.spawner.when, FewerThan))
    if certain and state.next_run is not None and state.next_run != state.announced_run:
        coming.append(state.next_run)
    return [due for due in coming if due > turn.time]


def _announce(turn: Turn, copy: Copy, notice: int) -> None:
    state, blueprint, horizon = copy.state, copy.blueprint, turn.time + notice
    for due in sorted(due for due in _unannounced(turn, copy) if due <= horizon):
        event = Announced(turn.stamp, blueprint.name, blueprint.scene, rfc3339(due))
        copy.shard.events.append(event)
    for timer in state.timers:
        timer.announced = timer.due <= horizon or timer.announced
    if state.next_run is not None and state.next_run <= horizon:
        state.announced_run = state.next_run

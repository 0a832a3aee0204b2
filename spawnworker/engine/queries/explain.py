"""Why a spawner is not spawning. It asks the same code that runs it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args
from weakref import WeakKeyDictionary

from msgspec.structs import asdict

from spawnworker.definition import missing
from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model import Kits, Spawner
from spawnworker.definition.model.conditions.base import Finding, earliest
from spawnworker.definition.revision import reach
from spawnworker.definition.times import DAY, HOUR, MINUTE, SECOND, spell_duration
from spawnworker.definition.wording import counted
from spawnworker.engine.agenda import LATE_AFTER
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.state import SpawnerState
from spawnworker.engine.model.views import (
    NEXT_RUN,
    Code,
    ConditionCheck,
    Counters,
    Gauge,
    RunView,
    SeatCount,
    SpawnerDetail,
    SpawnerStatus,
    TimerView,
    Why,
)
from spawnworker.engine.queries.instance import cap_gauges
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import filling, limits, runs, seats, spots
from spawnworker.engine.spawning.hindrance import Hindrance
from spawnworker.engine.spawning.prospect import Prospect, lacking
from spawnworker.engine.spawning.schedule import AroundSpawner
from spawnworker.engine.spawning.tables import is_usually_possible

PAUSED = "It is paused in this instance."
RANK = {code: rank for rank, code in enumerate(get_args(Code))}

_ONLY_KEEP: WeakKeyDictionary[Rulebook, frozenset[int]] = WeakKeyDictionary()


def why(context: StepContext, spawner: LiveSpawner) -> Why:
    context.deadline.begin_piece()
    reason = next(_reasons(context, spawner))
    return Why(reason.code, reason.text + _rejections(context, spawner), _spelled(reason.ends_at))


def status(context: StepContext, spawner: LiveSpawner) -> SpawnerStatus:
    state, blueprint = spawner.state, spawner.blueprint
    will_run = standby.is_scheduled(state) and not spawner.halted
    return SpawnerStatus(
        name=blueprint.name,
        scene=blueprint.scene,
        types=blueprint.types,
        live=state.live,
        maximum=maximum(spawner),
        enabled=state.enabled,
        paused=state.paused,
        next_run_at=_spelled(state.next_run) if will_run else None,
        next_respawn_at=rfc3339(state.timers[0].due) if state.timers else None,
        why=why(context, spawner),
        copy=spawner.label,
    )


def detail(context: StepContext, spawner: LiveSpawner) -> SpawnerDetail:
    state, blueprint = spawner.state, spawner.blueprint
    timers = [
        TimerView(timer.id, blueprint.rules[timer.rule].types, rfc3339(timer.due), timer.lost)
        for timer in state.timers
    ]
    if state.next_run is not None:
        timers.append(TimerView(NEXT_RUN, blueprint.types, rfc3339(state.next_run)))
    seat_counts = []
    for key, keep in blueprint.seats.items():
        timed, owed, empty = seats.vacant(state, key)
        types = blueprint.rules[key].types
        seat_counts.append(
            SeatCount(
                rule=key,
                types=types,
                keep=keep,
                live=keep - timed - owed - empty,
                timed=timed,
                owed=owed,
                empty=empty,
            )
        )
    around = AroundSpawner(context, spawner)
    findings = around.examine(spawner.definition.only_while).parts
    this_hour, today, total = (
        limits.MEASURES[name](context, spawner, "") for name in limits.QUOTAS
    )
    return SpawnerDetail(
        **asdict(status(context, spawner)),
        conditions=[_check(around, finding) for finding in findings],
        limits=list(_gauges(context, spawner)),
        seats=seat_counts,
        timers=timers,
        recent_runs=[
            RunView(
                time=rfc3339(run.time),
                cause=run.cause,
                rolled=run.rolled,
                placed=run.placed,
                live=run.live,
                cut_by=run.cut_by,
            )
            for run in state.recent_runs()
        ],
        counters=Counters(this_hour=this_hour, today=today, total=total, runs=state.runs),
        rate=rate_of(context, spawner),
    )


def rate_of(context: StepContext, spawner: LiveSpawner) -> float:
    own = rates.for_scene(spawner.shard.head, spawner.blueprint.scene, spawner.blueprint.types)
    return rates.in_force(own, context.clock.time)


def why_disabled(spawner: Spawner) -> str:
    if not spawner.enabled:
        return "It is disabled in the game."
    return f"It runs only in these instances: {', '.join(spawner.only_instances or ()) or 'none'}."


def only_keeps(rulebook: Rulebook) -> frozenset[int]:
    """The spawners of the latest world whose reason is `full` whenever they are `at_rest`.

    Most of a large world is like that, and the two together are far cheaper to ask than `why`.
    """
    if rulebook not in _ONLY_KEEP:
        version = rulebook.revision.version
        _ONLY_KEEP[rulebook] = frozenset(
            saved.id
            for saved in rulebook.spawners
            if only_keeping(saved.spawner, rulebook.revision.kits)
            and not (saved.spawner.has_copies or rulebook.blueprint(saved.id, version).missing)
        )
    return _ONLY_KEEP[rulebook]


def only_keeping(spawner: Spawner, kits: Kits) -> bool:
    return (
        spawner.enabled
        and any(rule.keep is not None for rule in spawner.rules)
        and not (spawner.only_while or spawner.lifetime or spawner.when.awaits_play)
        and not any(rule.lifetime for rule in reach(spawner.rules, kits))
    )


def at_rest(state: SpawnerState) -> bool:
    """It is switched on, has no vacant seat, and has nothing coming."""
    return (
        state.enabled
        and (state.due, state.next_run, state.error) == (None, None, None)
        and not (state.paused or state.asleep or state.timers or state.owed or state.empty)
    )


def maximum(spawner: LiveSpawner) -> int | None:
    blueprint = spawner.blueprint
    if len(blueprint.seats) == len(blueprint.rules):
        return sum(blueprint.seats.values())
    caps = [most for name, most in blueprint.limits if name in limits.BY_TYPE]
    return min(caps) * len(blueprint.types) if caps else None


def _reasons(context: StepContext, spawner: LiveSpawner) -> Iterator[Hindrance]:
    """Every reason that applies, the weightiest first."""
    state, blueprint = spawner.state, spawner.blueprint
    definition, when = spawner.definition, spawner.definition.when
    if not (definition.enabled and state.enabled):
        yield Hindrance("disabled", why_disabled(definition))
    if state.paused:
        yield Hindrance("paused", PAUSED)
    if lacks := blueprint.missing or _first_missing(context, spawner):
        yield lacking(context, lacks)
    if state.error is not None:
        yield Hindrance("error", f"Its last run failed: {state.error}", state.retry_at)
    if (overdue := _overdue(context, spawner)) > LATE_AFTER:
        late = _span(overdue)
        yield Hindrance("late", f"Work has been due for {late}: the workers are behind or down.")

    kept = sum(blueprint.seats.values())
    full = bool(blueprint.seats) and not (state.timers or state.owed or state.empty)
    runs_again = state.next_run is not None or when.awaits_play
    refills = state.returns or (state.emptied and state.runs and state.empty)
    if not (runs_again or state.timers or state.owed or refills or full):
        yield Hindrance("finished", _finished(spawner))
    if definition.only_while and (finding := runs.unmet(context, spawner)):
        text = AroundSpawner(context, spawner).why_not(finding)
        yield Hindrance("condition", text, finding.changes_at)
    if state.asleep:
        near = f"no player is within {definition.despawn_beyond or 0:g} (despawn_beyond)"
        cause = f"{spawner.player} is away" if spawner.player else near
        yield Hindrance("condition", f"It sleeps while {cause}.")
    if runs_again or state.returns or not full:
        yield from sorted(_hindrances(context, spawner, runs_again), key=lambda h: RANK[h.code])
    if state.timers:
        first = state.timers[0].due
        wait = _span(first - context.clock.time)
        text = f"{len(state.timers)} of {kept} respawning, the first in {wait}."
        yield Hindrance("respawning", text, first)
    if full:
        yield Hindrance("full", f"{kept} of {kept} {'is' if kept == 1 else 'are'} live.")
    if idle := when.idle(AroundSpawner(context, spawner)):
        yield Hindrance(idle.code, idle.text)
    due = max(state.due or 0, state.next_run or 0) if state.waiting else state.next_run
    wait = _span((due or context.clock.time) - context.clock.time)
    yield Hindrance("scheduled", f"Nothing is in the way: it runs in {wait}.", due)


def _overdue(context: StepContext, spawner: LiveSpawner) -> int:
    """How long its own work has been due. Its objects are read only if any work is late."""
    dues = [spawner.state.due]
    if context.queue and context.queue[0][0] < context.clock.time - LATE_AFTER:
        dues += [thing.expires_at for thing in context.owned(spawner)]
    return context.clock.time - (earliest(dues) or context.clock.time)


def _first_missing(context: StepContext, spawner: LiveSpawner) -> str | None:
    revision = context.rulebook.revision
    # A save checks every spawner against the latest version.
    if context.version == revision.version:
        return None
    in_scene = replace(spawner.definition, scenes=(spawner.blueprint.scene,))
    return next(iter(missing(in_scene, revision.kits, context.world)), None)


def _hindrances(context: StepContext, spawner: LiveSpawner, runs_again: bool) -> list[Hindrance]:
    """What would stop the rules that have something to place, were they to run now."""
    state, blueprint = spawner.state, spawner.blueprint
    vacancies = {timer.rule for timer in state.timers}
    if runs_again:
        vacancies.update(state.empty)
    found: list[Hindrance] = []
    left_out: list[Hindrance] = []
    possible = False
    for key, node in blueprint.rules.items():
        prospect = Prospect(context, blueprint.scene, spawner)
        if key in state.owed:
            can = any(filling.would_fill(prospect, spawner, node, each) for each in state.owed[key])
        elif key in vacancies or (runs_again and key not in blueprint.seats):
            can = is_usually_possible(node, prospect)
        else:
            continue
        possible |= can
        if not can and prospect.hindrances:
            last = prospect.hindrances[-1]
            # A rule's own condition is a reason only if it leaves a seat owed, or nothing.
            optional = last.code == "condition" and key not in state.owed
            (left_out if optional else found).append(last)
    if (state.owed or state.returns) and state.held is not None and not found:
        found.append(Hindrance(*state.held, state.recheck))
    return found if possible or found else left_out


def _rejections(context: StepContext, spawner: LiveSpawner) -> str:
    known = spawner.state.rejections
    if known is None or (ago := context.clock.time - known.latest) > spots.REJECTIONS_LAST:
        return ""
    told = (
        f" The game has rejected {counted(known.positions, 'position')}, the last {_span(ago)} ago"
    )
    return told + (f", which lost it {counted(known.lost, 'object')}." if known.lost else ".")


def _finished(spawner: LiveSpawner) -> str:
    if empty := sum(map(len, spawner.state.empty.values())):
        return f"It will not run again, and {counted(empty, 'lost object')} will not respawn."
    last = spawner.state.recent_runs()[0].cut_by if spawner.state.recent else None
    done = f"It will not run again. It spawned {counted(spawner.state.total, 'object')}."
    return f"{done} Its last run was held back: {last}" if last else done


def _gauges(context: StepContext, spawner: LiveSpawner) -> Iterator[Gauge]:
    for name, most in limits.in_force(context, spawner):
        for type in spawner.blueprint.types if name in limits.BY_TYPE else [""]:
            found, resets = (
                limits.MEASURES[name](context, spawner, type),
                limits.resets_at(context, name),
            )
            yield Gauge(name, type or None, found, most, _spelled(resets))  # type: ignore[arg-type]
    rules = reach(spawner.definition.rules, context.rulebook.revision.kits)
    types = {rule.type for rule in rules} if context.dependencies.caps else set()
    for cap in context.dependencies.all_caps:
        if not cap.types.isdisjoint(types):
            yield from cap_gauges(context, cap, [spawner.blueprint.scene])


def _check(around: AroundSpawner, finding: Finding) -> ConditionCheck:
    asked, parts = finding.condition.asked(around), [_check(around, part) for part in finding.parts]
    return ConditionCheck(asked, finding.found(around), finding.holds, parts)


def _spelled(time: int | None) -> str | None:
    return None if time is None else rfc3339(time)


def _span(length: int) -> str:
    """Rounded up to its two largest units."""
    unit = HOUR if length > DAY else MINUTE if length > HOUR else SECOND
    return spell_duration(max(0, -(-length // unit)) * unit)

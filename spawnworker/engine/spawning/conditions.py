"""Whether conditions hold, what was found, and when that will change by itself."""

import operator
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from typing import Any, NamedTuple

from spawnworker.definition import calendar
from spawnworker.definition.model import (
    Alive,
    All,
    AnyOf,
    Between,
    Condition,
    Difficulty,
    Fact,
    Not,
    Objects,
    Period,
    PlayersAtLeast,
    Recurring,
    Species,
    TimeBetween,
)
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.inputs import Player

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "is": operator.eq,
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}


class Occasion(NamedTuple):
    """What came with the event or the command that started a run."""

    player: Player | None = None
    origin: dict[str, Any] | None = None


class Finding(NamedTuple):
    condition: Condition
    # None where it takes a player to tell, between one event and the next.
    holds: bool | None
    found: Any = None
    changes_at: int | None = None
    parts: Sequence["Finding"] = ()


def examine_all(
    context: StepContext,
    scene: str,
    conditions: tuple[Condition, ...],
    occasion: Occasion | None = None,
) -> Finding:
    return examine(context, scene, All(conditions), occasion)


def examine(
    context: StepContext, scene: str, condition: Condition, occasion: Occasion | None
) -> Finding:
    found: Any = None
    holds: bool | None
    changes_at = None
    match condition:
        case All(inner) | AnyOf(inner):
            parts = [examine(context, scene, part, occasion) for part in inner]
            return _combine(condition, parts, decisive=isinstance(condition, AnyOf))
        case Not(negated):
            part = examine(context, scene, negated, occasion)
            holds = None if part.holds is None else not part.holds
            return Finding(condition, holds, None, part.changes_at, [part])
        case Fact(name, in_scene, tests):
            found = (context.scene(scene).facts if in_scene else context.head.facts).get(name)
            holds = found is not None and _passes(found, tests)
        case PlayersAtLeast(players):
            found = context.scene(scene).players
            holds = found >= players
        case Objects(type, fewer_than, at_least):
            found = context.scene(scene).counts.get(type, 0)
            holds = found >= (at_least or 0) and (fewer_than is None or found < fewer_than)
        case Period(wanted):
            found = context.head.facts.get("period")
            if found is None and context.world.clock is not None:
                found, changes_at = calendar.period(context.world.clock, context.time)
            holds = found is not None and _plain(found) == wanted
        case TimeBetween(window):
            holds, changes_at = calendar.time_between(window, context.zone, context.time)
        case Between():
            holds, changes_at = calendar.between(condition, context.zone, context.time)
        case Recurring():
            holds, changes_at = calendar.recurring(condition, context.zone, context.time)
        case Difficulty(bounds):
            found, ranks = context.head.difficulty, context.world.difficulties
            holds = found in ranks and all(
                name in ranks and _COMPARE[op](ranks.index(found), ranks.index(name))
                for op, name in bounds
            )
        case Alive(spawner):
            saved = context.rulebook.revision.named.get(spawner)
            found = context.copy(saved.id).state.live if saved else 0
            holds = found > 0
        case Species(species):
            found = occasion and occasion.player and occasion.player.species
            holds = None if occasion is None else (found or "").casefold() == species.casefold()
    return Finding(condition, holds, found, changes_at)


def earliest(times: Iterable[int | None]) -> int | None:
    return min((time for time in times if time is not None), default=None)


def _combine(condition: Condition, parts: list[Finding], *, decisive: bool) -> Finding:
    """One part with the decisive value settles it: true for `any`, and false for `all`."""
    if deciding := [part.changes_at for part in parts if part.holds is decisive]:
        # It stays so until every one of them has changed.
        timed = [time for time in deciding if time is not None]
        changes_at = max(timed) if len(timed) == len(deciding) else None
        return Finding(condition, decisive, None, changes_at, parts)
    holds = None if any(part.holds is None for part in parts) else not decisive
    return Finding(condition, holds, None, earliest(part.changes_at for part in parts), parts)


def _passes(value: Any, tests: Sequence[tuple[str, Any]]) -> bool:
    found = _plain(value)
    if not tests:
        return found != "false"
    return all(_compares(op, found, _plain(wanted)) for op, wanted in tests)


def _compares(op: str, found: str | float, wanted: str | float) -> bool:
    numeric = not isinstance(found, str) and not isinstance(wanted, str)
    return (numeric or op == "is") and _COMPARE[op](found, wanted)


def _plain(value: Any) -> str | float:
    """Games report "3" and 3, or "True" and true, for the same thing."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value  # type: ignore[no-any-return]
    for read in (int, float):
        try:
            if isfinite(number := read(value)):
                return number
        except (ValueError, OverflowError):
            continue
    return value.casefold()

"""Conditions, and what was found of them, in words."""

import json

from spawnworker.definition.calendar import from_ms, local_time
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
from spawnworker.definition.times import spell_duration, spell_window
from spawnworker.definition.wording import counted
from spawnworker.engine.context import StepContext
from spawnworker.engine.spawning.conditions import Finding

_LONGEST_VALUE = 80


def unmet(context: StepContext, scene: str, finding: Finding) -> str:
    """A sentence that names the false condition and the value found."""
    while isinstance(finding.condition, All):
        finding = next(part for part in finding.parts if part.holds is False)
    return f"Only while {asked(context, finding.condition)}, but {found(context, scene, finding)}."


def asked(context: StepContext, condition: Condition) -> str:
    match condition:
        case All(parts) | AnyOf(parts):
            joint = " and " if isinstance(condition, All) else " or "
            return joint.join(_bracketed(context, part) for part in parts)
        case Not(part):
            return f"not ({asked(context, part)})"
        case Fact(name, in_scene, tests):
            compared = " and ".join(_comparison(op, _value(value)) for op, value in tests)
            return f"the {'scene fact' if in_scene else 'fact'} {name} is {compared or 'true'}"
        case PlayersAtLeast(players):
            return f"the scene has at least {counted(players, 'player')}"
        case Objects(type, fewer_than, at_least):
            bounds = {"at least": at_least, "fewer than": fewer_than}
            within = " and ".join(f"{word} {n}" for word, n in bounds.items() if n is not None)
            return f"the scene holds {within} × {context.type_title(type)}"
        case Period(period):
            return f"it is {period}"
        case TimeBetween(window):
            return f"the time is {spell_window(window)}"
        case Between(start, end):
            ends = {"from": start, "before": end}
            dates = (f"{word} {date:%Y-%m-%d %H:%M}" for word, date in ends.items() if date)
            return f"the date is {' and '.join(dates)}"
        case Recurring(cron, length):
            return f"it is within {spell_duration(length)} after “{cron}”"
        case Difficulty(bounds_):
            return f"the difficulty is {' and '.join(_comparison(*test) for test in bounds_)}"
        case Alive(spawner):
            return f"{spawner} has a live object"
        case Species(species):
            return f"the player's species is {species}"


def found(context: StepContext, scene: str, finding: Finding) -> str:
    value = finding.found
    match finding.condition:
        case All() | AnyOf() | Not():
            return " and ".join(
                dict.fromkeys(found(context, scene, part) for part in finding.parts)
            )
        case Fact(name):
            return f"{name} is {'not set' if value is None else _value(value)}"
        case PlayersAtLeast():
            return f"{context.scene_title(scene)} has {counted(value, 'player')}"
        case Objects(type):
            return f"{context.scene_title(scene)} holds {value} × {context.type_title(type)}"
        case Period():
            return "the period is not set" if value is None else f"it is {_value(value)}"
        case TimeBetween():
            return f"it is {local_time(context.zone, context.time)} in {context.zone.key}"
        case Between() | Recurring():
            local = from_ms(context.time).astimezone(context.zone)
            return f"it is {local:%Y-%m-%d %H:%M} in {context.zone.key}"
        case Difficulty():
            return f"the instance plays {value or 'no difficulty'}"
        case Alive(spawner):
            return f"{spawner} has {counted(value, 'live object')}"
        case Species():
            return "that depends on the event" if finding.holds is None else f"it is {value}"


def _bracketed(context: StepContext, condition: Condition) -> str:
    text = asked(context, condition)
    return f"({text})" if isinstance(condition, All | AnyOf) else text


def _comparison(op: str, value: str) -> str:
    return value if op == "is" else f"{op.replace('_', ' ')} {value}"


def _value(value: object) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:_LONGEST_VALUE]

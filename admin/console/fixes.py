"""The facts that keep a spawner from running, each with a value that would let it."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from spawnworker_admin.console.facts_text import spell_fact

from spawnworker.definition.model import All, AnyOf, Condition, Fact, Not
from spawnworker.engine.model.views import ConditionCheck


class Fix(NamedTuple):
    fact: str
    in_scene: bool
    value: str  # blank if none is plain to see


def facts_in_the_way(
    conditions: Sequence[Condition], checks: Sequence[ConditionCheck], wanted: bool = True
) -> Iterator[Fix]:
    for condition, check in zip(conditions, checks, strict=False):
        if check.holds is wanted:
            continue
        match condition:
            case All(parts) | AnyOf(parts):
                yield from facts_in_the_way(parts, check.parts, wanted)
            case Not(part):
                yield from facts_in_the_way([part], check.parts, not wanted)
            case Fact(name, in_scene):
                fitting = (v for v in _candidates(condition) if _holds_for(condition, v) is wanted)
                yield Fix(name, in_scene, next(map(spell_fact, fitting), ""))


def _candidates(fact: Fact) -> list[bool | float | str]:
    values = [value for _, value in fact.tests]
    if all(isinstance(value, bool) for value in values):
        return [True, False]
    numbers = [value for value in values if not isinstance(value, str)]
    between = [(min(numbers) + max(numbers)) / 2] if numbers else []
    return [*values, *(number + step for number in numbers for step in (1, -1)), *between]


def _holds_for(fact: Fact, value: object) -> bool | None:
    supposing: Any = SimpleNamespace(fact=lambda name, in_scene: value)
    return fact.examine(supposing).holds

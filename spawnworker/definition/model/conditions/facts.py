"""Conditions on what the game reports, and on how the instance was started."""

import json
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, Any, Literal, get_args

from spawnworker.definition.model.conditions.base import Condition, Finding
from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.model.topics import FactChange, Topic
from spawnworker.definition.values import (
    FactValue,
    Name,
    Number,
    choice,
)

Op = Literal["is", "above", "below", "at_least", "at_most"]

_COMPARE: dict[Op, Callable[[Any, Any], bool]] = {
    "is": operator.eq,
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
_LONGEST_VALUE_SHOWN = 80


@dataclass(frozen=True, slots=True)
class Fact(Condition):
    """A fact passes every test. With no tests: it is set, and not false."""

    name: str
    in_scene: bool = False
    tests: tuple[tuple[Op, bool | float | str], ...] = ()

    def examine(self, around: Surroundings) -> Finding:
        value = around.fact(self.name, self.in_scene)
        return Finding(self, value is not None and self._passes(_plain(value)), value)

    def topics(self, scene: str) -> Iterator[Topic]:
        yield FactChange(scene if self.in_scene else None, self.name)

    def mentions(self) -> Iterator[Mention]:
        if not self.in_scene:
            yield Mention("fact", self.name, ("fact",))

    def asked(self, around: Surroundings) -> str:
        compared = " and ".join(_comparison(op, _shown(value)) for op, value in self.tests)
        return (
            f"the {'scene fact' if self.in_scene else 'fact'} {self.name} is {compared or 'true'}"
        )

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"{self.name} is {'not set' if finding.value is None else _shown(finding.value)}"

    def _passes(self, value: str | float) -> bool:
        if not self.tests:
            return value != "false"
        return all(_compares(op, value, _plain(wanted)) for op, wanted in self.tests)


@record
class Period(Record, Condition):
    """It is day, or night, in the game."""

    period: Annotated[Literal["day", "night"], choice("period", "day", "night")] = key(
        "The fact period if the game reports it, else what the world's clock says."
    )

    def examine(self, around: Surroundings) -> Finding:
        period, changes_at = around.fact("period", False), None
        if period is None:
            period, changes_at = around.period_by_clock()
        holds = period is not None and _plain(period) == self.period
        return Finding(self, holds, period, changes_at)

    def topics(self, scene: str) -> Iterator[Topic]:
        yield FactChange(None, "period")

    def mentions(self) -> Iterator[Mention]:
        yield Mention("period", self.period, ("period",))

    def asked(self, around: Surroundings) -> str:
        return f"it is {self.period}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        period = finding.value
        return "the period is not set" if period is None else f"it is {_shown(period)}"


@dataclass(frozen=True, slots=True)
class Difficulty(Condition):
    """The instance's difficulty passes every test."""

    tests: tuple[tuple[Op, str], ...]

    def examine(self, around: Surroundings) -> Finding:
        played, ranks = around.difficulties()
        holds = played in ranks and all(
            name in ranks and _COMPARE[op](ranks.index(played), ranks.index(name))
            for op, name in self.tests
        )
        return Finding(self, holds, played)

    def topics(self, scene: str) -> tuple[()]:
        return ()

    def mentions(self) -> Iterator[Mention]:
        return (Mention("difficulty", name, ("difficulty",)) for _, name in self.tests)

    def asked(self, around: Surroundings) -> str:
        return f"the difficulty is {' and '.join(_comparison(*test) for test in self.tests)}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"the instance plays {finding.value or 'no difficulty'}"


@record
class Species(Record, Condition):
    """The event's player is of a species."""

    species: Name = key("The species of the event's player.")

    def examine(self, around: Surroundings) -> Finding:
        species = around.species()
        same = (species or "").casefold() == self.species.casefold()
        return Finding(self, same if around.has_occasion() else None, species)

    def topics(self, scene: str) -> tuple[()]:
        return ()

    def mentions(self) -> Iterator[Mention]:
        yield Mention("player", "species")

    def asked(self, around: Surroundings) -> str:
        return f"the player's species is {self.species}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return "that depends on the event" if finding.holds is None else f"it is {finding.value}"


# The records below are spellings only: each turns into one of the conditions above.


@record
class _Comparisons(Record):
    is_: FactValue | None = key(
        "Holds if the value equals this. Letter case does not matter.", spelled="is", default=None
    )
    above: Number | None = key("Holds if the value is greater than this.", default=None)
    below: Number | None = key("Holds if the value is less than this.", default=None)
    at_least: Number | None = key("Holds if the value is this or more.", default=None)
    at_most: Number | None = key("Holds if the value is this or less.", default=None)


@record
class InstanceFact(_Comparisons):
    """A fact of the instance is set and not false, or compares as stated."""

    fact: Name = key("The name of a fact of the instance.", kw_only=True)

    def meaning(self) -> Fact:
        return Fact(self.fact, False, _tests(self))


@record
class SceneFact(_Comparisons):
    """A fact of the scene is set and not false, or compares as stated."""

    scene_fact: Name = key("The name of a fact of the scene.", kw_only=True)

    def meaning(self) -> Fact:
        return Fact(self.scene_fact, True, _tests(self))


@record
class DifficultyRange(Record):
    """Comparisons with the world's difficulties, which are listed lowest first."""

    is_: Name | None = key(
        "Holds if the value equals this. Letter case does not matter.", spelled="is", default=None
    )
    above: Name | None = key("Holds if the value is greater than this.", default=None)
    below: Name | None = key("Holds if the value is less than this.", default=None)
    at_least: Name | None = key("Holds if the value is this or more.", default=None)
    at_most: Name | None = key("Holds if the value is this or less.", default=None)


@record
class AtDifficulty(Record):
    """The instance plays at a difficulty."""

    difficulty: Annotated[
        str | DifficultyRange,
        Forms("a name, or", lambda: {WORD: Name, " ".join(get_args(Op)): DifficultyRange}),
    ] = key("A difficulty's name, or comparisons with one.")

    def meaning(self) -> Difficulty:
        if isinstance(self.difficulty, str):
            return Difficulty((("is", self.difficulty),))
        if tests := _tests(self.difficulty):
            return Difficulty(tests)
        raise ValueError("the comparison names no difficulty")


def _tests(written: Any) -> tuple[tuple[Op, Any], ...]:
    values = (written.is_, written.above, written.below, written.at_least, written.at_most)
    return tuple(test for test in zip(get_args(Op), values, strict=True) if test[1] is not None)


def _compares(op: Op, found: str | float, wanted: str | float) -> bool:
    numeric = not isinstance(found, str) and not isinstance(wanted, str)
    return (numeric or op == "is") and _COMPARE[op](found, wanted)


def _plain(value: str | float) -> str | float:
    """Games report "3" and 3, or "True" and true, for the same thing."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    for read in (int, float):
        try:
            if isfinite(number := read(value)):
                return number
        except (ValueError, OverflowError):
            continue
    return value.casefold()


def _comparison(op: Op, value: str) -> str:
    return value if op == "is" else f"{op.replace('_', ' ')} {value}"


def _shown(value: object) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:_LONGEST_VALUE_SHOWN]

"""`all`, `any` and `not`, and the table of every form that a condition can take."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic.json_schema import WithJsonSchema

from spawnworker.definition.model.conditions.base import Condition, Finding, Keys, earliest
from spawnworker.definition.model.conditions.counts import (
    Alive,
    Objects,
    PlayersAtLeast,
    PlayerWithin,
)
from spawnworker.definition.model.conditions.dates import During, TimeBetween
from spawnworker.definition.model.conditions.facts import (
    AtDifficulty,
    InstanceFact,
    Period,
    SceneFact,
    Species,
)
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.model.topics import Topic
from spawnworker.definition.values import (
    read_text,
)


class _Compound(Condition):
    __slots__ = ()

    def topics(self, scene: str) -> Iterator[Topic]:
        return (topic for _, part in self.parts() for topic in part.topics(scene))

    def mentions(self) -> tuple[()]:
        return ()

    def found(self, around: Surroundings, finding: Finding) -> str:
        return " and ".join(dict.fromkeys(part.found(around) for part in finding.parts))


@record
class All(Record, _Compound):
    """Every one of some conditions holds."""

    conditions: "SomeConditions" = key("Conditions that must all hold.", spelled="all")

    def examine(self, around: Surroundings) -> Finding:
        return _combine(self, [part.examine(around) for part in self.conditions], decisive=False)

    def parts(self) -> Iterator[tuple[Keys, Condition]]:
        return ((("all", index), part) for index, part in enumerate(self.conditions))

    def asked(self, around: Surroundings) -> str:
        return " and ".join(_bracketed(around, part) for part in self.conditions)


@record
class AnyOf(Record, _Compound):
    """At least one of some conditions holds."""

    conditions: "SomeConditions" = key("Conditions of which one must hold.", spelled="any")

    def examine(self, around: Surroundings) -> Finding:
        return _combine(self, [part.examine(around) for part in self.conditions], decisive=True)

    def parts(self) -> Iterator[tuple[Keys, Condition]]:
        return ((("any", index), part) for index, part in enumerate(self.conditions))

    def asked(self, around: Surroundings) -> str:
        return " or ".join(_bracketed(around, part) for part in self.conditions)


@record
class Not(Record, _Compound):
    """A condition does not hold."""

    condition: "ConditionValue" = key("A condition that must not hold.", spelled="not")

    def examine(self, around: Surroundings) -> Finding:
        part = self.condition.examine(around)
        holds = None if part.holds is None else not part.holds
        return Finding(self, holds, None, part.changes_at, [part])

    def parts(self) -> Iterator[tuple[Keys, Condition]]:
        yield ("not",), self.condition

    def asked(self, around: Surroundings) -> str:
        return f"not ({self.condition.asked(around)})"


def why_not(around: Surroundings, finding: Finding) -> str:
    """A sentence that names the false condition and the value found."""
    while isinstance(finding.condition, All):
        finding = next(part for part in finding.parts if part.holds is False)
    return f"Only while {finding.condition.asked(around)}, but {finding.found(around)}."


def _combine(condition: Condition, parts: list[Finding], *, decisive: bool) -> Finding:
    """One part with the decisive value settles it: true for `any`, and false for `all`."""
    if deciding := [part.changes_at for part in parts if part.holds is decisive]:
        # It stays so until every one of them has changed.
        timed = [time for time in deciding if time is not None]
        changes_at = max(timed) if len(timed) == len(deciding) else None
        return Finding(condition, decisive, None, changes_at, parts)
    holds = None if any(part.holds is None for part in parts) else not decisive
    return Finding(condition, holds, None, earliest(part.changes_at for part in parts), parts)


def _bracketed(around: Surroundings, condition: Condition) -> str:
    text = condition.asked(around)
    return f"({text})" if isinstance(condition, All | AnyOf) else text


def _translate(expression: object) -> object:
    # Most games have no expressions, and need not wait for a parser to load.
    from spawnworker.definition.expressions import read_expression

    return read_expression(read_text(expression))


def _meant(spelling: Any) -> Any:
    return Annotated[spelling, AfterValidator(spelling.meaning)]


def _condition_forms() -> dict[str, Any]:
    logic = {"fact": _meant(InstanceFact), "all": All, "any": AnyOf, "not": Not}
    expression = Annotated[
        Condition,
        Forms("", lambda: logic),
        BeforeValidator(_translate),
        WithJsonSchema({"type": "string", "examples": ["fact_check weather storm"]}),
    ]
    return {
        WORD: expression,
        "players_at_least": PlayersAtLeast,
        "player_within": PlayerWithin,
        "objects": Objects,
        "scene_fact": _meant(SceneFact),
        "time_between": TimeBetween,
        "period": Period,
        "difficulty": _meant(AtDifficulty),
        "alive": Alive,
        "species": Species,
        "during": _meant(During),
        **logic,
    }


ConditionValue = Annotated[Condition, Forms("an expression, or", _condition_forms)]
SomeConditions = Annotated[tuple[ConditionValue, ...], Field(min_length=1)]

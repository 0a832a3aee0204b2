"""What `only_while` and `only_if` can ask for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic.json_schema import WithJsonSchema

from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.values import (
    CronLine,
    FactValue,
    FirstDate,
    LastDate,
    Name,
    Number,
    PositiveDuration,
    Whole,
    WindowValue,
    choice,
    read_text,
)

Op = Literal["is", "above", "below", "at_least", "at_most"]


@record
class PlayersAtLeast(Record):
    """The scene has that many players."""

    players: Whole = key("The least number of players in the scene.", spelled="players_at_least")


@record
class Objects(Record):
    """The scene holds that many top-level objects of a type."""

    type: Name = key("The type to count in the scene.", spelled="objects")
    fewer_than: Whole | None = key("Holds while the count is below this.", default=None)
    at_least: Whole | None = key("Holds if the value is this or more.", default=None)

    def __post_init__(self) -> None:
        if self.fewer_than is None and self.at_least is None:
            raise ValueError("objects needs fewer_than or at_least")
        if self.fewer_than is not None and self.fewer_than <= (self.at_least or 0):
            raise ValueError(f"this never holds: fewer_than must be above {self.at_least or 0}")


@dataclass(frozen=True, slots=True)
class Fact:
    """A fact passes every test. With no tests: it is set, and not false."""

    name: str
    in_scene: bool = False
    tests: tuple[tuple[Op, bool | float | str], ...] = ()


@record
class TimeBetween(Record):
    """The local time is in a window."""

    window: WindowValue = key(
        "Two local times of day. The start is included and the end is not.", spelled="time_between"
    )


@record
class Period(Record):
    """It is day, or night, in the game."""

    period: Annotated[Literal["day", "night"], choice("period", "day", "night")] = key(
        "The fact period if the game reports it, else what the world's clock says."
    )


@dataclass(frozen=True, slots=True)
class Difficulty:
    """The instance's difficulty passes every test."""

    tests: tuple[tuple[Op, str], ...]


@record
class Alive(Record):
    """Another spawner of the scene has a live object."""

    spawner: Name = key("Another spawner of the same scene.", spelled="alive")


@record
class Species(Record):
    """The event's player is of a species."""

    species: Name = key("The species of the event's player.")


@dataclass(frozen=True, slots=True)
class Between:
    """From a local date and time up to, not including, another."""

    start: datetime | None
    end: datetime | None


@dataclass(frozen=True, slots=True)
class Recurring:
    """For a length of time from each match of a cron line."""

    cron: str
    length: int


@record
class All(Record):
    """Every one of some conditions holds."""

    conditions: "SomeConditions" = key("Conditions that must all hold.", spelled="all")


@record
class AnyOf(Record):
    """At least one of some conditions holds."""

    conditions: "SomeConditions" = key("Conditions of which one must hold.", spelled="any")


@record
class Not(Record):
    """A condition does not hold."""

    condition: "ConditionValue" = key("A condition that must not hold.", spelled="not")


Condition = (
    PlayersAtLeast
    | Objects
    | Fact
    | TimeBetween
    | Period
    | Difficulty
    | Alive
    | Species
    | Between
    | Recurring
    | All
    | AnyOf
    | Not
)

# The classes below are spellings only: each turns into one of the conditions above.


def _tests(written: Any) -> tuple[tuple[Op, Any], ...]:
    values = (written.is_, written.above, written.below, written.at_least, written.at_most)
    return tuple(test for test in zip(get_args(Op), values, strict=True) if test[1] is not None)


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


@record
class Dates(Record):
    """Two dates, or a cron line and a length of time."""

    start: FirstDate | None = key(
        "The first date, with or without a time.", spelled="from", default=None
    )
    until: LastDate | None = key(
        "The last date, which is included; or the date and time of the end.", default=None
    )
    cron: CronLine | None = key(
        "Minute, hour, day, month and weekday, in local time.", default=None
    )
    length: PositiveDuration | None = key(
        "How long it lasts after each match of cron.", spelled="for", default=None
    )


@record
class During(Record):
    """A calendar event is on."""

    during: Dates = key("Dates in the game's time zone, or a cron line and a length of time.")

    def meaning(self) -> Between | Recurring:
        dates = self.during
        if dates.cron and dates.length and not (dates.start or dates.until):
            return Recurring(dates.cron, dates.length)
        if dates.cron or dates.length or not (dates.start or dates.until):
            raise ValueError("during takes either from and until, or cron and for")
        if dates.start and dates.until and dates.until <= dates.start:
            raise ValueError("the dates are in the wrong order: from must come before until")
        return Between(dates.start, dates.until)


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

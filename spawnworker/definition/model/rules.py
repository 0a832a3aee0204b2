"""Rules: what appears, how many and where."""

from dataclasses import fields, replace
from operator import add, or_
from typing import Annotated, TypeVar

from pydantic import Field

from spawnworker.definition.limits import CEILING, MOST_FROM_ONE_RUN, TOO_MANY_OBJECTS
from spawnworker.definition.model.areas import WhereValue
from spawnworker.definition.model.conditions.logic import ConditionValue
from spawnworker.definition.model.record import WORD, Forms, Record, key, record
from spawnworker.definition.values import (
    Amount,
    Count,
    CronLine,
    Delay,
    Heading,
    Lifetime,
    Longest,
    Name,
    Props,
    Span,
    Whole,
)

# A rule's count is this very object if none was written.
ONCE = Span(1, 1)

T = TypeVar("T")

# A list of rules is given up on once it is longer than any run may be.
RULES_OF_ONE_RUN = Longest(MOST_FROM_ONE_RUN, TOO_MANY_OBJECTS)


def unless_set(outer: T, inner: T | None) -> T:
    return outer if inner is None else inner


@record
class SlotRequest(Record):
    """The slot of its parent that an object asks for. Only the first key given is used."""

    index: Whole | None = key("The slot's position, from 0.", default=None)
    id: Name | None = key("The slot's id.", default=None)
    class_: Name | None = key("The slot's class.", spelled="class", default=None)


@record
class More(Record):
    """Adds to a rule's count as runs go by, and as more players are there."""

    per_run: Amount = key("Added for each earlier run of the spawner.", default=0)
    per_player: Amount = key("Added for each player in the scene.", default=0)
    up_to: Whole = key(
        f"The most that the count becomes. The default is {CEILING}.", default=CEILING
    )

    def __post_init__(self) -> None:
        if not (self.per_run or self.per_player):
            raise ValueError("more needs per_run or per_player")

    def added_to(self, count: int, runs: int, players: int) -> int:
        """Fractions are rounded down."""
        extra = round(self.per_run * runs + self.per_player * players, 6)
        return int(min(self.up_to, count + extra))


@record
class NextMatch(Record):
    """A respawn by the clock."""

    cron: CronLine = key("Minute, hour, day, month and weekday, in local time.")


Respawn = Annotated[
    Span | NextMatch, Forms("a duration, a range, or", lambda: {WORD: Delay, "cron": NextMatch})
]


@record
class Rule(Record):
    """What appears, how many and where. It has one of type, kit and pick."""

    type: Name | None = key("The type of object to place.", default=None)
    kit: Name | None = key("A kit whose rules stand in for this one.", default=None)
    pick: Annotated[tuple["Entry", ...], Field(min_length=1)] | None = key(
        "A table. One entry is drawn, by weight, for each object.", default=None
    )
    count: Count = key(
        "How many each run adds, as a number or a range. The default is 1.", default=ONCE
    )
    keep: Whole | None = key(
        "How many to keep alive. Only for a spawner's own type and pick rules.", default=None
    )
    respawn: Respawn | None = key(
        "With keep, the time from a loss to its replacement, as a duration or a range; or "
        "{cron: LINE} for the first match after the loss.",
        default=None,
    )
    where: WhereValue | None = key("Where objects land.", default=None)
    heading: Heading | None = key(
        "Which way objects face, as a number or a range in the game's own unit.",
        default=None,
        passed_down=unless_set,
    )
    scatter: Amount | None = key(
        "Shifts each position by up to this much in x and in y.",
        default=None,
        passed_down=unless_set,
    )
    spacing: Amount | None = key(
        "The least distance between this rule's objects.", default=None, passed_down=unless_set
    )
    props: Props = key(
        "Any JSON, handed to the game. It overlays the type's props.",
        default_factory=dict,
        hash=False,
        passed_down=or_,
    )
    contains: Annotated[tuple["Rule", ...], RULES_OF_ONE_RUN] = key(
        "Rules that fill each new object.", default=(), passed_down=add
    )
    slot: SlotRequest | None = key(
        "The slot of its parent that the object asks for.", default=None, passed_down=unless_set
    )
    only_if: tuple[ConditionValue, ...] = key(
        "Conditions that must all hold, or this rule is left out.", default=()
    )
    id: Name | None = key("Keeps the rule's objects with it through any edit.", default=None)
    more: More | None = key("Adds to count for earlier runs and for players.", default=None)
    lifetime: Lifetime | None = key(
        "How long each object stays, in place of the spawner's lifetime.",
        default=None,
        passed_down=unless_set,
    )

    @property
    def most(self) -> int:
        """The most times that one run takes it."""
        if self.keep is not None:
            return self.keep
        return self.count.high if self.more is None else self.more.up_to


@record
class Entry(Rule):
    """One row of a table: a rule with a weight, or nothing."""

    weight: Amount = key(
        "This entry's share of the draws. The default is 1; 0 is never drawn.", default=1
    )
    nothing: bool = key("Makes this the entry that places nothing.", default=False)
    cooldown: Delay | None = key(
        "It is not drawn while one of its objects lives, or for this long after its loss.",
        default=None,
    )


Kits = dict[str, tuple[Rule, ...]]

PASSED_DOWN = {
    each.name: combine for each in fields(Rule) if (combine := each.metadata.get("passed_down"))
}


def passed_down(outer: Rule, inner: Rule) -> Rule:
    """A kit's rule or a table's entry, with the keys that it takes from the rule above it.

    `where` is not among them: its default comes from the spawner, which a rule does not know.
    """
    values = {
        name: combine(getattr(outer, name), getattr(inner, name))
        for name, combine in PASSED_DOWN.items()
    }
    return replace(inner, **values)

"""Rules: what appears, how many and where."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from spawnworker.definition.model.areas import WhereValue
from spawnworker.definition.model.conditions import ConditionValue
from spawnworker.definition.model.record import Record, key
from spawnworker.definition.values import Amount, Count, Delay, Heading, Name, Props, Span, Whole

# A rule's count is this very object if none was written.
ONCE = Span(1, 1)


@dataclass(frozen=True, slots=True)
class SlotRequest(Record):
    """The slot of its parent that an object asks for. Only the first key given is used."""

    index: Whole | None = None
    id: Name | None = None
    class_: Name | None = field(default=None, metadata=key("class"))


@dataclass(frozen=True, slots=True)
class Rule(Record):
    """What appears, how many and where. It has one of type, kit and pick."""

    type: Name | None = None
    kit: Name | None = None
    pick: Annotated[tuple["Entry", ...], Field(min_length=1)] | None = None
    count: Count = ONCE
    keep: Whole | None = None
    respawn: Delay | None = None
    where: WhereValue | None = None
    heading: Heading | None = None
    scatter: Amount | None = None
    spacing: Amount | None = None
    props: Props = field(default_factory=dict, hash=False)
    contains: tuple["Rule", ...] = ()
    slot: SlotRequest | None = None
    only_if: tuple[ConditionValue, ...] = ()
    id: Name | None = None


@dataclass(frozen=True, slots=True)
class Entry(Rule):
    """One row of a table: a rule with a weight, or nothing."""

    weight: Amount = 1
    nothing: bool = False


Kits = dict[str, tuple[Rule, ...]]

"""From a rule to the objects that it stands for: kits, draws, contents and slots."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from spawnworker.definition.model import Slot
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll
from spawnworker.engine.spawning import tables


class Sieve(tables.Sieve, Protocol):
    def exists(self, node: CompiledRule) -> bool:
        """Whether the instance's version of the world has all that the rule names."""

    def times(self, node: CompiledRule, roll: Roll) -> int:
        """Roll the rule's count."""

    def drew(self, outcome: tables.Outcome) -> None:
        """Note a draw for the statistics."""


class ContentsSieve(Sieve, Protocol):
    def admits(self, node: CompiledRule) -> bool:
        """Whether one more object fits under the caps. If so, it is counted."""


class PlannedObject(NamedTuple):
    """An object that is about to be made."""

    node: CompiledRule
    slot: int | dict[str, int | str] | None
    contents: Sequence["PlannedObject"]


def expand(
    node: CompiledRule, times: int, roll: Roll, sieve: Sieve, least: float = 0
) -> Iterator[tuple[CompiledRule, int]]:
    """The `type` rules that a rule comes to, each with its number.

    It is lazy, so that each draw sees the limits as the objects before it have left them.
    In an entry that came in place of another, no outcome has a chance below `least`.
    """
    if node.type is not None:
        yield node, times
        return
    for _ in range(times):
        if not node.rule.pick:
            for part in _taking_part(node.parts, sieve):
                yield from expand(part, sieve.times(part, roll), roll, sieve, least)
        elif drawn := tables.draw(node, roll, sieve, least):
            outcome, least_inside = drawn
            sieve.drew(outcome)
            entry = outcome.entry
            yield from expand(entry, sieve.times(entry, roll), roll, sieve, least_inside)


def _taking_part(nodes: list[CompiledRule], sieve: Sieve) -> Iterator[CompiledRule]:
    return (n for n in nodes if n.unconditional or (sieve.applies(n) and sieve.exists(n)))


def pack(
    node: CompiledRule, roll: Roll, sieve: ContentsSieve, loose: list[PlannedObject]
) -> list[PlannedObject]:
    """Roll one parent's contents. Those that find no slot are added to `loose` instead."""
    slots = node.spec.slots
    free = dict(enumerate(slots or ()))
    contents: list[PlannedObject] = []
    for rule in _taking_part(node.contents, sieve):
        for child, number in expand(rule, sieve.times(rule, roll), roll, sieve):
            for _ in range(number):
                if not sieve.admits(child):
                    break
                slot = slot_request(child) if slots is None else _take_slot(child, free)
                inside = pack(child, roll, sieve, loose) if child.rule.contains else ()
                fits = slots is None or slot is not None
                (contents if fits else loose).append(PlannedObject(child, slot, inside))
    return contents


def slot_request(node: CompiledRule) -> dict[str, int | str] | None:
    request = node.rule.slot
    if request is None:
        return None
    asked = {"index": request.index, "id": request.id, "class": request.class_}
    return {key: value for key, value in asked.items() if value is not None} or None


def _take_slot(child: CompiledRule, free: dict[int, Slot]) -> int | None:
    key, value = next(iter((slot_request(child) or {"": ""}).items()))
    for index, slot in free.items():
        offers = {"index": index, "id": slot.id, "class": slot.class_}
        if offers[key] == value if key else slot.class_ in (None, child.spec.slot_class):
            del free[index]
            return index
    return None

"""From a rule to the objects that it stands for: kits, tables, contents and slots."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from spawnworker.definition.model import Slot
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll, whole


class Sieve(Protocol):
    def applies(self, node: CompiledRule) -> bool:
        """Whether the rule is part of this run."""

    def has_room(self, node: CompiledRule) -> bool:
        """Whether one more object of this `type` rule could be placed."""

    def drew(self, table: CompiledRule, entry: CompiledRule) -> None:
        """Note a draw for the statistics."""


class PlannedObject(NamedTuple):
    """An object that is about to be made."""

    node: CompiledRule
    slot: int | dict[str, int | str] | None
    contents: Sequence["PlannedObject"]


def expand(
    node: CompiledRule, times: int, roll: Roll, sieve: Sieve
) -> Iterator[tuple[CompiledRule, int]]:
    """The `type` rules that a rule comes to, each with its number.

    It is lazy, so that each draw sees the limits as the objects before it have left them.
    """
    if node.type is not None:
        yield node, times
        return
    for _ in range(times):
        parts = _draw(node, roll, sieve) if node.rule.pick else filter(sieve.applies, node.parts)
        for part in parts:
            if node.rule.pick:
                sieve.drew(node, part)
            yield from expand(part, whole(part.rule.count, roll), roll, sieve)


def is_possible(node: CompiledRule, sieve: Sieve, hopeless: set[str] | None = None) -> bool:
    """Whether a rule could come to anything now. An entry for nothing always can."""
    if not sieve.applies(node):
        return False
    if node.type is not None:
        return sieve.has_room(node)
    hopeless = set() if hopeless is None else hopeless
    kit = node.rule.kit
    if kit in hopeless:
        return False
    parts = node.entries if node.rule.pick else node.parts
    if not parts or any(is_possible(part, sieve, hopeless) for part in parts):
        return True
    if kit is not None:
        hopeless.add(kit)
    return False


def _draw(table: CompiledRule, roll: Roll, sieve: Sieve) -> list[CompiledRule]:
    """One entry, if any is possible.

    Drawing again among the possible ones after a miss gives the same odds as leaving the others
    out first, and seldom has to look at them all.
    """
    entry = _weighted(table.entries, table.thresholds, roll)
    if is_possible(entry, sieve):
        return [entry]
    possible = [entry for entry in table.entries if is_possible(entry, sieve)]
    thresholds = list(accumulate(entry.weight for entry in possible))
    return [_weighted(possible, thresholds, roll)] if possible else []


def _weighted(entries: list[CompiledRule], thresholds: list[float], roll: Roll) -> CompiledRule:
    return entries[bisect(thresholds, roll() * thresholds[-1], hi=len(entries) - 1)]


def pack(
    node: CompiledRule, roll: Roll, sieve: Sieve, loose: list[PlannedObject]
) -> list[PlannedObject]:
    """Roll one parent's contents. Those that find no slot are added to `loose` instead."""
    slots = node.spec.slots
    free = dict(enumerate(slots or ()))
    contents: list[PlannedObject] = []
    for rule in filter(sieve.applies, node.contents):
        for child, number in expand(rule, whole(rule.rule.count, roll), roll, sieve):
            for _ in range(number):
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

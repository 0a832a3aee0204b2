"""Spreading a prebuilt world over several spawners, since one would stop at its ceiling."""

from collections.abc import Collection, Iterator, Mapping

from spawnworker.definition.limits import CEILING, MOST_FROM_ONE_RUN, MOST_NESTING
from spawnworker.definition.model import Document
from spawnworker.formats.stationeers.kits import under


class Splitter:
    def __init__(self, kits: Mapping[str, list[Document]], slotted: Collection[str]) -> None:
        """`slotted` are the types that list their slots: their contents may end up loose."""
        self._kits, self._slotted = kits, slotted
        self._sizes: dict[str, int] = {}

    def split(self, rules: list[Document]) -> list[list[Document]]:
        if not CEILING < self._size(rules, 0) <= MOST_FROM_ONE_RUN:
            return [rules]  # It fits, or else the check refuses it.
        batches: list[list[Document]] = []
        room = 0
        for rule in self._opened(rules, 0):
            if (size := self._size([rule], 0)) > room or not batches:
                batches.append([])
                room = CEILING
            batches[-1].append(rule)
            room -= size
        return batches

    def _opened(self, rules: list[Document], depth: int) -> Iterator[Document]:
        """The rules, with the kits that are too large replaced by what they hold."""
        for rule in rules:
            if "kit" in rule and depth <= MOST_NESTING and self._size([rule], 0) > CEILING:
                around = {key: value for key, value in rule.items() if key != "kit"}
                inner = [under(around, each) for each in self._kits[rule["kit"]]]
                yield from self._opened(inner, depth + 1)
            else:
                yield rule

    def _size(self, rules: list[Document], depth: int) -> int:
        """The most top-level objects that the rules can come to."""
        if depth > MOST_NESTING:
            return MOST_FROM_ONE_RUN + 1
        return sum(self._size_of(rule, depth + 1) for rule in rules)

    def _size_of(self, rule: Document, depth: int) -> int:
        if (kit := rule.get("kit")) is None:
            may_spill = rule["type"] in self._slotted
            own: int = rule.get("count", 1)
            return own + (self._size(rule.get("contains", []), depth) if may_spill else 0)
        if kit not in self._sizes:
            self._sizes[kit] = MOST_FROM_ONE_RUN + 1  # What a cycle comes to.
            self._sizes[kit] = self._size(self._kits[kit], depth)
        return self._sizes[kit]

"""How much rules come to, worked out without expanding them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.limits import MOST_FROM_ONE_RUN, MOST_NESTING, TOO_MANY_OBJECTS
from spawnworker.definition.model import Kits, Rule
from spawnworker.definition.problems import Findings, Path


class Size(NamedTuple):
    objects: int
    depth: int  # of rules inside rules
    kit_depth: int


_NOTHING = Size(0, 0, 0)


class Sizes:
    def __init__(self, kits: Kits, findings: Findings) -> None:
        self.kits = dict(kits)
        self._findings = findings
        self._of_kits: dict[str, Size] = {}

    def check_kits(self) -> list[str]:
        """Empties each kit at fault, so that all can be followed. Returns them innermost first."""
        graph = {name: list(_kits_in(rules)) for name, rules in self.kits.items()}
        order, cycles = order_and_cycles(graph)
        for name in order:
            if name in cycles:
                self._findings.add(("kits", name), f"the kit includes itself: {cycles[name]}")
            if name in cycles or not self._fits(self._of_kit(name), ("kits", name)):
                self.kits[name], self._of_kits[name] = (), _NOTHING
        return order

    def check(self, rules: Iterable[Rule], path: Path) -> None:
        self._fits(self._measure(rules), path)

    def objects(self, rules: Iterable[Rule]) -> int:
        return self._measure(rules).objects

    def _fits(self, size: Size, path: Path) -> bool:
        if size.depth > MOST_NESTING:
            text = f"rules are nested more than {MOST_NESTING} deep"
        elif size.kit_depth > MOST_NESTING:
            text = f"kits are nested more than {MOST_NESTING} deep"
        elif size.objects > MOST_FROM_ONE_RUN:
            text = TOO_MANY_OBJECTS
        else:
            return True
        self._findings.add(path, text)
        return False

    def _of_kit(self, name: str) -> Size:
        if name not in self._of_kits:
            size = self._measure(self.kits.get(name, ()))
            self._of_kits[name] = size._replace(kit_depth=size.kit_depth + 1)
        return self._of_kits[name]

    def _measure(self, rules: Iterable[Rule], *, one_of: bool = False) -> Size:
        total = depth = kit_depth = 0
        for rule in rules:
            each, levels = 1, 1
            if rule.kit or rule.pick or rule.contains:
                each, levels, kit_levels = self._measure_one(rule)
                kit_depth = max(kit_depth, kit_levels)
            # A rule that places nothing is still work for the run, so it counts as one.
            objects = each * rule.most or 1
            total = max(total, objects) if one_of else total + objects
            depth = max(depth, levels)
        return Size(total, depth, kit_depth)

    def _measure_one(self, rule: Rule) -> Size:
        inside = self._measure(rule.contains)
        if rule.kit:
            own = self._of_kit(rule.kit)
        else:
            table = self._measure(rule.pick or (), one_of=True)
            own = table._replace(depth=table.depth + 1)
        return Size(
            max(own.objects, 1) * (1 + inside.objects),
            max(own.depth, 1) + inside.depth,
            max(own.kit_depth, inside.kit_depth),
        )


def _kits_in(rules: Iterable[Rule]) -> Iterator[str]:
    for rule in rules:
        if rule.kit:
            yield rule.kit
        yield from _kits_in(rule.contains + (rule.pick or ()))

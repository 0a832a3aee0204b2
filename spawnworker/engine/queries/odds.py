"""A spawner's exact odds and mean yield, when no limit or condition rules anything out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from spawnworker.definition.model import Game, Rule, Span
from spawnworker.definition.revision import reach
from spawnworker.engine.rules.blueprint import CompiledRule, Stage


class Outcome(Struct):
    """What one draw may give. A `conditional` one leaves the draw while its `only_if` fails."""

    label: str
    chance: float
    count: tuple[int, int]
    conditional: bool


class Table(Struct):
    """A `pick` rule, named by its place in the file, with the tables inside it multiplied out."""

    rule: str
    outcomes: list[Outcome]


class Odds(Struct):
    """`expected` is the mean number of each type from one run, contents included."""

    tables: list[Table]
    expected: dict[str, float]


def odds(game: Game, name: str) -> Odds:
    spawner = game.spawners[name]
    stage = Stage(game.world, game.kits, spawner.scene)
    picks = list(_picks(spawner.rules, "rules"))
    for kit in sorted({rule.kit for rule in reach(spawner.rules, game.kits) if rule.kit}):
        picks += _picks(game.kits[kit], f"kits.{kit}")
    tables = [Table(path, list(_outcomes(_node(stage, rule), 1, False))) for path, rule in picks]
    mean = _Averager().of_all(list(stage.compile(spawner.rules).values()))
    return Odds(tables, {type: number for type, number in mean.by_type.items() if number})


def chances(table: CompiledRule) -> list[tuple[CompiledRule, float]]:
    """Each entry that can be drawn, with its share of the draws."""
    return [(entry, entry.weight / table.thresholds[-1]) for entry in table.entries]


def times(rule: Rule) -> Span:
    """How often one run takes the rule. For a `keep` rule, a run that fills every seat."""
    return rule.count if rule.keep is None else Span(rule.keep, rule.keep)


def _node(stage: Stage, rule: Rule) -> CompiledRule:
    return CompiledRule(stage, rule, "", None)


def _picks(rules: Sequence[Rule], path: str, *, drawn: bool = False) -> Iterator[tuple[str, Rule]]:
    for index, rule in enumerate(rules):
        if rule.pick:
            if not (drawn and _is_drawn_once(rule)):
                yield f"{path}[{index}]", rule
            yield from _picks(rule.pick, f"{path}[{index}].pick", drawn=True)
        yield from _picks(rule.contains, f"{path}[{index}].contains")


def _is_drawn_once(rule: Rule) -> bool:
    return rule.pick is not None and rule.count == (1, 1)


def _outcomes(table: CompiledRule, share: float, conditional: bool) -> Iterator[Outcome]:
    for entry, chance in chances(table):
        rule = entry.rule
        depends = conditional or bool(rule.only_if)
        if _is_drawn_once(rule):
            yield from _outcomes(entry, share * chance, depends)
        else:
            other = f"kit {rule.kit}" if rule.kit else "another table" if rule.pick else "nothing"
            yield Outcome(rule.type or other, share * chance, rule.count, depends)


class _Mean(NamedTuple):
    placed: float  # contents aside
    by_type: dict[str, float]


class _Averager:
    """Goes through each kit once, however many ways lead to it."""

    def __init__(self) -> None:
        self._kits: dict[str, _Mean] = {}

    def of_all(self, nodes: list[CompiledRule]) -> _Mean:
        return self._sum([(node, 1) for node in nodes])

    def _sum(self, shares: Sequence[tuple[CompiledRule, float]]) -> _Mean:
        placed, by_type = 0.0, defaultdict[str, float](float)
        for node, share in shares:
            factor, once = share * sum(times(node.rule)) / 2, self._once(node)
            placed += factor * once.placed
            for type, number in once.by_type.items():
                by_type[type] += factor * number
        return _Mean(placed, by_type)

    def _once(self, node: CompiledRule) -> _Mean:
        if node.rule.pick:
            return self._sum(chances(node))
        if node.type is not None:
            bare = _Mean(1, {node.type: 1})
        elif node.rule.kit is not None:
            bare = self._of_kit(node.stage, node.rule.kit)
        else:
            return _Mean(0, {})
        by_type = dict(bare.by_type)
        for type, number in self.of_all(node.contents).by_type.items():
            by_type[type] = by_type.get(type, 0) + bare.placed * number
        return _Mean(bare.placed, by_type)

    def _of_kit(self, stage: Stage, kit: str) -> _Mean:
        if kit not in self._kits:
            self._kits[kit] = self.of_all(_node(stage, Rule(kit=kit)).parts)
        return self._kits[kit]

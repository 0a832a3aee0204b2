"""A spawner's exact odds and mean yield, when no limit or condition rules an entry out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from msgspec import Struct

from spawnworker.definition.copies import first_copy
from spawnworker.definition.model import All, Condition, Game, Rule, Span
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.revision import reach
from spawnworker.definition.times import spell_duration
from spawnworker.engine.rules.blueprint import CompiledRule, Stage


class Outcome(Struct):
    """What one draw may give. A `conditional` one leaves the draw while its `only_if` fails."""

    label: str
    chance: float
    count: tuple[int, int]
    conditional: bool
    # While that lasts, its draws go to entries that are at least as likely.
    cooldown: str | None = None


class Table(Struct):
    """A `pick` rule, named by its place in the file, with the tables inside it multiplied out."""

    rule: str
    outcomes: list[Outcome]


class ConditionalYield(Struct):
    """What a run adds on average while `condition` holds."""

    condition: str
    expected: dict[str, float]


class Odds(Struct):
    """`expected` is the mean number of each type from one run, contents included.

    Rules with an `only_if` may exclude each other, so they are not in it, but under `only_if`.
    `more` is not in it either: `grows` says that later runs, or runs among players, yield more.
    """

    tables: list[Table]
    expected: dict[str, float]
    only_if: list[ConditionalYield] = []
    grows: bool = False


def odds(game: Game, name: str) -> Odds:
    spawner = game.spawners[name]
    stage = Stage(game.world, game.kits, (first_copy(spawner, game.world) or spawner).scene)
    picks = list(_picks(spawner.rules, "rules"))
    for kit in sorted({rule.kit for rule in reach(spawner.rules, game.kits) if rule.kit}):
        picks += _picks(game.kits[kit], f"kits.{kit}")
    tables = [Table(path, list(_outcomes(_node(stage, rule), 1, False))) for path, rule in picks]
    yields = defaultdict[_Conditions, dict[str, float]](dict)
    mean = _Averager().of_all(list(stage.compile(spawner.rules).values()))
    for (conditions, type), number in mean.by_type.items():
        if number:
            yields[conditions][type] = number
    always = yields.pop((), {})
    around = cast(Surroundings, _OnPaper(game.world.type_title))
    only_if = [ConditionalYield(All(key).asked(around), each) for key, each in yields.items()]
    return Odds(tables, always, only_if, any(rule.more for rule in reach(spawner.rules, game.kits)))


class _OnPaper(NamedTuple):
    """All that the wording of a condition needs of its surroundings."""

    type_title: Callable[[str], str]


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
    return rule.pick is not None and rule.count == (1, 1) and not rule.more


def _outcomes(table: CompiledRule, share: float, conditional: bool) -> Iterator[Outcome]:
    for entry, chance in chances(table):
        rule = entry.rule
        depends = conditional or bool(rule.only_if)
        if _is_drawn_once(rule):
            yield from _outcomes(entry, share * chance, depends)
        else:
            longest = max((high for _, high in entry.cooldowns.values()), default=None)
            cooldown = None if longest is None else spell_duration(longest)
            other = f"kit {rule.kit}" if rule.kit else "another table" if rule.pick else "nothing"
            yield Outcome(rule.type or other, share * chance, rule.count, depends, cooldown)


_Conditions = tuple[Condition, ...]


class _Mean:
    """Numbers of objects, by the conditions that they depend on."""

    def __init__(self) -> None:
        self.placed = defaultdict[_Conditions, float](float)  # contents aside
        self.by_type = defaultdict[tuple[_Conditions, str], float](float)

    def add(self, other: "_Mean", factor: float, conditions: _Conditions = ()) -> None:
        for inner, number in other.placed.items():
            self.placed[_both(conditions, inner)] += factor * number
        self.add_contents(other, factor, conditions)

    def add_contents(self, other: "_Mean", factor: float, conditions: _Conditions) -> None:
        for (inner, type), number in other.by_type.items():
            self.by_type[_both(conditions, inner), type] += factor * number


def _both(outer: _Conditions, inner: _Conditions) -> _Conditions:
    return tuple(dict.fromkeys(outer + inner))


class _Averager:
    """Goes through each kit once, however many ways lead to it."""

    def __init__(self) -> None:
        self._kits: dict[str, _Mean] = {}

    def of_all(self, nodes: list[CompiledRule]) -> _Mean:
        mean = _Mean()
        for node in nodes:
            mean.add(self._once(node), _mean_times(node), node.rule.only_if)
        return mean

    def _once(self, node: CompiledRule) -> _Mean:
        mean = _Mean()
        if node.rule.pick:
            for entry, chance in chances(node):
                mean.add(self._once(entry), chance * _mean_times(entry))
            return mean
        if node.type is not None:
            mean.placed[()] = mean.by_type[(), node.type] = 1
        elif node.rule.kit is not None:
            mean.add(self._of_kit(node.stage, node.rule.kit), 1)
        contents = self.of_all(node.contents)
        for conditions, parents in mean.placed.items():
            mean.add_contents(contents, parents, conditions)
        return mean

    def _of_kit(self, stage: Stage, kit: str) -> _Mean:
        if kit not in self._kits:
            self._kits[kit] = self.of_all(_node(stage, Rule(kit=kit)).parts)
        return self._kits[kit]


def _mean_times(node: CompiledRule) -> float:
    return sum(times(node.rule)) / 2

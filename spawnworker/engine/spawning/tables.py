"""Drawing from a table, so that nothing that stops an entry makes a rarer one likelier."""

from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import NamedTuple, Protocol

from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import Roll, weighted

# Chances that differ only by rounding are equal.
_ROUNDING = 1 - 1e-9


class Sieve(Protocol):
    def applies(self, node: CompiledRule) -> bool:
        """Whether the rule's own `only_if` holds."""

    def is_open(self, node: CompiledRule) -> bool:
        """Whether no limit, lack of room or the like stops one more of it, its parts aside."""


class Outcome(NamedTuple):
    """An entry, with the tables that are simply nested in each other multiplied out."""

    path: tuple[CompiledRule, ...]  # from the outermost table down to the entry
    chance: float

    @property
    def entry(self) -> CompiledRule:
        return self.path[-1]


def draw(
    table: CompiledRule, roll: Roll, sieve: Sieve, least: float = 0, barred: Collection[str] = ()
) -> tuple[Outcome, float] | None:
    """An outcome with a chance of at least `least`, and the `least` for the tables inside it.

    An entry that is stopped, or whose key is `barred`, gives way to those at least as likely.
    """
    drawn = _descend(Outcome((table,), 1), roll, sieve)
    if drawn is None:
        return None
    if _can_come(drawn, sieve, least, barred):
        return drawn, least / drawn.chance
    least = max(least, drawn.chance * _ROUNDING)
    others = [each for each in outcomes(table, sieve) if _can_come(each, sieve, least, barred)]
    if not others:
        return None
    other = others[weighted(list(accumulate(each.chance for each in others)), roll)]
    return other, least / other.chance


def outcomes(table: CompiledRule, sieve: Sieve) -> Iterator[Outcome]:
    """All that `only_if` leaves in the draw."""
    return _below(Outcome((table,), 1), sieve)


def is_possible(node: CompiledRule, sieve: Sieve, hopeless: set[str] | None = None) -> bool:
    """Whether a rule could come to anything now. An entry for nothing always can."""
    if not (sieve.applies(node) and sieve.is_open(node)):
        return False
    parts = node.entries if node.rule.pick else node.parts
    if not parts:
        return True
    hopeless = set() if hopeless is None else hopeless
    kit = node.rule.kit
    if kit in hopeless:
        return False
    if any(is_possible(part, sieve, hopeless) for part in parts):
        return True
    if kit is not None:
        hopeless.add(kit)
    return False


def is_usually_possible(node: CompiledRule, sieve: Sieve) -> bool:
    """As `is_possible`, but a table is stopped once its likeliest objects are."""
    if not (node.rule.pick and sieve.applies(node)):
        return is_possible(node, sieve)
    real = [each for each in outcomes(node, sieve) if each.entry.types]
    least = max((each.chance for each in real), default=0) * _ROUNDING
    return any(_can_come(each, sieve, least, ()) for each in real)


def _can_come(outcome: Outcome, sieve: Sieve, least: float, barred: Collection[str]) -> bool:
    return (
        outcome.chance >= least
        and outcome.entry.key not in barred
        and all(map(sieve.is_open, outcome.path[1:-1]))
        and is_possible(outcome.entry, sieve)
    )


def _descend(so_far: Outcome, roll: Roll, sieve: Sieve) -> Outcome | None:
    entries, thresholds = _in_the_draw(so_far.entry, sieve)
    if not entries:
        return None
    entry = entries[weighted(thresholds, roll)]
    drawn = Outcome((*so_far.path, entry), so_far.chance * entry.weight / thresholds[-1])
    return _descend(drawn, roll, sieve) if entry.is_drawn_once else drawn


def _below(so_far: Outcome, sieve: Sieve) -> Iterator[Outcome]:
    entries, thresholds = _in_the_draw(so_far.entry, sieve)
    for entry in entries:
        each = Outcome((*so_far.path, entry), so_far.chance * entry.weight / thresholds[-1])
        if entry.is_drawn_once:
            yield from _below(each, sieve)
        else:
            yield each


def _in_the_draw(table: CompiledRule, sieve: Sieve) -> tuple[list[CompiledRule], list[float]]:
    if not table.has_conditions_inside:
        return table.entries, table.thresholds
    entries = [entry for entry in table.entries if _takes_part(entry, sieve)]
    return entries, list(accumulate(entry.weight for entry in entries))


def _takes_part(node: CompiledRule, sieve: Sieve) -> bool:
    """A kit or a table leaves the draw too, if `only_if` rules out all that is in it."""
    if not sieve.applies(node):
        return False
    parts = node.entries if node.rule.pick else node.parts
    return not node.has_conditions_inside or any(_takes_part(part, sieve) for part in parts)

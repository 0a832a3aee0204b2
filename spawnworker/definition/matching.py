"""Matching a list of rules to its edited self, so that each rule keeps its key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

from spawnworker.definition.identity import (
    Keys,
    RuleKey,
    numbered,
    rule_keys,
    spelled,
    subject,
)
from spawnworker.definition.model import Rule, Where
from spawnworker.definition.model.areas import digest_of

# In a larger group of look-alikes, the rules are paired in order instead of by likeness.
MOST_PAIRS_WEIGHED = 10_000


class Site(NamedTuple):
    """The scene of a list of rules, and the `where` of those that have none."""

    scene: str
    where: Where | None = None


def own_keys(rules: Sequence[Rule], site: Site, stored: Keys | None) -> Keys:
    """The keys of a spawner's rules, or of a scene's `initial` ones."""
    return stored or tuple(map(RuleKey, rule_keys(rules, *site)))


def carry_keys(
    old: Sequence[Rule],
    old_site: Site,
    stored: Keys | None,
    new: Sequence[Rule],
    new_site: Site,
    *,
    follow_moves: bool = True,
) -> Keys | None:
    """The keys of the new rules, or None if they are those that follow from the rules alone.

    Without `follow_moves`, a rule that changes its place or its subject is a new rule, unless it
    has an id.
    """
    old_keys, plain = own_keys(old, old_site, stored), own_keys(new, new_site, None)
    taken = {each.key for each in old_keys}

    def fresh(index: int) -> str:
        wanted = plain[index].key
        key = wanted if wanted not in taken else _unused(f"{wanted}-", taken)
        taken.add(key)
        return key

    pairs = _pair(_traits(old, old_site), _traits(new, new_site), follow_moves)
    keys = _inherit(old, old_keys, new, pairs, fresh)
    return None if keys == plain else keys


def carry_inner_keys(old: Sequence[Rule], stored: Keys, new: Sequence[Rule]) -> Keys:
    """The same for a kit's rules or a table's entries. Empty means that they go by position."""
    old_keys = stored or numbered(len(old))
    unused = count(max((int(each.key) for each in old_keys), default=-1) + 1)
    pairs = _pair(_traits(old, Site("")), _traits(new, Site("")), True)
    keys = _inherit(old, old_keys, new, pairs, lambda _: str(next(unused)))
    return () if keys == numbered(len(new)) else keys


def _unused(stem: str, taken: set[str]) -> str:
    return next(key for number in count(len(taken)) if (key := f"{stem}{number}") not in taken)


def _inherit(
    old: Sequence[Rule],
    old_keys: Keys,
    new: Sequence[Rule],
    pairs: dict[int, int],
    fresh: Callable[[int], str],
) -> Keys:
    keys = []
    for index, rule in enumerate(new):
        if index not in pairs:
            keys.append(RuleKey(fresh(index)))
            continue
        table, (key, entries) = old[pairs[index]].pick, old_keys[pairs[index]]
        entries = carry_inner_keys(table, entries, rule.pick) if table and rule.pick else ()
        keys.append(RuleKey(key, entries))
    return tuple(keys)


class _Traits:
    """What a rule can be recognised by."""

    def __init__(self, rule: Rule, place: tuple[str, str]) -> None:
        self.rule = rule
        self.place = place
        self.kept = rule.keep is not None

    @cached_property
    def details(self) -> frozenset[tuple[str, bytes]]:
        """All that it says, but for its id and its place."""
        names = (each.name for each in fields(self.rule) if each.name not in ("id", "where"))
        return frozenset((name, spelled(getattr(self.rule, name))) for name in names)

    @cached_property
    def marked(self) -> tuple[str, bytes] | None:
        """Its subject and its props, if it has any: they say which creature or item it is."""
        props = self.rule.props
        return (subject(self.rule), spelled(props)) if props else None

    @cached_property
    def outcomes(self) -> frozenset[str]:
        return frozenset(_outcomes(self.rule))

    def likeness(self, other: "_Traits") -> tuple[int, int]:
        return len(self.outcomes & other.outcomes), len(self.details & other.details)


def _traits(rules: Sequence[Rule], site: Site) -> list[_Traits]:
    usual = digest_of(site.where)
    return [
        _Traits(rule, (site.scene, usual if rule.where is None else digest_of(rule.where)))
        for rule in rules
    ]


def _outcomes(rule: Rule) -> Iterator[str]:
    if rule.pick:
        for entry in rule.pick:
            yield from _outcomes(entry)
    elif placed := subject(rule):
        yield placed


class _Test(NamedTuple):
    """Rules that give the same value may be one rule. None rules a rule out."""

    value: Callable[[_Traits], Hashable]
    is_move: bool = False
    needs_shared_outcome: bool = False


# The surest first.
_TESTS = (
    _Test(lambda each: each.rule.id),
    _Test(lambda each: (each.details, each.place)),
    _Test(lambda each: each.details, is_move=True),
    _Test(lambda each: each.marked and (each.marked, each.place)),
    _Test(lambda each: each.marked and (each.marked, each.kept), is_move=True),
    _Test(lambda each: (subject(each.rule), each.place)),
    _Test(lambda each: (subject(each.rule), each.kept), is_move=True),
    _Test(lambda each: (each.place, each.kept), is_move=True, needs_shared_outcome=True),
    _Test(lambda each: each.kept, is_move=True, needs_shared_outcome=True),
)


def _pair(old: list[_Traits], new: list[_Traits], follow_moves: bool) -> dict[int, int]:
    """For each new rule that continues an old one, the index of that."""
    pairs: dict[int, int] = {}
    for test in _TESTS:
        if test.is_move and not follow_moves:
            continue
        olds = _grouped(old, set(pairs.values()), test)
        if not olds and len(pairs) == len(old):
            break
        for value, news in _grouped(new, pairs.keys(), test).items():
            pairs |= _pair_group(olds.get(value, {}), news, test)
    return pairs


def _grouped(
    rules: list[_Traits], paired: Iterable[int], test: _Test
) -> dict[Hashable, dict[int, _Traits]]:
    groups: defaultdict[Hashable, dict[int, _Traits]] = defaultdict(dict)
    for index in sorted(set(range(len(rules))).difference(paired)):
        if (value := test.value(rules[index])) is not None:
            groups[value][index] = rules[index]
    return groups


def _pair_group(old: dict[int, _Traits], new: dict[int, _Traits], test: _Test) -> dict[int, int]:
    candidates = list(zip(new, old, strict=False))
    if 1 < len(old) * len(new) <= MOST_PAIRS_WEIGHED:
        candidates = sorted(
            product(new, old), key=lambda pair: new[pair[0]].likeness(old[pair[1]]), reverse=True
        )
    pairs: dict[int, int] = {}
    used = set()
    for index, source in candidates:
        related = not test.needs_shared_outcome or new[index].outcomes & old[source].outcomes
        if related and index not in pairs and source not in used:
            pairs[index] = source
            used.add(source)
    return pairs

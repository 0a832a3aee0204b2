"""The tags of types and places, and the selector that picks by them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from typing import Annotated, Protocol

from spawnworker.definition.limits import MOST_TAGS
from spawnworker.definition.model.record import Record, key, record
from spawnworker.definition.values import Json, KeepsSpelling, Name, read_name, spelled
from spawnworker.definition.wording import listed, show

_SCANS_WORTH_AN_INDEX = 8


def read_tags(value: object) -> frozenset[str]:
    names = _entries(value)
    if all(type(name) is str for name in names):
        return _shared_tags(tuple(names))
    return frozenset(map(read_name, names))


@lru_cache(maxsize=4096)
def _shared_tags(names: tuple[str, ...]) -> frozenset[str]:
    """The many places of a map have few sets of tags between them."""
    return frozenset(map(read_name, names))


def read_wanted_tags(value: object) -> tuple[tuple[str, ...], ...]:
    """In one order, whatever the order of writing."""
    wanted = {tuple(sorted(read_tags(entry))) for entry in _entries(value)}
    if not wanted or not all(wanted):
        raise ValueError("must not be empty, nor hold an empty list")
    return tuple(sorted(wanted))


def _entries(value: object) -> list[Json]:
    if isinstance(value, dict):
        raise ValueError(f"expected a tag or a list of tags, not {show(value)}")
    entries = list(value) if isinstance(value, list | tuple) else [value]
    if len(entries) > MOST_TAGS:
        raise ValueError(f"may have at most {MOST_TAGS} tags")
    return entries


def _one_or_a_list_of(entry: Json) -> Json:
    return [_TAG, {"type": "array", "items": entry, "maxItems": MOST_TAGS}]


_TAG = {"type": ["string", "number"], "pattern": r"^\S+$"}
_TAGS = _one_or_a_list_of(_TAG)

Tags = Annotated[frozenset[Name], spelled(read_tags, anyOf=_TAGS), KeepsSpelling()]
_WantedTags = Annotated[
    tuple[Annotated[tuple[Name, ...], KeepsSpelling()], ...],
    spelled(read_wanted_tags, anyOf=_one_or_a_list_of({"anyOf": _TAGS})),
    KeepsSpelling(),
]


class HasTags(Protocol):
    @property
    def tags(self) -> frozenset[str]: ...


@record
class Tagged(Record):
    """Selects the types or places that have certain tags."""

    wanted: _WantedTags = key(
        "A tag, or a list of tags that must all be there. "
        "A list inside that list stands for any one of its tags.",
        spelled="tagged",
    )

    def matches(self, tags: frozenset[str]) -> bool:
        return not any(map(tags.isdisjoint, self.wanted))

    def names(self) -> Collection[str]:
        """Every tag that it mentions."""
        return dict.fromkeys(tag for any_of in self.wanted for tag in any_of)

    def __str__(self) -> str:
        """Such as "tagged weapons and (tier3 or tier4)"."""
        bracket = len(self.wanted) > 1
        parts = [f"({listed(p)})" if bracket and len(p) > 1 else listed(p) for p in self.wanted]
        return f"tagged {listed(parts, 'and')}"


class TagIndex:
    """Finds the types or places that selectors match, without going through all of them."""

    def __init__(self, named: Mapping[str, HasTags]) -> None:
        self._named = named
        self._scans = 0
        self._found: dict[Tagged, list[str]] = {}

    @cached_property
    def by_tag(self) -> Mapping[str, list[str]]:
        names = defaultdict(list)
        for name, each in self._named.items():
            for tag in each.tags:
                names[tag].append(name)
        return dict(names)

    def scan(self, selector: Tagged) -> Iterator[str]:
        """In no fixed order, for a caller that may stop early. The first few need no index."""
        self._scans += 1
        if self._scans > _SCANS_WORTH_AN_INDEX:
            return iter(self.matching(selector))
        matches = cache(selector.matches)
        return (name for name, each in self._named.items() if matches(each.tags))

    def matching(self, selector: Tagged) -> list[str]:
        """Their names, sorted."""
        if selector not in self._found:
            offers = ([self.by_tag.get(tag, []) for tag in any_of] for any_of in selector.wanted)
            fewest = min(offers, key=lambda lists: sum(map(len, lists)))
            names = dict.fromkeys(name for each in fewest for name in each)
            self._found[selector] = sorted(
                n for n in names if selector.matches(self._named[n].tags)
            )
        return self._found[selector]

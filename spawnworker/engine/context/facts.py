"""The facts of an instance or of a scene.

A few are kept in their holder, which is a shard's head or a scene's page. Steps rewrite those all
the time, so many facts are spread over pages of their own, by a hash of their names.
"""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from spawnworker.engine.model.events import encode
from spawnworker.engine.model.state import (
    FACT_PAGES,
    FactPage,
    FactTotals,
    ScenePage,
    Shard,
    ShardHead,
    fact_key,
    fact_page_of,
)

MOST_BYTES_IN_HOLDER = 1_000


class Facts:
    def __init__(self, shard: Shard, holder: ShardHead | ScenePage, scene: str | None) -> None:
        self._shard, self._holder, self._scene = shard, holder, scene

    @classmethod
    def of_instance(cls, shard: Shard) -> "Facts":
        """Each shard has its own copy."""
        return cls(shard, shard.head, None)

    def get(self, name: str) -> Any:
        if self._holder.paged_facts is None:
            return self._holder.facts.get(name)
        number = fact_page_of(name)
        return self._pages([number])[number].get(name)

    def all(self) -> dict[str, Any]:
        if self._holder.paged_facts is None:
            return dict(self._holder.facts)
        pages = self._pages(range(FACT_PAGES)).values()
        return dict(sorted(fact for page in pages for fact in page.items()))

    def totals(self) -> FactTotals:
        facts = self._holder.facts
        return self._holder.paged_facts or FactTotals(len(facts), len(encode(facts)))

    def update(self, new: Mapping[str, Any]) -> list[str]:
        """None unsets a fact. Returns the names of those that changed."""
        totals = self._holder.paged_facts
        if totals is None:
            return [name for name, value in new.items() if _set(self._holder.facts, name, value)]
        pages, changed = self._pages({fact_page_of(name) for name in new}), []
        for name, value in new.items():
            facts = pages[fact_page_of(name)]
            before = facts.get(name)
            if _set(facts, name, value):
                changed.append(name)
                totals.count += (value is not None) - (before is not None)
                totals.size += _size(name, value) - _size(name, before)
        return changed

    def page_if_many(self) -> None:
        holder = self._holder
        if holder.facts and len(encode(holder.facts)) > MOST_BYTES_IN_HOLDER:
            facts, holder.facts, holder.paged_facts = holder.facts, {}, FactTotals(0, 1)
            self.update(facts)

    def _pages(self, numbers: Iterable[int]) -> dict[int, dict[str, Any]]:
        keys, pages = {n: fact_key(n, self._scene) for n in numbers}, self._shard.pages
        if unread := [key for key in keys.values() if key not in pages]:
            self._shard.read(unread)
            pages |= {key: FactPage() for key in unread if key not in pages}
        return {number: cast(FactPage, pages[key]).facts for number, key in keys.items()}


def _set(facts: dict[str, Any], name: str, value: Any) -> bool:
    changed = repr(facts.get(name)) != repr(value)  # 1, 1.0 and True differ
    if value is None:
        facts.pop(name, None)
    else:
        facts[name] = value
    return changed


def _size(name: str, value: Any) -> int:
    """What it adds to the JSON of all the facts: itself and a comma."""
    return 0 if value is None else len(encode({name: value})) - 1

"""The tree of what a spawner would place, for a start screen."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from spawnworker.definition.copies import first_copy
from spawnworker.definition.limits import MOST_FROM_ONE_RUN
from spawnworker.definition.model import ONCE, Game, Span
from spawnworker.engine.queries.odds import chances, times
from spawnworker.engine.rules.blueprint import CompiledRule, Stage

MOST_RULES_LISTED = 2 * MOST_FROM_ONE_RUN


class Item(Struct):
    """An object with its contents or, with no `type`, a table or a table's kit.

    `count` is per parent. `chance` is an entry's share of its table's draws. A start screen lists
    the `contents` of an `expanded` item, and shows them all on hovering over one with `tooltip`.
    """

    type: str | None
    name: str
    count: tuple[int, int]
    chance: float | None
    conditional: bool
    expanded: bool
    tooltip: bool
    props: dict[str, Any]
    contents: "list[Item]"


class Contents(Struct):
    """Kits are replaced by their items, and hidden items are left out with all that they hold."""

    spawner: str
    items: list[Item]
    truncated: bool = False


def contents(game: Game, name: str) -> Contents:
    spawner, lister = game.spawners[name], _Lister()
    rules = Stage(
        game.world, game.kits, (first_copy(spawner, game.world) or spawner).scene
    ).compile(spawner.rules)
    items = list(lister.items(rules.values()))
    return Contents(name, items, truncated=lister.room < 0)


class _Lister:
    """Tables of kits of tables multiply without end, so it stops after a number of rules."""

    def __init__(self) -> None:
        self.room = MOST_RULES_LISTED

    def items(
        self, nodes: Iterable[CompiledRule], repeats: Span = ONCE, conditional: bool = False
    ) -> Iterator[Item]:
        for node in nodes:
            if not self._lists(node):
                continue
            low, high = times(node.rule)
            count = Span(low * repeats.low, high * repeats.high)
            depends = conditional or bool(node.rule.only_if)
            if node.rule.kit is not None:
                yield from self.items(node.parts, count, depends)
            else:
                yield self._item(node, count, None, depends)

    def _lists(self, node: CompiledRule) -> bool:
        self.room -= 1
        hidden = (node.props or {}).get("hide_in_start_screen")
        return self.room >= 0 and not hidden and times(node.rule).high > 0

    def _item(
        self, node: CompiledRule, count: Span, chance: float | None, conditional: bool
    ) -> Item:
        rule, props = node.rule, node.props or {}
        if rule.pick:
            name = "One of"
            inside = [
                self._item(entry, entry.rule.count, share, bool(entry.rule.only_if))
                for entry, share in chances(node)
                if self._lists(entry)
            ]
        elif node.type is None:
            name, inside = rule.kit or "Nothing", list(self.items(node.parts))
        else:
            own = props.get("name")
            name = own if isinstance(own, str) else node.spec.name or node.type
            inside = list(self.items(node.contents))
        return Item(
            type=node.type,
            name=name,
            count=count,
            chance=chance,
            conditional=conditional,
            expanded=node.type is None or bool(props.get("expand_in_start_screen")),
            tooltip=bool(props.get("show_deep_start_screen_tooltip")),
            props=props,
            contents=inside,
        )

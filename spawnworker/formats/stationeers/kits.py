"""Things as rules, and `<Spawn>` elements as kits and references to them."""

from collections.abc import Iterable
from dataclasses import dataclass

from spawnworker.definition.limits import MOST_NESTING
from spawnworker.definition.model import Document
from spawnworker.definition.problems import Path
from spawnworker.formats.account import Account, Origin, SizeBudget
from spawnworker.formats.markup import XmlNode, children, tag_of
from spawnworker.formats.names import Names, suffixed, to_name
from spawnworker.formats.stationeers.details import (
    CONTENTS,
    THINGS,
    atmosphere_props,
    read_details,
    read_id,
    read_pool,
)


@dataclass
class _Definition:
    node: XmlNode
    details: Document


class Kits:
    """First every definition is made known, since a reference may come before it."""

    def __init__(self, account: Account, *, skip_missing: bool) -> None:
        self.rules: dict[str, list[Document]] = {}
        self.kinds: dict[str, str] = {}
        self.origins: dict[Path, Origin] = {}
        self.things = 0
        self.missing: set[str] = set()
        self._account = account
        self._inherited = SizeBudget(account)
        self._skip_missing = skip_missing
        self._definitions: dict[str, _Definition] = {}
        self._names = Names()
        self._start_versions: dict[str, str] = {}

    def define(self, spawns: Iterable[XmlNode]) -> None:
        """Of two definitions with one Id, the later wins, as a mod does over the base game."""
        for node in spawns:
            if not (node.text("Id") and has_contents(node)):
                continue
            name = read_id(node)
            if earlier := self._definitions.get(name):
                text = f"references to {name} lead to the spawn at {node.origin}, not to this one"
                self._account.remark("note", earlier.node.origin, text)
            else:
                self._names.claim(name)
            self._definitions[name] = _Definition(node, read_details(node))
            self.origins["kits", name] = node.origin

    def read_definitions(self) -> None:
        for name, definition in self._definitions.items():
            conditions = {key: each for key, each in definition.details.items() if key != "props"}
            self.rules[name] = self._contents_under(conditions, definition.node)

    def rules_of(self, node: XmlNode) -> list[Document]:
        """What a thing or a `<Spawn>` stands for."""
        if node.tag == "spawn":
            return self._spawn(node)
        self.things += 1
        if node.tag == "worldatmosphere":
            self.kinds["WorldAtmosphere"] = "structure"
            return [{"type": "WorldAtmosphere", "props": atmosphere_props(node)}]
        name = read_id(node)
        if node.tag == "positionlist":
            self.kinds.setdefault(name, "item")
            return [{"type": name, **read_pool(node)}]
        if self.kinds.get(name) != "structure":
            self.kinds[name] = THINGS[node.tag]
        rule = {"type": name, **read_details(node)}
        if contents := self._contents(node):
            rule["contains"] = contents
        return [rule]

    def _contents(self, node: XmlNode) -> list[Document]:
        return [rule for child in node if child.tag in CONTENTS for rule in self.rules_of(child)]

    def _contents_under(self, details: Document, node: XmlNode) -> list[Document]:
        rules = self._contents(node)
        self._inherited.take(node.origin, details, len(rules))
        return [under(details, rule) for rule in rules]

    def _spawn(self, node: XmlNode) -> list[Document]:
        definition = self._definitions.get(name := to_name(node.text("Id") or ""))
        if definition and definition.node.element is node.element:
            return [_reference(name, definition, {})]
        details = read_details(node)
        if has_contents(node):
            return self._contents_under(details, node)
        if definition:
            self._inherited.take(node.origin, definition.details)
            return [_reference(name, definition, details)]
        if not name:
            self._account.remark("passed over", node.origin, "a <Spawn> with no Id and no things")
        elif self._skip_missing:
            self.missing.add(name)
            self._account.remark(
                "left out", node.origin, f"the spawn {name}, which no file defines"
            )
        else:
            advice = "add the base game's files, or choose to skip missing references"
            node.error(f"no file defines the spawn {name}: {advice}")
        return []

    def for_start(self, rules: list[Document], origin: Origin, depth: int = 0) -> list[Document]:
        """The rules less those that test a species: at the start there is no player to have one."""
        if depth > MOST_NESTING:
            return rules  # Too deep, or a cycle, and the check says which.
        kept = []
        for rule in rules:
            if any("species" in condition for condition in rule.get("only_if", ())):
                what = rule.get("type") or rule["kit"]
                text = f"{what} asks for a species, which never matches at the start of a world"
                self._account.remark("left out", origin, text)
            elif "kit" in rule:
                kept.append({**rule, "kit": self._start_version(rule["kit"], origin, depth + 1)})
            else:
                contents = self.for_start(rule.get("contains", []), origin, depth + 1)
                bare = {key: value for key, value in rule.items() if key != "contains"}
                kept.append({**bare, "contains": contents} if contents else bare)
        return kept

    def _start_version(self, name: str, origin: Origin, depth: int) -> str:
        if name not in self._start_versions:
            self._start_versions[name] = name
            rules = self.for_start(self.rules[name], origin, depth)
            if rules != self.rules[name]:
                self._start_versions[name] = self._names.claim(suffixed(name, "at-start"))
                self.rules[self._start_versions[name]] = rules
        return self._start_versions[name]


def has_contents(node: XmlNode) -> bool:
    return any(tag_of(child) in CONTENTS for child in children(node.element))


def _reference(name: str, definition: _Definition, details: Document) -> Document:
    """A kit has no props of its own, so each rule that uses it carries them."""
    return under({"props": definition.details.get("props", {})}, {"kit": name, **details})


def under(outer: Document, rule: Document) -> Document:
    """The rule with what the `<Spawn>` around it says. Its own keys win; conditions add up."""
    merged = rule | {key: value for key, value in outer.items() if value and key not in rule}
    if "only_if" in outer and "only_if" in rule:
        merged["only_if"] = outer["only_if"] + rule["only_if"]
    if "props" in outer and "props" in rule:
        merged["props"] = outer["props"] | rule["props"]
    return merged

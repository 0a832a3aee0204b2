"""The keys that a rule's objects and timers are stored under.

A rule gets its key when it is first saved, and `matching` hands that on through edits. Keys that
follow from the rules alone are not stored, so changing how they are made would despawn and respawn
every running world.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from spawnworker.definition.model import Rule, Where
from spawnworker.definition.model.areas import digest_of


class RuleKey(NamedTuple):
    """`entries` are the keys of its table's entries, unless those go by position."""

    key: str
    entries: "tuple[RuleKey, ...]" = ()


Keys = tuple[RuleKey, ...]


def numbered(length: int) -> Keys:
    return tuple(RuleKey(str(index)) for index in range(length))


def rule_keys(rules: Sequence[Rule], scene: str, default: Where | None) -> list[str]:
    """Made from a rule's id, else from what it places and where, and its order among equals."""
    usual = digest_of(default)
    keys, seen = [], Counter[str]()
    for rule in rules:
        where = usual if rule.where is None else digest_of(rule.where)
        traits = rule.id or [subject(rule), scene, where]
        digest = blake2b(msgspec.json.encode(traits), digest_size=5).hexdigest()
        keys.append(f"{digest}{seen[digest] or ''}")
        seen[digest] += 1
    return keys


def spelled(value: object) -> bytes:
    return msgspec.json.encode(value, order="deterministic")


def subject(rule: Rule) -> str:
    if rule.pick:
        return "|".join(sorted({subject(entry) for entry in rule.pick}))
    return f"kit {rule.kit}" if rule.kit else rule.type or ""

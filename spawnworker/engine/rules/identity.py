"""How a rule is recognised after an edit, so that it keeps its objects.

These keys are stored with objects and timers. Changing how they are made would despawn and
respawn every running world.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from spawnworker.definition.model import Rule, Where
from spawnworker.definition.model.areas import digest_of


def rule_keys(rules: Sequence[Rule], scene: str, default: Where | None) -> list[str]:
    """A rule is known by its id, else by what it places and where, and its order among equals."""
    usual = digest_of(default)
    keys, seen = [], Counter[str]()
    for rule in rules:
        where = usual if rule.where is None else digest_of(rule.where)
        traits = rule.id or [_placed_by(rule), scene, where]
        digest = blake2b(msgspec.json.encode(traits), digest_size=5).hexdigest()
        keys.append(f"{digest}{seen[digest] or ''}")
        seen[digest] += 1
    return keys


def _placed_by(rule: Rule) -> str:
    if rule.pick:
        return "|".join(sorted({_placed_by(entry) for entry in rule.pick}))
    return f"kit {rule.kit}" if rule.kit else rule.type or ""

"""How a rule is recognised after an edit, so that it keeps its objects.

These keys are stored with objects and timers. Changing how they are made would despawn and
respawn every running world.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from spawnworker.definition.model import Area, AtOrigin, AtPlace, OnPath, Rule, Spots, Where


def rule_keys(rules: Sequence[Rule], scene: str, default: Where | None) -> list[str]:
    """A rule is known by its id, else by what it places and where, and its order among equals."""
    usual = spot_key(default)
    keys, seen = [], Counter[str]()
    for rule in rules:
        where = usual if rule.where is None else spot_key(rule.where)
        traits = rule.id or [_placed_by(rule), scene, where]
        digest = blake2b(msgspec.json.encode(traits), digest_size=5).hexdigest()
        keys.append(f"{digest}{seen[digest] or ''}")
        seen[digest] += 1
    return keys


def spot_key(where: Where | str | None) -> str:
    return blake2b(msgspec.json.encode(_outline(where)), digest_size=8).hexdigest()


def _placed_by(rule: Rule) -> str:
    if rule.pick:
        return "|".join(sorted({_placed_by(entry) for entry in rule.pick}))
    return f"kit {rule.kit}" if rule.kit else rule.type or ""


def _outline(where: Where | str | None) -> object:
    match where:
        case None | str():
            return where
        case Area():
            points = where.polygon or where.box or ([where.at] if where.at else [])
            measures = [*points, where.radius or (), where.z or ()]
            parts = [[_outline(part) for part in of] for of in (where.one_of or (), where.excepts)]
            # 1 and 1.0 are the same place.
            return [[[value + 0.0 for value in each] for each in measures], parts]
        case AtPlace(place):
            return ["place", place]
        case OnPath(path):
            return ["path", path]
        case AtOrigin(origin):
            return ["origin", origin]
        case Spots(spots):
            return ["spots", sorted(spot_key(spot) for spot in spots)]
    return ["player"]

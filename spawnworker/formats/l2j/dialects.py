"""Which props each dialect's server knows. Its schema refuses a file that has any other."""

from collections.abc import Iterator
from typing import Literal

from spawnworker.definition.model import Document

Dialect = Literal["flat", "grouped"]

PROPS: dict[Dialect, dict[str, type]] = {
    "flat": {"chase_range": int, "ai_data": dict},
    "grouped": {
        "chase_range": int,
        "ai": str,
        "group": str,
        "db_name": object,
        "db_save": bool,
        "spawn_animation": bool,
        "locations": list,
        "minions": list,
        "parameters": dict,
    },
}
KNOWN_PROPS = PROPS["flat"].keys() | PROPS["grouped"].keys()
ONLY_GROUPED = PROPS["grouped"].keys() - PROPS["flat"].keys()

AI_DATA_ORDER = (
    "aggroRange",
    "disableRandomAnimation",
    "disableRandomWalk",
    "fleeX",
    "fleeY",
    "fleeZ",
)

_KINDS = {int: "whole number", bool: "true or false", str: "text", list: "list", dict: "mapping"}


def unsayable_props(props: Document, dialect: Dialect) -> Iterator[str]:
    for key, value in props.items():
        kind = PROPS[dialect].get(key)
        if kind is None and key in KNOWN_PROPS:
            yield f"the prop {key} in the {dialect} dialect"
        elif kind in _KINDS and type(value) is not kind:
            yield f"a prop {key} that is no {_KINDS[kind]}"
        elif key == "chase_range" and value < 0:
            yield "a chase_range below 0"

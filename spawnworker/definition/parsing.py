"""From documents to the model, with pydantic's errors put in a designer's words."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from spawnworker.definition.limits import MOST_ERRORS, MOST_NESTING
from spawnworker.definition.model import Cap, Kits, Rule, Spawner, World
from spawnworker.definition.model.record import Stray, is_form_tag
from spawnworker.definition.problems import Findings, InvalidGame, Path, leads
from spawnworker.definition.values import Json, Name
from spawnworker.definition.wording import nearest, show, unknown

T = TypeVar("T")

_EXPECTED = {
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "dataclass_type": "a mapping of keys to values",
    "dict_type": "a mapping of names to values",
    "frozen_set_type": "a list",
    "list_type": "a list",
    "model_type": "a mapping of keys to values",
    "tuple_type": "a list",
}
# Keys that people expect, with how to say the same.
_WISHES = {
    "players_at_most": "there is no such key; for at most 3, write {not: {players_at_least: 4}}"
}
_MISSING = "this key is required"
_UNKNOWN_KEY = ("unexpected_keyword_argument", "extra_forbidden")

# What takes the place of a required key that is missing or broken, so that checks can go on.
_STAND_INS: dict[Path, Json] = {("game",): "_", ("scene",): "_", ("rules",): [{}]}
_LISTS_OF_CONDITIONS = [(key,) for key in ("only_while", "only_if", "all", "any")]
_MOST_REPAIRS = 8


class _Fault(NamedTuple):
    path: Path
    text: str
    in_key: bool = False
    meant: str | None = None  # the key that this one misspells


def parse_spawner(document: Json) -> Spawner:
    return parse(Spawner, document)


def parse_world(document: Json) -> World:
    return parse(World, document)


def parse_rule(document: Json) -> Rule:
    return parse(Rule, document)


def parse_kits(document: Json) -> Kits:
    return parse(dict[Name, tuple[Rule, ...]], document or {})


def parse_caps(document: Json) -> dict[str, Cap]:
    return parse(dict[Name, Cap], document or {})


def parse(shape: type[T], document: Json) -> T:
    """Reads a document as any type that pydantic knows, with no cross-checks."""
    findings = Findings()
    parsed = salvage(shape, document, (), findings)
    if parsed is None or findings.problems:
        raise InvalidGame(findings.problems)
    return parsed


def salvage(shape: type[T], document: Json, at: Path, findings: Findings) -> T | None:
    """Reports the document's faults, and returns what can be read of it without them."""
    for _ in range(_MOST_REPAIRS):
        try:
            parsed: T = _adapter(cast(Any, shape)).validate_python(document)
        except ValidationError as error:
            faults = list(_faults(error))
        else:
            return parsed
        for fault in faults:
            findings.add(at + fault.path, fault.text, *([] if fault.in_key else [at + fault.path]))
        if findings.full or not all(fault.path for fault in faults):
            break
        document = _without(document, faults, at, findings)
    findings.unreadable(at)
    return None


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _faults(error: ValidationError) -> Iterator[_Fault]:
    errors = error.errors(include_url=False)[: MOST_ERRORS + 1]
    faults = [_fault(details) for details in errors if not _short_of_valid_entries(details)]
    # A misspelled key is one mistake, not also a missing key.
    meant = {(*fault.path[:-1], fault.meant) for fault in faults if fault.meant}
    return (fault for fault in faults if fault.path not in meant or fault.text != _MISSING)


def _short_of_valid_entries(details: ErrorDetails) -> bool:
    """Pydantic calls a list too short when it is long enough but its entries are at fault."""
    return details["type"] == "too_short" and len(details["input"]) >= details["ctx"]["min_length"]


def _fault(details: ErrorDetails) -> _Fault:
    path = tuple(step for step in details["loc"] if not is_form_tag(step))
    if details["type"] in _UNKNOWN_KEY:
        stray, key = details["input"], str(details["loc"][-1])
        known = stray.known if isinstance(stray, Stray) else ()
        path += (key,) * is_form_tag(key)  # The user's own key, however it looks.
        return _Fault(path, unknown("key", key, known), True, nearest(key, known))
    if path[-1:] == ("[key]",):
        return _Fault(path[:-1], _cause(details), in_key=True)
    return _Fault(path, _cause(details))


def _cause(details: ErrorDetails) -> str:
    context, found = details.get("ctx", {}), show(details["input"])
    match details["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return _MISSING
        case "too_short":
            least = context["min_length"]
            return "must not be empty" if least == 1 else f"needs at least {least} entries"
        case "too_long":
            return f"may have at most {context['max_length']:,} entries"
        case "recursion_loop" | "recursion_depth_exceeded":
            return f"this is nested more than {MOST_NESTING} deep"
        case "unknown_form":
            keys = details["input"] if isinstance(details["input"], dict) else ()
            return next((_WISHES[key] for key in keys if key in _WISHES), details["msg"])
        case kind if kind in _EXPECTED:
            return f"expected {_EXPECTED[kind]}, not {found}"
    return details["msg"]


def _without(document: Json, faults: list[_Fault], at: Path, findings: Findings) -> Json:
    """A copy with misspelled keys put right and other faults emptied."""
    draft = _Draft(document)
    emptied: set[Path] = set()
    for path, _, in_key, meant in sorted(faults, key=lambda fault: -len(fault.path)):
        if not emptied.isdisjoint(leads(path)):
            continue
        if not in_key:
            emptied.add(lost := draft.empty(path))
            findings.unreadable(at + lost)
        elif isinstance(parent := draft.open(path[:-1]), dict):
            value = parent.pop(path[-1], None)
            if meant and meant not in parent:
                parent[meant] = value
                findings.misspelled(at + path, meant)
            else:
                findings.unreadable(at + path)
    return draft.root


class _Draft:
    """Changes a document by copying only the containers that lead to each change."""

    def __init__(self, document: Json) -> None:
        self.root = {} if document is None else copy(document)
        self._copied: set[Path] = set()

    def open(self, path: Path) -> Json:
        """The value at the path, safe to change; None if there is none."""
        node = self.root
        for length, step in enumerate(path, start=1):
            if _child(node, step) is None:
                return None
            if path[:length] not in self._copied:
                self._copied.add(path[:length])
                node[step] = copy(node[step])
            node = node[step]
        return node

    def empty(self, path: Path) -> Path:
        """Empties the value at the path; failing that, drops its key or empties what holds it."""
        parent = self.open(path[:-1])
        if isinstance(parent, dict) and parent.get(path[-1], True) is None and len(path) > 1:
            del parent[path[-1]]
            return path
        while len(path) > 1 and self.open(path) is None:
            path = path[:-1]
        is_condition = path[-2:-1] in _LISTS_OF_CONDITIONS and isinstance(path[-1], int)
        stand_in = {"players_at_least": 0} if is_condition else _STAND_INS.get(path)
        self.open(path[:-1])[path[-1]] = stand_in
        return path


def _child(node: Json, step: str | int) -> Json:
    if isinstance(node, dict):
        return node.get(step)
    is_index = isinstance(node, list) and isinstance(step, int) and step < len(node)
    return node[step] if is_index else None

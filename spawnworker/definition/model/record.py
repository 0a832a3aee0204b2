"""How the model's dataclasses are read from the mappings of a game file."""

from collections.abc import Callable, Collection, KeysView, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from pydantic import ConfigDict, GetCoreSchemaHandler, model_validator
from pydantic_core import CoreSchema, core_schema

from spawnworker.definition.wording import listed, nearest

T = TypeVar("T")

WORD = "a bare word"
LIST = "a list"


class Stray(NamedTuple):
    """Stands in for the value of an unknown key, so that the error can name the known ones."""

    known: tuple[str, ...]

    def __repr__(self) -> str:
        return "..."


class Record:
    """A mapping with fixed keys. A key that is left empty counts as left out."""

    __slots__ = ()
    __pydantic_config__ = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        record: Any = cls
        known = _keys(record)
        if type(data) is dict and data.keys() <= known and None not in data.values():
            return data
        return tidied(data, known)


def tidied(data: Any, known: Collection[str]) -> Any:
    """A mapping without its empty keys, and with unknown ones marked for the error message."""
    if data is None:
        return {}
    if type(data) is not dict:
        return data
    return {
        str(key): value if key in known else Stray(tuple(known))
        for key, value in data.items()
        if value is not None or key not in known
    }


@cache
def _keys(record: Any) -> KeysView[str]:
    return dict.fromkeys(map(spelling, fields(record))).keys()


def key(
    description: str,
    *,
    spelled: str | None = None,
    passed_down: Callable[[Any, Any], Any] | None = None,
    default: Any = MISSING,
    default_factory: Any = MISSING,
    hash: bool | None = None,
    kw_only: bool = False,
) -> Any:
    """Declares a key of the game file. The field's annotation says how its value is read.

    Editors show `description`. `spelled` is the key, if that is not the field's name.
    `passed_down` takes the values of a kit or table rule and of a rule inside it, and returns
    the one that the inner rule runs with.
    """
    metadata = {"description": description, "alias": spelled, "passed_down": passed_down}
    given = {name: value for name, value in metadata.items() if value is not None}
    options: Any = {"default": default, "default_factory": default_factory, "hash": hash}
    return field(metadata=given, kw_only=kw_only, **options)


def spelling(declared: Field[Any]) -> str:
    """A field's key in a game file."""
    return str(declared.metadata.get("alias", declared.name))


@dataclass_transform(frozen_default=True, field_specifiers=(key,))
def record(cls: type[T]) -> type[T]:
    """Makes a frozen dataclass whose fields are declared with `key`."""
    return dataclass(frozen=True, slots=True)(cls)


def is_form_tag(step: object) -> bool:
    """Whether a step in the location of a pydantic error names a form rather than a key."""
    return isinstance(step, str) and step.startswith("\0")


@dataclass(frozen=True)
class Forms:
    """Marks a union whose members are told apart by a key, or by being a `WORD` or a `LIST`.

    The table is a function, so that a member may hold the union again. Keys that lead to the
    same member are written as one, with spaces between them.
    """

    what: str
    table: Callable[[], Mapping[str, Any]]

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        members = self.table()
        tags = {
            key: f"\0{keys}" for keys in members if keys not in (WORD, LIST) for key in keys.split()
        }

        def tag(value: object) -> str | None:
            if isinstance(value, list | tuple):
                return f"\0{LIST}"
            if not isinstance(value, dict):
                return f"\0{WORD}" if isinstance(value, str | int | float) else None
            for key in value:
                if key in tags:
                    return tags[key]
            return next((tags[near] for key in value if (near := nearest(str(key), tags))), None)

        return core_schema.tagged_union_schema(
            {f"\0{keys}": handler.generate_schema(member) for keys, member in members.items()},
            tag,
            custom_error_type="unknown_form",
            custom_error_message=f"expected {self.what} a mapping with the key {listed(tags)}",
        )

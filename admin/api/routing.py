"""Routes are plain functions. Their signatures say what to read, and what to put in the spec.

A parameter is filled by its name:

- a name in the path gets that part of the path;
- a keyword-only parameter gets the query parameter, validated by its annotation (`from_`
  stands for `from`);
- `body` gets the request's body, validated by its annotation, or as it is if that is `bytes`;
- `backend` or `waiters`, `actor`, `call` and `if_match` get those.

It returns ready JSON as bytes, anything that msgspec can encode, None for 204, or a Response.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_type_hints

from msgspec import Meta
from pydantic import BaseModel, Field, create_model

from spawnworker.definition.values import Name
from spawnworker.operations.people import Role

PREFIX = "/api/v1"
GAME = "/games/<game>"
INSTANCE = f"{GAME}/instances/<instance>"
PATH_PART = re.compile(r"<(?:path:)?(\w+)>")
REFERENCE = "#/components/schemas/{name}"
MOST_BODY_BYTES = 16 * 1024 * 1024

View = TypeVar("View", bound=Callable[..., Any])


def reference(name: str) -> dict[str, str]:
    return {"$ref": REFERENCE.format(name=name)}


def described_by(*names: str) -> Meta:
    """Marks an answer as fitting one of the spec's named schemas."""
    schemas = [reference(name) for name in names]
    return Meta(extra_json_schema={"oneOf": schemas} if len(names) > 1 else schemas[0])


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    role: Role
    view: Callable[..., Any]
    tag: str
    # For the spec: what ready bytes or a Response hold, the part of a game file that a raw body
    # holds, and the statuses that are particular to this call (failures need no text).
    answers: Any = None
    takes: str | None = None
    statuses: Mapping[int, str | None] = field(default_factory=dict)
    most_bytes: int = MOST_BODY_BYTES

    @property
    def name(self) -> str:
        return self.view.__name__

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        """By the names that callers use."""
        found = inspect.signature(self.view).parameters
        return {name.removesuffix("_"): each for name, each in found.items()}

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.view, include_extras=True)

    @cached_property
    def in_path(self) -> list[str]:
        return PATH_PART.findall(self.path)

    @cached_property
    def in_query(self) -> list[str]:
        return [name for name, each in self.parameters.items() if each.kind is each.KEYWORD_ONLY]

    @cached_property
    def address(self) -> type[BaseModel]:
        """Validates the parts of the path and of the query together."""
        fields: dict[str, Any] = {}
        for name in self.in_path + self.in_query:
            own_name, default = self.parameters[name].name, self.parameters[name].default
            kind = self.types[own_name]
            if kind is str and name in self.in_path:
                kind = Name
            if own_name != name:
                kind = Annotated[kind, Field(alias=name)]
            fields[own_name] = (kind, ... if default is inspect.Parameter.empty else default)
        return create_model(self.name, **fields)


class Routes:
    """A group of routes, which is a heading in the spec."""

    def __init__(self, tag: str, description: str) -> None:
        self.tag = tag
        self.description = description
        self.all: list[Route] = []

    def add(self, line: str, role: Role, **options: Any) -> Callable[[View], View]:
        """`line` is a method and a path. `role` is the lowest that may call it."""
        method, path = line.split()

        def register(view: View) -> View:
            self.all.append(Route(method, path, role, view, self.tag, **options))
            return view

        return register

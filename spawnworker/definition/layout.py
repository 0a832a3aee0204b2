"""What the model's annotations expect at each path of a file, for the YAML reader."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from spawnworker.definition.model.record import Forms, spelling
from spawnworker.definition.values import KeepsSpelling, Longest


@dataclass(frozen=True)
class AlsoKeysOf:
    """Marks a mapping whose other keys are those of this record."""

    record: type


class Layout:
    """The types that one value may have. Those of the values inside it are found on first use."""

    def __init__(self, annotations: Iterable[Any]) -> None:
        self._parts = [part for annotation in annotations for part in _parts(annotation)]
        self.keeps_spelling = any(isinstance(part, KeepsSpelling) for part in self._parts)
        self.holds_names = any(get_origin(part) is dict for part in self._parts)
        self.longest = next((part for part in self._parts if isinstance(part, Longest)), None)

    def at(self, path: Iterable[str | int]) -> "Layout":
        """The layout of the value at the path, or of the last one on the way that is known."""
        layout = self
        for step in path:
            if (inner := layout._by_key.get(step) or layout._of_entries) is None:
                break
            layout = inner
        return layout

    @cached_property
    def _by_key(self) -> dict[str | int, "Layout"]:
        annotations: dict[str, list[Any]] = {}
        for part in self._parts:
            for key, annotation in _keys(part):
                annotations.setdefault(key, []).append(annotation)
        return {key: Layout(each) for key, each in annotations.items()}

    @cached_property
    def _of_entries(self) -> "Layout | None":
        entries = [
            get_args(part)[1 if get_origin(part) is dict else 0]
            for part in self._parts
            if get_origin(part) in (dict, list, tuple, frozenset)
        ]
        return Layout(entries) if entries and Any not in entries else None


@cache
def layout_of(annotation: Any) -> Layout:
    return Layout([annotation])


def _parts(annotation: Any) -> Iterator[Any]:
    """The plain types and the marks in an annotation, with unions taken apart."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        bare, *marks = arguments
        forms = [
            form for mark in marks if isinstance(mark, Forms) for form in mark.table().values()
        ]
        also = [mark.record for mark in marks if isinstance(mark, AlsoKeysOf)]
        inside = [*(forms or [bare]), *also]
        yield from marks
    elif origin in (Union, UnionType):
        inside = list(arguments)
    else:
        inside = []
        yield annotation
    for each in inside:
        yield from _parts(each)


def _keys(part: Any) -> Iterator[tuple[str, Any]]:
    """The keys of a record or of a request's model, each with its annotation."""
    if not isinstance(part, type):
        return
    if is_dataclass(part):
        hints = get_type_hints(part, include_extras=True)
        yield from ((spelling(each), hints[each.name]) for each in fields(part))
    elif issubclass(part, BaseModel):
        for name, each in part.model_fields.items():
            yield each.alias or name, each.rebuild_annotation()

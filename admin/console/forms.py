"""Reading what was typed, so that each message can stand beside its field."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import render_template, request
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from spawnworker.definition.wording import unknown
from spawnworker.errors import Conflict, Invalid, NotFound

T = TypeVar("T")

_PLAIN_WORDS = {
    "missing": "Fill this in.",
    "float_parsing": "Give a number, such as 2 or 0.5.",
    "finite_number": "Give a number, such as 2 or 0.5.",
    "int_parsing": "Give a whole number.",
    "greater_than_equal": "It must be at least {ge:,}.",
    "less_than_equal": "It must be at most {le:,}.",
    "less_than": "It must be below {lt:,}.",
}


class Form:
    """The posted form and its messages by field. The field "" stands for the whole form."""

    def __init__(self) -> None:
        self.errors: dict[str, str] = {}

    @property
    def accepted(self) -> bool:
        """It was posted, and nothing has been wrong with it so far."""
        return request.method == "POST" and not self.errors

    def text(self, field: str) -> str:
        return request.form.get(field, "").strip()

    def filled(self, *fields: str) -> dict[str, Any]:
        return {field: self.text(field) for field in fields if self.text(field)}

    def read(self, field: str, parse: Callable[[str], T]) -> T | None:
        """None if the field is blank or wrong."""
        with self.checking(field):
            return parse(self.text(field)) if self.text(field) else None
        return None

    def one_of(self, field: str, known: Collection[str]) -> None:
        """Notes a mistake if the field holds anything but one of these."""
        if (typed := self.text(field)) and typed not in known:
            self.errors.setdefault(field, unknown(field, typed, known))

    @contextmanager
    def checking(self, field: str = "") -> Iterator[None]:
        """Ends the block at a mistake, and notes it for the field, or those that pydantic names."""
        try:
            yield
        except ValidationError as error:
            for fault in error.errors():
                named = next((str(key) for key in fault["loc"] if key in request.form), field)
                self.errors.setdefault(named, _in_plain_words(fault))
        except (Invalid, Conflict, NotFound) as error:
            self.errors.setdefault(field, str(error))

    def render(self, template: str, **context: Any) -> tuple[str, int]:
        return render_template(template, errors=self.errors, **context), 422 if self.errors else 200


def _in_plain_words(fault: ErrorDetails) -> str:
    if words := _PLAIN_WORDS.get(fault["type"]):
        return words.format_map(fault.get("ctx", {}))
    return fault["msg"].removeprefix("Value error, ")


def parser(annotation: Any) -> Callable[[Any], Any]:
    return TypeAdapter(annotation).validate_python

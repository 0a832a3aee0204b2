"""Reading what was typed, so that each message can stand beside its field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import render_template, request
from pydantic import TypeAdapter, ValidationError

from spawnworker.errors import Conflict, Invalid, NotFound

T = TypeVar("T")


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

    @contextmanager
    def checking(self, field: str = "") -> Iterator[None]:
        """Ends the block at a mistake, and notes it for the field, or those that pydantic names."""
        try:
            yield
        except ValidationError as error:
            for fault in error.errors():
                named = next((str(key) for key in fault["loc"] if key in request.form), field)
                self.errors.setdefault(named, fault["msg"].removeprefix("Value error, "))
        except (Invalid, Conflict, NotFound) as error:
            self.errors.setdefault(field, str(error))

    def render(self, template: str, **context: Any) -> tuple[str, int]:
        return render_template(template, errors=self.errors, **context), 422 if self.errors else 200


def parser(annotation: Any) -> Callable[[Any], Any]:
    return TypeAdapter(annotation).validate_python

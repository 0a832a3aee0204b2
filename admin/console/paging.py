"""Which part of a long list the URL asks for."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from flask import request

T = TypeVar("T")

LAST_PAGE = 1_000_000


class Page(NamedTuple):
    number: int
    size: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + self.size]


def requested_page(size: int = 25) -> Page:
    return Page(min(max(request.args.get("page", 1, type=int), 1), LAST_PAGE), size)

"""Tables of the sentences that can stand in one position, such as all kinds of condition."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sheet import Part, Sheet

Blanks = Callable[[Sheet, DocumentNode], list[Part]]


@dataclass(frozen=True)
class Kind:
    opening: str  # the words that choose it
    start: Any  # what it is written as before its blanks are filled in
    blanks: Blanks  # given the whole condition, schedule or placement
    entry: str = ""  # in a menu that adds one


class Kinds(dict[str, Kind]):
    """By the key that tells each in a game file, in the order in which menus list them."""

    def add(
        self, key: str, opening: str, start: Any = None, entry: str = ""
    ) -> Callable[[Blanks], Blanks]:
        def register(blanks: Blanks) -> Blanks:
            self[key] = Kind(opening, {key: ""} if start is None else start, blanks, entry)
            return blanks

        return register

    def start(self, key: str) -> Any:
        return deepcopy(self[key].start)

    @property
    def openings(self) -> dict[str, str]:
        return {key: kind.opening for key, kind in self.items()}


def no_blanks(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return []

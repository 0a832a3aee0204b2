"""What was typed and pressed since the browser last showed an answer.

Every step names a blank or a button of the sheet that was on the screen. The browser shows an
answer only if it covers all steps so far, and sends them all again until then. So a slow or lost
answer can neither overwrite later typing nor move it to another line.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import msgspec
from spawnworker_admin.console.editor.nodes import DocumentNode, path_of
from spawnworker_admin.console.editor.sheet import Sheet

from spawnworker.definition import Document
from spawnworker.errors import Invalid

T = TypeVar("T")

MOST_STEPS = 500


class Step(NamedTuple):
    name: str
    text: str = ""  # what was typed or chosen; for a button, the area that was drawn for it


@dataclass
class Replayed:
    focus: str | None = None  # where the last step added something
    moved: dict[str, str | None] = field(default_factory=dict)  # blanks' new names; None if gone


def read_posted(form: Mapping[str, str], name: str, shape: type[T], missing: str = "") -> T:
    try:
        return msgspec.json.decode(form.get(name, missing), type=shape)
    except (msgspec.DecodeError, RecursionError):
        raise Invalid("This form is damaged. Reload the page and try again.") from None


def posted_steps(form: Mapping[str, str]) -> list[Step]:
    steps = read_posted(form, "steps", list[Step], "[]")
    if len(steps) > MOST_STEPS:
        raise Invalid(f"More than {MOST_STEPS} steps are waiting. Undo takes them back.")
    return steps


def replay(steps: list[Step], lay_out: Callable[[], Sheet]) -> Replayed:
    """Write what was typed, and then take the steps that reshape the document, in their order."""
    shown, reshaping = lay_out(), []
    for step in steps:
        if (blank := shown.blanks.get(step.name)) and not blank.is_wording:
            shown.take(*step)
        else:
            reshaping.append(step)
    if not reshaping:
        return Replayed()
    names = [*shown.blanks, *(step.name for step in reshaping)]
    bookmarks = {name: _Bookmark(shown.root.document, name) for name in names}
    focus = None
    for index, step in enumerate(reshaping):
        if name := bookmarks[step.name].find():
            sheet = lay_out() if index else shown
            sheet.take(name, step.text)
            focus = sheet.focus
    found = {name: bookmarks[name].find() for name in shown.blanks}
    return Replayed(focus, {old: new for old, new in found.items() if old != new})


class _Bookmark:
    """Follows a name such as `rules.2.count` while items of its lists are moved and removed."""

    def __init__(self, document: Document, name: str) -> None:
        place, colon, verb = name.partition(":")
        self._root, self._path, self._verb = DocumentNode(document), path_of(place), colon + verb
        self._lists = {
            depth: list(items)
            for depth in range(len(self._path))
            if isinstance(items := DocumentNode(document, self._path[:depth]).value, list)
        }

    def find(self) -> str | None:
        node = self._root
        for depth, step in enumerate(self._path):
            before = self._lists.get(depth, [])
            if isinstance(step, int) and step < len(before):
                index = _index_now(step, before, node.value if node.length else [])
                if index is None:
                    return None
                step = index
            node = node[step]
        return node.name + self._verb


def _index_now(index: int, before: list[object], now: list[object]) -> int | None:
    holders = [place for place, item in enumerate(now) if item is before[index]]
    if holders:
        return min(holders, key=lambda place: abs(place - index))
    was_rewritten = len(before) == len(now) and sum(map(operator.is_not, before, now)) == 1
    return index if was_rewritten else None

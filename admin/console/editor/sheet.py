"""A document laid out as lines of words and blanks, each of which knows what it writes.

The same sheet is drawn, and later made again to take in what was posted. Only a blank whose text
has changed writes anything, so the rest of the document keeps its spelling and its order.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from spawnworker_admin.console.editor import spellings
from spawnworker_admin.console.editor.nodes import Node, in_words
from spawnworker_admin.console.editor.spellings import NUMBER, TEXT, Spelling

from spawnworker.definition import Problem
from spawnworker.definition.model import Game
from spawnworker.definition.problems import Path

ITEMS_PER_PAGE = 15
MOST_UNFOLDED = 4
_OPTIONAL_LISTS = {"contains", "only_if", "only_while", "except"}


@dataclass
class Blank:
    name: str
    label: str
    text: str
    write: Callable[[str], object]
    example: str = ""
    options: Mapping[str, str] | None = None  # makes it a select
    suggestions: str | None = None  # the id of a datalist
    multiline: bool = False
    is_wording: bool = False  # it chooses the sentence, and so reshapes the document
    advice: str | None = None  # replaces the complaint about text that could not be read
    invalid: bool = False
    wanted: bool = False  # it is empty, and may not stay so


@dataclass
class Button:
    name: str
    label: str
    icon: str | None = None
    pressed: bool | None = None  # set on the ± switch
    draws: str | None = None  # the shape that is drawn on the map before it is sent
    gist: str | None = None  # set on a folded line, beside its label


Part = str | Blank | Button


@dataclass
class Line:
    name: str
    parts: list[Part]
    below: list["Line"] = field(default_factory=list)
    tools: list[Button] = field(default_factory=list)
    additions: list[Button] = field(default_factory=list)
    adds: str = "Add"  # the text of the menu of additions
    compact: bool = False  # that menu is an icon among the tools
    style: str = ""
    errors: list[str] = field(default_factory=list)


@dataclass
class Sheet:
    root: Node
    game: Game
    opened: dict[str, int]  # for each long list, the item in view
    sections: list[Line] = field(default_factory=list)
    areas: list[Node] = field(default_factory=list)  # for the map
    errors: list[str] = field(default_factory=list)  # that belong to no line
    drawn: Any = None  # what came from the map with this request
    focus: str | None = None  # where the last action added something
    _blanks: dict[str, Blank] = field(default_factory=dict)
    _actions: dict[str, Callable[[], object]] = field(default_factory=dict)
    _lines: dict[Path, Line] = field(default_factory=dict)

    def take(self, posted: Mapping[str, str]) -> None:
        for blank in sorted(self._blanks.values(), key=lambda blank: blank.is_wording):
            text = posted.get(blank.name, blank.text)
            chosen = blank.options is None or text in blank.options
            if chosen and _as_posted(text, blank) != _as_posted(blank.text, blank):
                blank.write(text.replace("\r\n", "\n").strip())

    def act(self, name: str) -> None:
        if action := self._actions.get(name):
            action()

    def mark(self, problems: Iterable[Problem], *, insist: bool) -> None:
        """Put each problem at the nearest line. Empty blanks get a message only if we `insist`."""
        for problem in problems:
            path = problem.path
            while path and path not in self._lines:
                path = path[:-1]
            found, text = Node(self.root.document, problem.path).value, problem.text
            blank = self._blanks.get(Node(self.root.document, path).name)
            if blank and path == problem.path and found in ("", None):
                blank.wanted = True
                if not insist:
                    continue
                text = f"{'choose' if blank.options else 'fill in'} the {blank.label}"
            elif blank and blank.advice and isinstance(found, str):
                text = blank.advice
            elif found == []:
                text = "add at least one"
            elif not blank and path != problem.path:
                text = f"{in_words(problem.path[len(path) :])}: {text}"
            if blank:
                blank.invalid = True
            errors = self._lines[path].errors if path else self.errors
            if (text := text[:1].upper() + text[1:]) not in errors:
                errors.append(text)

    @property
    def wanted(self) -> int:
        return sum(blank.wanted for blank in self._blanks.values())

    def line(self, node: Node, *parts: Part, style: str = "") -> Line:
        line = self._lines[node.path] = Line(node.name, list(parts), style=style)
        for part in parts:
            if isinstance(part, Blank) and not part.is_wording:
                self._lines[_path_of(part.name)] = line
        return line

    def button(
        self, node: Node, verb: str, label: str, act: Callable[[], object], **more: Any
    ) -> Button:
        button = Button(f"{node.name}:{verb}", label, **more)
        self._actions[button.name] = act
        return button

    def custom(
        self, name: str, label: str, text: str, write: Callable[[str], object], **more: Any
    ) -> Blank:
        blank = self._blanks[name] = Blank(name, label, text, write, **more)
        return blank

    def blank(
        self,
        node: Node,
        label: str,
        spelling: Spelling = TEXT,
        *,
        optional: bool = False,
        **more: Any,
    ) -> Blank:
        def write(text: str) -> None:
            node.remove() if optional and not text else node.set(spelling.read(text))

        return self.custom(node.name, label, spelling.show(node.value), write, **more)

    def choice(self, node: Node, label: str, names: Mapping[str, str] | Collection[str]) -> Blank:
        options = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
        if (now := TEXT.show(node.value)) not in options:
            options = {now: now or f"choose the {label}"} | options
        return self.blank(node, label, options=options)

    def wording(
        self,
        node: Node,
        label: str,
        now: str,
        options: Mapping[str, str],
        change: Callable[[str], object],
    ) -> Blank:
        """A select that picks one of several sentences."""
        name = f"{node.name}:{label.replace(' ', '-')}"
        return self.custom(name, label, now, change, options=options, is_wording=True)

    def span(self, node: Node, label: str, example: str, *, optional: bool = False) -> list[Part]:
        """A blank with the ± switch, which makes a range of it and back."""
        ends = spellings.range_ends(node.value)

        def switch() -> None:
            one = TEXT.show(node.value) or example * optional
            ends = spellings.range_ends(node.value)
            node.set(NUMBER.read(ends[1] or ends[0]) if ends else spellings.join_range(one, one))

        def write(end: int, text: str) -> None:
            both = list(spellings.range_ends(node.value) or ("", ""))
            both[end] = text
            node.set(text if spellings.range_ends(text) else spellings.join_range(*both))

        toggle = self.button(node, "range", f"Make the {label} a range", switch, pressed=bool(ends))
        if not ends:
            return [self.blank(node, label, NUMBER, example=example, optional=optional), toggle]
        low = self.custom(node.name, label, ends[0], partial(write, 0), example=example)
        high = self.custom(f"{node.name}:high", f"highest {label}", ends[1], partial(write, 1))
        return [low, "to", high, toggle]

    def removable(self, line: Line, node: Node, label: str, *, tidy: bool = True) -> Line:
        remove = node.remove_and_tidy if tidy else node.remove
        line.tools.append(self.button(node, "remove", f"Remove the {label}", remove, icon="cross"))
        return line

    def offer(
        self, holder: Line, node: Node, label: str, start: Any, draw: Callable[[], Line]
    ) -> None:
        """An optional key: its line if it is there, and else an entry in the menu that adds it."""

        def add() -> None:
            node.set(start)
            self.focus = node.name

        if node.exists:
            line = self.removable(draw(), node, f"setting “{label}”", tidy=node.path[0] == "limits")
            holder.below.append(line)
        else:
            holder.additions.append(self.button(node, "add", label, add))

    def appender(self, node: Node, verb: str, label: str, start: Any, **more: Any) -> Button:
        def append() -> None:
            node.append(self.drawn if "draws" in more else start)
            self._open(node[node.length - 1])

        return self.button(node, f"add-{verb}", label, append, **more)

    def items(
        self,
        node: Node,
        noun: str,
        draw: Callable[[Node], Line],
        *,
        ordered: bool = False,
        fold: Callable[[Node], tuple[str, str]] | None = None,
    ) -> list[Line]:
        """The lines of a list, in pages. With `fold`, a long one has just one item unfolded."""
        total = node.length
        opened = max(0, min(self.opened.get(node.name, 0), total - 1))
        first = opened - opened % ITEMS_PER_PAGE
        shown, lines = range(total)[first : first + ITEMS_PER_PAGE], []
        for index in shown:
            item = node[index]
            if fold and total > MOST_UNFOLDED and index != opened:
                label, gist = fold(item)
                unfold = self.button(item, "unfold", label, partial(self._open, item), gist=gist)
                lines.append(self.line(item, unfold, style="folded"))
                continue
            line = draw(item)
            for verb, other in (("up", index - 1), ("down", index + 1)):
                if ordered and 0 <= other < total:
                    move = partial(self._move, item, node[other])
                    line.tools.append(
                        self.button(item, verb, f"Move the {noun} {verb}", move, icon=verb)
                    )
            lines.append(self.removable(line, item, noun, tidy=node.path[-1] in _OPTIONAL_LISTS))
        if total > ITEMS_PER_PAGE:
            parts: list[Part] = [f"{shown.start + 1}–{shown.stop} of {total:,}"]
            for verb, other in (("previous", first - ITEMS_PER_PAGE), ("next", shown.stop)):
                if 0 <= other < total:
                    turn = partial(self.opened.__setitem__, node.name, other)
                    parts.append(self.button(node, verb, verb.capitalize(), turn))
            lines.append(Line(f"{node.name}:pages", parts, style="pages"))
        return lines

    def _open(self, item: Node) -> None:
        self.opened[item.parent.name] = int(item.path[-1])
        self.focus = item.name

    def _move(self, item: Node, other: Node) -> None:
        item.swap_with(other)
        self._open(other)


def _as_posted(text: str, blank: Blank) -> str:
    """Browsers change line ends and NUL, and drop line ends from a single line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    return text if blank.multiline else text.replace("\n", "")


def _path_of(name: str) -> Path:
    return tuple(int(step) if step.isdigit() else step for step in name.split("."))

"""A document laid out as lines of words and blanks, each of which knows what it writes.

The same sheet is drawn, and later made again to take in what was posted. Only a blank that was
typed in writes anything, so the rest of the document keeps its spelling and its order.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from spawnworker_admin.console.editor import spellings
from spawnworker_admin.console.editor.nodes import DocumentNode, in_words, path_of
from spawnworker_admin.console.editor.spellings import NUMBER, TEXT, Spelling

from spawnworker.definition import Problem
from spawnworker.definition.model import Game
from spawnworker.definition.problems import Path

ITEMS_PER_PAGE = 15
MOST_UNFOLDED = 4
_OPTIONAL_LISTS = {"contains", "only_if", "only_while", "except", "no_spawn", "initial", "slots"}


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
    opens: dict[str, int] | None = None  # set if all it does is to make this the sheet's `opened`


Part = str | Blank | Button


@dataclass
class Sentence:
    name: str
    parts: list[Part]
    below: list["Sentence"] = field(default_factory=list)
    tools: list[Button] = field(default_factory=list)
    additions: list[Button] = field(default_factory=list)
    adds: str = "Add"  # the text of the menu of additions
    compact: bool = False  # that menu is an icon among the tools
    style: str = ""
    errors: list[str] = field(default_factory=list)


@dataclass
class Sheet:
    root: DocumentNode
    game: Game
    opened: dict[str, int]  # for each long list, the item in view
    scene: str = ""  # where its rules run, if that is known
    spawner: str = ""  # its name, if it is one
    sections: list[Sentence] = field(default_factory=list)
    areas: list[DocumentNode] = field(default_factory=list)  # for the map
    errors: list[str] = field(default_factory=list)  # that belong to no line
    drawn: Any = None  # what came from the map for the button that is being pressed
    focus: str | None = None  # where the last action added something
    on_pick: str | None = None  # the button that a click on a place of the map presses
    blanks: dict[str, Blank] = field(default_factory=dict)
    _actions: dict[str, Callable[[], object]] = field(default_factory=dict)
    _lines: dict[Path, Sentence] = field(default_factory=dict)

    def take(self, name: str, text: str) -> None:
        """Write the text into the blank of that name, or press the button."""
        if blank := self.blanks.get(name):
            if blank.options is None or (text in blank.options and text != blank.text):
                blank.write(text.replace("\r\n", "\n").strip())
        elif action := self._actions.get(name):
            self.drawn = spellings.read_json(text)
            action()

    def mark(self, problems: Iterable[Problem], *, insist: bool) -> None:
        """Put each problem at the nearest line. Empty blanks get a message only if we `insist`."""
        for problem in problems:
            path = problem.path
            while path and path not in self._lines:
                path = path[:-1]
            found, text = DocumentNode(self.root.document, problem.path).value, problem.text
            blank = self.blanks.get(DocumentNode(self.root.document, path).name)
            if path == problem.path and (empty := self._unfilled(path, blank, found)):
                blank = empty[0]
                blank.wanted = True
                if not insist:
                    continue
                labels = " or the ".join(each.label for each in empty)
                text = f"{'choose' if blank.options else 'fill in'} the {labels}"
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

    def _unfilled(self, path: Path, blank: Blank | None, found: object) -> list[Blank]:
        """The blank if it is empty; or those of a sentence that needs any one and has none."""
        if blank:
            return [blank] if found in ("", None) else []
        parts = self._lines[path].parts if path in self._lines else []
        blanks = [part for part in parts if isinstance(part, Blank) and not part.is_wording]
        return [] if any(each.text for each in blanks) else blanks

    @property
    def wanted(self) -> int:
        return sum(blank.wanted for blank in self.blanks.values())

    def line(self, node: DocumentNode, *parts: Part, style: str = "") -> Sentence:
        line = self._lines[node.path] = Sentence(node.name, list(parts), style=style)
        for part in parts:
            if isinstance(part, Blank) and not part.is_wording:
                self._lines[path_of(part.name)] = line
        return line

    def button(
        self, node: DocumentNode, verb: str, label: str, act: Callable[[], object], **more: Any
    ) -> Button:
        button = Button(f"{node.name}:{verb}", label, **more)
        self._actions[button.name] = act
        return button

    def custom(
        self, name: str, label: str, text: str, write: Callable[[str], object], **more: Any
    ) -> Blank:
        blank = self.blanks[name] = Blank(name, label, text, write, **more)
        return blank

    def blank(
        self,
        node: DocumentNode,
        label: str,
        spelling: Spelling = TEXT,
        *,
        optional: bool = False,
        **more: Any,
    ) -> Blank:
        def write(text: str) -> None:
            node.remove() if optional and not text else node.set(spelling.read(text))

        return self.custom(node.name, label, spelling.show(node.value), write, **more)

    def choice(
        self, node: DocumentNode, label: str, names: Mapping[str, str] | Collection[str]
    ) -> Blank:
        options = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
        if (now := TEXT.show(node.value)) not in options:
            options = {now: now or f"choose the {label}"} | options
        return self.blank(node, label, options=options)

    def wording(
        self,
        node: DocumentNode,
        label: str,
        now: str,
        options: Mapping[str, str],
        change: Callable[[str], object],
    ) -> Blank:
        """A select that picks one of several sentences."""
        name = f"{node.name}:{label.replace(' ', '-')}"
        return self.custom(name, label, now, change, options=options, is_wording=True)

    def span(
        self, node: DocumentNode, label: str, example: str, *, optional: bool = False
    ) -> list[Part]:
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

    def removable(
        self, line: Sentence, node: DocumentNode, label: str, *, tidy: bool = True
    ) -> Sentence:
        remove = node.remove_and_tidy if tidy else node.remove
        line.tools.append(self.button(node, "remove", f"Remove the {label}", remove, icon="cross"))
        return line

    def offer(
        self,
        holder: Sentence,
        node: DocumentNode,
        label: str,
        start: Any,
        draw: Callable[[], Sentence],
        *,
        tidy: bool = False,
    ) -> None:
        """An optional key: its line if it is there, and else an entry in the menu that adds it.

        With `tidy`, the mapping that holds it goes when its last key does.
        """

        def add() -> None:
            node.set(deepcopy(start))
            self.focus = node.name

        if node.exists:
            line = self.removable(draw(), node, f"setting “{label}”", tidy=tidy)
            holder.below.append(line)
        else:
            holder.additions.append(self.button(node, "add", label, add))

    def appender(
        self, node: DocumentNode, verb: str, label: str, start: Any, **more: Any
    ) -> Button:
        def append() -> None:
            node.append(self.drawn if "draws" in more else deepcopy(start))
            self._open(node[node.length - 1])

        return self.button(node, f"add-{verb}", label, append, **more)

    def items(
        self,
        node: DocumentNode,
        noun: str,
        draw: Callable[[DocumentNode], Sentence],
        *,
        ordered: bool = False,
        fold: Callable[[DocumentNode], tuple[str, str]] | None = None,
    ) -> list[Sentence]:
        """The lines of a list, in pages. With `fold`, a long one has just one item unfolded."""
        total = node.length
        opened = max(0, min(self.opened.get(node.name, 0), total - 1))
        first = opened - opened % ITEMS_PER_PAGE
        shown, lines = range(total)[first : first + ITEMS_PER_PAGE], []
        for index in shown:
            item = node[index]
            if fold and total > MOST_UNFOLDED and index != opened:
                label, gist = fold(item)
                opens, show = self.opened | {node.name: index}, partial(self._open, item)
                unfold = self.button(item, "unfold", label, show, gist=gist, opens=opens)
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
                    opens = self.opened | {node.name: other}
                    parts.append(self.button(node, verb, verb.capitalize(), turn, opens=opens))
            lines.append(Sentence(f"{node.name}:pages", parts, style="pages"))
        return lines

    def _open(self, item: DocumentNode) -> None:
        self.opened[item.parent.name] = int(item.path[-1])
        self.focus = item.name

    def _move(self, item: DocumentNode, other: DocumentNode) -> None:
        item.swap_with(other)
        self._open(other)

"""Builds plain data from libyaml's events.

Ready-made loaders follow YAML 1.1 or forget how a name was spelled, and they recurse and expand
aliases before any limit can be applied. Events leave all that in our hands.
"""

import re
from collections.abc import Collection
from typing import Any, NoReturn

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from spawnworker.definition import limits
from spawnworker.definition.layout import Layout
from spawnworker.definition.problems import InvalidGame, Path, Problem
from spawnworker.definition.scalars import read_plain, spell_plain
from spawnworker.definition.values import Json
from spawnworker.definition.wording import show

_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_OTHER_TAGS = [f"tag:yaml.org,2002:{tag}" for tag in ("int", "float", "bool", "null", "map", "seq")]
_MERGE = "<<"
_LONG = 20_000  # Shorter lists and mappings are read whole, so that all errors come at once.
_ODD_SPACE = re.compile(rb"(?m)(^ *|:|-)\xc2\xa0")

TOO_DEEP = (
    f"this is nested too deep: rules, kits and conditions may be {limits.MOST_NESTING} deep, "
    f"and a file {limits.MOST_DOCUMENT_NESTING}"
)


class YamlTree:
    """One reading of a file. It notes the lines of the `wanted` paths only, as that is slow."""

    def __init__(
        self, text: str, source: str, layout: Layout, wanted: Collection[Path] = ()
    ) -> None:
        self.lines: dict[Path, int] = {}
        self.repeats: list[Problem] = []
        self._data, self._source, self._wanted = text.encode(), source, wanted
        self._layout = layout
        self._next: Any = yaml.CSafeLoader(self._data).get_event
        self._path: list[str | int] = []
        self._words: dict[str, Json] = {}  # those that mean the same under every key
        self._anchors: dict[str, Json] = {}
        self._aliased_values = self._aliased_text = 0
        self._sizes: dict[int, tuple[Json, int, int, int]] = {}

    def read(self) -> Json:
        documents = []
        try:
            while event := self._next():
                if isinstance(event, yaml.NodeEvent):
                    if (document := self._value(event)) is not None:
                        documents.append(document)
                    if len(documents) > 1:
                        self._refuse(event, "a second document starts here; a file holds one")
        except yaml.MarkedYAMLError as error:
            raise InvalidGame([self._syntax_problem(error)]) from None
        except yaml.reader.ReaderError as error:
            line = self._data.count(b"\n", 0, error.position) + 1
            raise InvalidGame([Problem(self._source, line, (), error.reason)]) from None
        return documents[0] if documents else None

    def _child(self, step: str | int, event: Any) -> Json:
        """Most of a file is quoted text or words that it has used before, which need no path."""
        if type(event) is ScalarEvent and not (event.tag or event.anchor or self._wanted):
            known = event.value if event.style else self._words.get(event.value)
            if known is not None:
                return known
        path = self._path
        path.append(step)
        value = self._value(event)
        path.pop()
        return value

    def _value(self, event: Any) -> Json:
        if self._wanted:
            self._note_line(event)
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event)
        if event.tag and event.tag not in (*_TEXT_TAGS, *_OTHER_TAGS):
            self._refuse(event, f"unknown tag {show(event.tag)}; put text with a '!' in quotes")
        if kind is ScalarEvent:
            is_text = event.tag in _TEXT_TAGS if event.tag else event.style
            value: Json = event.value if is_text else self._word(event.value)
        else:
            if len(self._path) >= limits.MOST_DOCUMENT_NESTING:
                self._refuse(event, TOO_DEEP)
            value = self._mapping() if kind is MappingStartEvent else self._list()
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _word(self, word: str) -> Json:
        value = read_plain(word)
        if isinstance(value, str) or value is None or spell_plain(value) == word:
            self._words[word] = value
            return value
        return word if self._layout.at(self._path).keeps_spelling else value

    def _list(self) -> list[Json]:
        items: list[Json] = []
        read_next = self._next
        while type(event := read_next()) is not SequenceEndEvent:
            if (length := len(items)) > _LONG:
                self._check_length(event, length + 1)
            items.append(self._child(length, event))
        return items

    def _mapping(self) -> dict[str, Json]:
        entries: dict[str, Json] = {}
        merged: list[Json] = []
        read_next = self._next
        while type(event := read_next()) is not MappingEndEvent:
            if type(event) is not ScalarEvent:
                self._refuse(event, "a key must be plain text; is a bracket or a comma misplaced?")
            if len(entries) > _LONG:
                self._check_length(event, len(entries) + 1)
            key = event.value
            if event.anchor:
                self._anchors[event.anchor] = key
            if self._wanted:
                self._note_line(event, key)
            value = self._child(key, read_next())
            if key == _MERGE and not event.style:
                sources = value if isinstance(value, list) else [value]
                if not all(isinstance(each, dict) for each in sources):
                    self._refuse(event, f"{_MERGE} takes a mapping, or a list of them", key)
                merged += sources
            elif key not in entries:
                entries[key] = value
            elif len(self.repeats) < limits.MOST_ERRORS:
                text = f"the key {show(key)} is given twice"
                self.repeats.append(self._problem(event, text, key))
        if merged:
            return {key: each[key] for each in reversed(merged) for key in each} | entries
        return entries

    def _alias(self, event: Any) -> Json:
        if event.anchor not in self._anchors:
            self._refuse(
                event,
                f"no finished anchor {show(event.anchor)} comes before this alias; "
                "put text that starts with '*' in quotes",
            )
        value = self._anchors[event.anchor]
        _, values, text, depth = self._size(value)
        if len(self._path) + depth > limits.MOST_DOCUMENT_NESTING:
            self._refuse(event, TOO_DEEP)
        self._aliased_values += values
        self._aliased_text += text
        if self._aliased_values > limits.MOST_ALIASED_VALUES:
            self._refuse(event, f"aliases expand to over {limits.MOST_ALIASED_VALUES:,} values")
        if self._aliased_text + len(self._data) > limits.MOST_FILE_BYTES:
            self._refuse(event, f"aliases expand the file past {limits.MOST_FILE_BYTES >> 20} MB")
        return value

    def _size(self, value: Json) -> tuple[Json, int, int, int]:
        """The value, which must outlive its id, then its values, characters and depth."""
        if not isinstance(value, dict | list):
            return value, 1, len(value) if isinstance(value, str) else 0, 0
        if id(value) not in self._sizes:
            inside = [*value, *value.values()] if isinstance(value, dict) else value
            _, values, text, depths = zip((None, 1, 0, 0), *map(self._size, inside), strict=True)
            self._sizes[id(value)] = value, sum(values), sum(text), max(depths) + 1
        return self._sizes[id(value)]

    def _note_line(self, event: Any, *key: str) -> None:
        if (path := (*self._path, *key)) in self._wanted:
            self.lines.setdefault(path, event.start_mark.line + 1)

    def _check_length(self, event: Any, length: int) -> None:
        """Gives up on a list or mapping that is past its limit, without reading the rest."""
        longest = self._layout.at(self._path).longest
        if longest and length > longest.entries:
            self._refuse(event, longest.complaint)

    def _problem(self, event: Any, text: str, *key: str) -> Problem:
        return Problem(self._source, event.start_mark.line + 1, (*self._path, *key)[:16], text)

    def _refuse(self, event: Any, text: str, *key: str) -> NoReturn:
        raise InvalidGame([*self.repeats, self._problem(event, text, *key)])

    def _syntax_problem(self, error: Any) -> Problem:
        line = error.problem_mark.line + 1
        text = f"not valid YAML: {error.problem}"
        if error.context_mark and error.context_mark.line + 1 != line:
            text += f" {error.context} that starts on line {error.context_mark.line + 1}"
        rest = self._data.decode()[error.problem_mark.index :][:20].partition("\n")[0]
        if "nesting depth" in text:
            text = TOO_DEEP
        elif rest.startswith("\t"):
            text = "a tab cannot indent a line in YAML: use spaces"
        elif odd := _ODD_SPACE.search(self._data):
            first = self._data.count(b"\n", 0, odd.start()) + 1
            text += f"; line {first} has a no-break space, which YAML does not take for a space"
        elif "mapping values" in text:
            text += "; check the indentation, and put text that holds ': ' in quotes"
        elif rest:
            text += f", at {show(rest)}"
        return Problem(self._source, line, (), text)

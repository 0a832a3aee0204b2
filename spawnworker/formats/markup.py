"""Reading XML safely and tolerantly, and keeping unknown parts of it as JSON."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import repeat

from lxml import etree
from lxml.etree import _Element as Element

from spawnworker.definition.limits import MOST_FILE_BYTES, TOO_LARGE_FILE
from spawnworker.definition.values import Document, Json
from spawnworker.definition.wording import show, unknown
from spawnworker.formats.account import Account, Origin, Progress
from spawnworker.formats.files import NamedFile

__all__ = ["Element"]

_MOST_NESTING = 64  # Room for the deepest things, and well within Python's recursion limit.
_TOO_DEEP = etree.XPath("/*" * (_MOST_NESTING + 1))
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20})?([eE][-+][0-9]{1,2})?")
_FLAGS = {"true": True, "false": False}


def parse_all(
    files: Sequence[NamedFile], account: Account, progress: Progress | None = None
) -> Iterator[tuple[NamedFile, Element]]:
    """The root of each XML file. Broken files and those of other kinds go to the account."""
    for done, file in enumerate(files, 1):
        is_xml = file.name.lower().endswith(".xml")
        if file.data is None or not (is_xml or b"<" in file.data[:16]):
            account.remark("passed over", Origin(file.label), "hidden, or not an XML file")
        elif (root := parse_xml(file.data, file.label, account)) is not None:
            yield file, root
        if progress:
            progress(done, len(files))


def parse_xml(
    data: bytes, label: str, account: Account, *, of_tiled: bool = False
) -> Element | None:
    """Tiled's files may hold tile layers of any length, and older ones name a DTD."""
    if len(data) > MOST_FILE_BYTES:
        account.error(Origin(label), TOO_LARGE_FILE)
        return None
    # libxml2 itself refuses very deep nesting, and entities that multiply.
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, huge_tree=of_tiled
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",( (use|try|see) \w+.*)?\s*,? ?line \d+, column \d+$", "", error.msg)
        account.error(Origin(label, error.lineno or 1), f"not well-formed XML: {cause.strip()}")
        return None
    info = root.getroottree().docinfo
    has_entities = bool(info.internalDTD and info.internalDTD.entities())
    if has_entities or (info.doctype and not of_tiled):
        line = data.partition(b"<!DOCTYPE")[0].count(b"\n") + 1 if b"<!DOCTYPE" in data else 1
        account.error(Origin(label, line), "DTDs and entities are not read: remove the DOCTYPE")
        return None
    if too_deep := _TOO_DEEP(root):
        text = f"elements are nested more than {_MOST_NESTING} deep"
        account.error(Origin(label, too_deep[0].sourceline), text)
        return None
    return root


@lru_cache(maxsize=1024)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=1024)
def _folded(tag: str) -> str:
    return _local(tag).lower()


def spelled_tag(element: Element) -> str:
    return _local(str(element.tag))


def tag_of(element: Element) -> str:
    """Tags and attributes are matched in lower case, as packs differ in theirs."""
    return _folded(str(element.tag))


def children(element: Element) -> Iterator[Element]:
    return element.iterchildren(etree.Element)


def descendants(element: Element, tags: Collection[str]) -> list[Element]:
    return [each for each in element.iterdescendants(etree.Element) if tag_of(each) in tags]


class XmlNode:
    """An element, with readers for its attributes that put what is wrong in the account.

    A reader returns None for an attribute that is missing, blank or wrong.
    """

    __slots__ = ("_values", "account", "element", "file", "tag")

    def __init__(self, element: Element, file: str, account: Account) -> None:
        self.element, self.file, self.account = element, file, account
        self.tag = tag_of(element)
        items = element.items()
        self._values = {key.lower(): value for key, value in items}
        if len(self._values) < len(items):
            self.error(f"<{spelled_tag(element)}> has an attribute twice, in different cases")

    @property
    def origin(self) -> Origin:
        return Origin(self.file, self.element.sourceline)

    def __iter__(self) -> Iterator["XmlNode"]:
        return map(XmlNode, children(self.element), repeat(self.file), repeat(self.account))

    def error(self, text: str) -> None:
        self.account.error(self.origin, text)

    def wrong(self, key: str, expected: str) -> None:
        self.error(f"{key} must be {expected}, not {show(self.text(key))}")

    def require(self, *keys: str) -> None:
        for key in keys:
            if not self.text(key):
                self.error(f"<{spelled_tag(self.element)}> has no {key}")

    def text(self, key: str) -> str | None:
        text = self._values.get(key.lower())
        return (text and text.strip()) or None

    def number(self, key: str) -> float | None:
        if not (text := self.text(key)):
            return None
        try:
            number = float(text)
        except ValueError:
            self.wrong(key, "a number")
            return None
        if not abs(number) <= 2**31:
            self.wrong(key, f"a number within ±{2**31:,}")
            return None
        return int(number) if number.is_integer() else number

    def whole(self, key: str) -> int | None:
        text = self._values.get(key.lower())
        if text is None:
            return None
        if len(text) < 10 and text.removeprefix("-").isdecimal():  # Nearly all of a pack is this.
            return int(text)
        number = self.number(key)
        if number is None or isinstance(number, int):
            return number
        self.wrong(key, "a whole number")
        return None

    def flag(self, key: str) -> bool | None:
        word = self.choice(key, ("true", "false", "1", "0"))
        return None if word is None else word in ("true", "1")

    def choice(self, key: str, words: Collection[str]) -> str | None:
        """One of the words, in their spelling."""
        if not (text := self.text(key)):
            return None
        for word in words:
            if word.lower() == text.lower():
                return word
        self.error(unknown(f"{spelled_tag(self.element)} {key}", text, words))
        return None

    def pass_over_others(self, known: Set[str]) -> None:
        """For an element that has no props to keep unknown attributes in."""
        for name in self.others(known):
            text = f"the attribute {name} of <{spelled_tag(self.element)}>"
            self.account.remark("passed over", self.origin, text)

    def others(self, known: Set[str]) -> Document:
        """The attributes that are not among these lower-case ones, as they are spelled."""
        if self._values.keys() <= known:
            return {}
        return {
            key: value
            for key, value in attributes(self.element).items()
            if key.lower() not in known
        }


def scalar(text: str) -> Json:
    """Numbers and truth values become what they spell; all else stays text, to the letter."""
    word = text.strip()
    if _WHOLE.fullmatch(word):
        return int(word)
    if _FRACTION.fullmatch(word):
        return float(word)
    return _FLAGS.get(word.lower(), text)


def spell(value: Json) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def attributes(element: Element) -> Document:
    return {_local(key): scalar(value) for key, value in element.items()}


def text_of(element: Element) -> str:
    """The element's own text, whatever comments and children interrupt it."""
    return (element.text or "") + "".join(child.tail or "" for child in element)


def describe(element: Element) -> Json:
    """All of an element: its text if it has nothing else, or a mapping. Repeats become lists."""
    found: defaultdict[str, list[Json]] = defaultdict(list)
    for key, value in attributes(element).items():
        found[key].append(value)
    for child in children(element):
        found[spelled_tag(child)].append(describe(child))
    if (text := text_of(element)).strip():
        if not found:
            return scalar(text)
        found["text"].append(text)
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def add(parent: Element, tag: str, values: Mapping[str, Json] | None = None) -> Element:
    """A new child, with those of the attributes that have a value."""
    given = {key: spell(value) for key, value in (values or {}).items() if value is not None}
    return etree.SubElement(parent, tag, given)


def fill(element: Element, description: Json) -> None:
    """The reverse of `describe`. Raises ValueError for names and text that XML cannot hold."""
    if not isinstance(description, dict):
        element.text = spell(description)
        return
    for key, value in description.items():
        if isinstance(value, dict | list):
            for each in value if isinstance(value, list) else [value]:
                fill(add(element, key), each)
        else:
            element.set(key, spell(value))

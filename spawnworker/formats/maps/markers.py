"""What all map readers share: the file in hand, the markers found in it, and their names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from spawnworker.definition.limits import MOST_ERRORS, MOST_PLACES, TOO_MANY_PLACES
from spawnworker.definition.problems import InvalidGame, Problem
from spawnworker.definition.values import Document, Json
from spawnworker.definition.wording import show
from spawnworker.formats.names import Names, suffixed, to_name

_MOST_LISTED = 10
_to_tag = lru_cache(maxsize=1024)(to_name)


@dataclass(slots=True)
class Marker:
    """An object, a feature or a row, on its way to being a place."""

    label: str  # such as "object 12"; empty where the line says it all
    line: int | None
    place: Document = field(default_factory=dict)
    text: str = ""  # what its name is made of
    is_id: bool = False  # whether the file promises that no other has this text
    number: str = ""  # what tells it from others of the same text, if the format has that

    def __str__(self) -> str:
        return self.label or f"line {self.line}"


@dataclass
class MapFile:
    name: str
    data: bytes
    geo: bool
    # From a path, and the file that holds it, to the name and bytes of that file. Raises OSError.
    open_beside: Callable[[str, str], tuple[str, bytes]]
    errors: list[Problem] = field(default_factory=list)
    _remarks: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def problem(self, marker: Marker | None, text: str) -> Problem:
        text = f"{marker.label}: {text}" if marker and marker.label else text
        return Problem(self.name, marker.line if marker else None, (), text)

    def error(self, marker: Marker, text: str) -> None:
        self.errors.append(self.problem(marker, text))
        if len(self.errors) >= MOST_ERRORS:
            raise InvalidGame(self.errors)

    def refusal(self, text: str, line: int | None = None) -> InvalidGame:
        return InvalidGame([*self.errors, Problem(self.name, line, (), text)])

    def remark(self, text: str, marker: Marker | None = None) -> None:
        """Each text is told once, with the markers that it is about."""
        self._remarks[text] += [str(marker)] if marker else []

    def remarks(self) -> list[Problem]:
        found = []
        for text, markers in self._remarks.items():
            more = f" and {len(markers) - _MOST_LISTED:,} more" * (len(markers) > _MOST_LISTED)
            which = f": {', '.join(markers[:_MOST_LISTED])}{more}" if markers else ""
            found.append(Problem(self.name, None, (), text + which))
        return found


def describe(marker: Marker, tags: Iterable[str], props: Document) -> None:
    """Gives the marker's place its tags, made into names, and its props."""
    if names := [name for name in dict.fromkeys(map(_to_tag, tags)) if name]:
        marker.place["tags"] = names
    if props:
        marker.place["props"] = props


def split_tags(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").replace("|", " ").split()


def tidy(number: Json) -> Json:
    """12 for 12.0, so that a place is the same however a file spells its numbers."""
    return int(number) if type(number) is float and number.is_integer() else number


def by_name(found: Iterable[Marker], file: MapFile) -> dict[str, Marker]:
    """Names the markers. No name depends on the order of the file, or on where others are."""
    markers = []
    for marker in found:
        markers.append(marker)
        if len(markers) > MOST_PLACES:
            raise file.refusal(TOO_MANY_PLACES, marker.line)
    wanted = [to_name(marker.text) for marker in markers]
    uses, texts = Counter(wanted), Counter(marker.text for marker in markers)
    named: dict[str, Marker] = {}
    ids: dict[str, Marker] = {}
    rest, names = [], Names()
    for name, marker in zip(wanted, markers, strict=True):
        if marker.is_id and (first := ids.setdefault(marker.text, marker)) is not marker:
            file.error(marker, f"{first} has the id {show(marker.text)} too")
        elif name and (uses[name] == 1 or (name == marker.text and texts[name] == 1)):
            named[names.claim(name)] = marker
        else:
            rest.append((name, marker))
    for name, marker in rest:
        if not marker.number and (texts[marker.text] > 1 or not marker.text):
            file.remark(
                "named by position, for want of a name or an id of their own; "
                "moving one makes it another place",
                marker,
            )
            suffix = _digest(marker.place.get("area"))
        else:
            suffix = marker.number or _digest(marker.text)
        stem = name or ("object" if marker.number else "place")
        named[names.claim(suffixed(stem, suffix))] = marker
    for name, marker in named.items():
        if marker.text and marker.text != name:
            marker.place.setdefault("name", marker.text)
    # A scene's order of places decides dice, and sorting a spreadsheet should change nothing.
    return dict(sorted(named.items()))


def _digest(value: Json) -> str:
    return blake2b(ascii(value).encode(), digest_size=4).hexdigest()

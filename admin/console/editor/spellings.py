"""How a value is shown in a blank, and read back from it.

Reading never fails. Text that makes no sense goes into the document as it is, so that it is kept,
and so that the checks of the game file say what is wrong with it.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from spawnworker.definition.times import DASH

_RANGE = re.compile(rf"(-?+.*?){DASH}(.*)")
_PROP = re.compile(r'("(?:[^"\\]|\\.)*+"|[^=]++)\s*+=(.*)')


class Spelling(NamedTuple):
    show: Callable[[Any], str]
    read: Callable[[str], Any]


def show_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def read_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def show_json(value: Any) -> str:
    """Text goes without quotes where it cannot be taken for anything else."""
    bare = isinstance(value, str) and value.isprintable() and read_json(value.strip()) == value
    return value if bare else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def read_number(text: str) -> Any:
    return number if type(number := read_json(text)) in (int, float) else text


def show_list(value: Any) -> str:
    if isinstance(value, dict) and value.keys() == {"lat", "lon"}:
        value = [value["lat"], value["lon"]]
    return ", ".join(map(show_text, value)) if isinstance(value, list) else show_text(value)


def read_numbers(text: str) -> Any:
    numbers = [read_number(part) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    return numbers if len(numbers) in (2, 3) else text


def read_geo_point(text: str) -> Any:
    numbers = read_numbers(text)
    is_pair = isinstance(numbers, list) and len(numbers) == 2
    return {"lat": numbers[0], "lon": numbers[1]} if is_pair else text


def one_a_line(item: Spelling) -> Spelling:
    def show(value: Any) -> str:
        return "\n".join(map(item.show, value)) if isinstance(value, list) else show_text(value)

    def read(text: str) -> Any:
        return [item.read(line.strip()) for line in text.split("\n") if line.strip()] or ""

    return Spelling(show, read)


def always_a_list(spelling: Spelling) -> Spelling:
    """Also while the blank is empty, for a sentence that is chosen by the value's being one."""
    return Spelling(spelling.show, lambda text: list(spelling.read(text)))


def read_names(text: str) -> Any:
    return re.findall(r"[^\s,;]+", text) or ""


def show_wanted_tags(value: Any) -> str:
    entries = value if isinstance(value, list) else [value]
    return ", ".join(
        " | ".join(map(show_text, each)) if isinstance(each, list) else show_text(each)
        for each in entries
    )


def read_wanted_tags(text: str) -> Any:
    """Commas part the tags that must all be there, and `|` those of which one is enough."""
    entries = [each.split("|") for each in read_names(re.sub(r"\s*+\|\s*+", "|", text))]
    return [each if len(each) > 1 else each[0] for each in entries] or ""


def read_patterns(text: str) -> Any:
    return re.findall(r"(?:\[[^\[\]]*+\]|[^\s,])+", text) or ""


def show_props(value: Any) -> str:
    if not isinstance(value, dict):
        return show_text(value)
    return "\n".join(f"{_show_key(key)} = {show_json(each)}" for key, each in value.items())


def _show_key(key: str) -> str:
    return key if re.fullmatch(r"[\w.-]+", key) else msgspec.json.encode(key).decode()


def read_props(text: str) -> Any:
    props = {}
    for line in filter(None, map(str.strip, text.split("\n"))):
        match = _PROP.fullmatch(line)
        key = match and (read_json(match[1]) if line[0] == '"' else match[1].strip())
        if not match or key in props:
            return text
        props[key] = read_json(match[2].strip())
    return props


def range_ends(value: Any) -> tuple[str, str] | None:
    match = _RANGE.fullmatch(value.strip()) if isinstance(value, str) else None
    return (match[1].strip(), match[2].strip()) if match else None


def join_range(low: str, high: str) -> str:
    # With a hyphen, a missing lower end would read as a negative number.
    return f"{low}-{high}" if low.strip("-") else f"{low}–{high}"


TEXT = Spelling(show_text, str)
NUMBER = Spelling(show_text, read_number)
NUMBERS = Spelling(show_list, read_numbers)
GEO_POINT = Spelling(show_list, read_geo_point)
FACT = Spelling(show_json, read_json)
PROPS = Spelling(show_props, read_props)
NAMES = Spelling(show_list, read_names)
WANTED_TAGS = Spelling(show_wanted_tags, read_wanted_tags)
PATTERNS = Spelling(show_list, read_patterns)

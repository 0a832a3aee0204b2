"""The values that game files and requests are made of, as types that pydantic can validate."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import Annotated, Any, NamedTuple

import msgspec
from cronsim import CronSim, CronSimError
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from spawnworker.definition import limits, times, zones
from spawnworker.definition.times import DASH
from spawnworker.definition.times import Window as Window
from spawnworker.definition.times import spell_duration as spell_duration
from spawnworker.definition.times import spell_window as spell_window
from spawnworker.definition.wording import listed, nearest, show, unknown

Json = Any
Document = dict[str, Json]


class Span(NamedTuple):
    """A range with both ends included. Only headings and radii may have fractions."""

    low: int
    high: int


class GeoPoint(NamedTuple):
    lat: float
    lon: float


Point = tuple[float, ...] | GeoPoint


@dataclass(frozen=True)
class KeepsSpelling:
    """Marks a name or a text: in YAML, an unquoted `0123`, `1.10` or `1e3` stays as it is."""


@dataclass(frozen=True)
class Longest:
    """Marks a list or mapping that the YAML reader gives up on when it has more entries."""

    entries: int
    complaint: str


_PLAIN_NAME = re.compile(r"[\w.-]+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NUMBER = r"[-+]?(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_RANGE = re.compile(rf"({_NUMBER})(?:\s*{DASH}\s*({_NUMBER}))?")


def read_text(value: object) -> str:
    if not isinstance(value, str):
        if isinstance(value, int | float):
            return show(read_fact(value))
        raise ValueError(f"expected text, not {show(value)}")
    if found := _UNSTORABLE.search(value):
        raise ValueError(f"text cannot hold the character U+{ord(found[0]):04X}")
    return value


def read_name(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"expected a name, not {show(value)}")
    name = value if isinstance(value, str) else read_text(value)
    if len(name) > limits.MOST_NAME_LENGTH:
        raise ValueError(f"a name has at most {limits.MOST_NAME_LENGTH} characters")
    # "." and ".." could not be part of a URL.
    if name in ("", ".", "..") or not (_PLAIN_NAME.fullmatch(name) or _has_only_letters(name)):
        raise ValueError(f"{show(name)} is not a name: use letters, digits, '_', '-' and '.'")
    return name


def read_paths(value: object) -> tuple[str, ...]:
    paths = tuple(map(read_text, value if isinstance(value, list | tuple) else [value]))
    if not all(0 < len(path) <= 1000 for path in paths):
        raise ValueError("a path has from 1 to 1,000 characters")
    return paths


def _has_only_letters(name: str) -> bool:
    """Many scripts write letters with combining marks, which `\\w` leaves out."""
    return all(unicodedata.category(each)[0] == "M" for each in _PLAIN_NAME.sub("", name))


def read_number(value: object) -> float:
    if type(value) is int and abs(value) <= limits.MOST_MAGNITUDE:
        return value
    if isinstance(value, str) and re.fullmatch(_NUMBER, value.strip()):
        value = float(value) if "." in value else int(value)
    if not isinstance(value, int | float) or value is True or value is False:
        raise ValueError(f"expected a number, not {show(value)}")
    if not abs(value) <= limits.MOST_MAGNITUDE:
        raise ValueError(
            f"expected a number within ±{limits.MOST_MAGNITUDE:.0e}, not {show(value)}"
        )
    return value


def read_amount(value: object) -> float:
    if (number := read_number(value)) < 0:
        raise ValueError(f"must be 0 or more, not {number}")
    if 0 < number < 1 / limits.MOST_MAGNITUDE:
        raise ValueError(f"{number} is too close to 0 to calculate with")
    return number


def read_whole(value: object, least: int = 0, most: int = limits.MOST_WHOLE) -> int:
    number = read_number(value)
    if number % 1 or not least <= number <= most:
        raise ValueError(f"expected a whole number from {least} to {most:,}, not {number}")
    return int(number)


def read_span(value: object, read_end: Callable[[object], Any] = read_number) -> Span:
    if isinstance(value, int | float):
        return Span(end := read_end(value), end)
    if isinstance(value, str) and (match := _RANGE.fullmatch(value.strip())):
        return _ordered(value, read_end(match[1]), read_end(match[2] or match[1]))
    raise ValueError(f"expected a number or a range such as 2-4, not {show(value)}")


def _ordered(value: object, low: int, high: int) -> Span:
    if low > high:
        raise ValueError(f"the range {show(value)} runs backwards: put its lower end first")
    return Span(low, high)


def read_radius(value: object) -> Span:
    span = read_span(value, read_amount)
    is_ring = isinstance(value, str) and not re.fullmatch(_NUMBER, value.strip())
    return span if is_ring else Span(0, span.high)


def read_duration_span(value: object, least: int = 0) -> Span:
    span = _ordered(value, *times.read_duration_ends(value))
    if span.low < least:
        raise ValueError(f"must be {spell_duration(least)} or more, not {show(value)}")
    return span


def read_positive_duration(value: object) -> int:
    if (length := times.read_duration(value)) < times.SECOND:
        raise ValueError(f"must be 1s or more, not {show(value)}")
    return length


def read_point(value: object) -> Point:
    if isinstance(value, GeoPoint):
        return value
    if isinstance(value, (list, tuple)) and 2 <= len(value) <= 3:
        return tuple(map(read_number, value))
    if not isinstance(value, dict):
        raise ValueError("expected a point: [x, y], [x, y, z] or {lat: 48.2, lon: 16.37}")
    for key in value.keys() - GeoPoint._fields:
        raise ValueError(unknown("key", str(key), GeoPoint._fields))
    if len(value) < 2:
        raise ValueError("a point needs both lat and lon")
    lat, lon = read_number(value["lat"]), read_number(value["lon"])
    if abs(lat) > 90 or abs(lon) > 180:
        raise ValueError(f"lat is from -90 to 90 and lon from -180 to 180, not {lat} and {lon}")
    return GeoPoint(lat, lon)


def read_band(value: object) -> tuple[float, float]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("expected two heights: [low, high]")
    low, high = map(read_number, value)
    if low > high:
        raise ValueError(f"the lower height comes first: [{high}, {low}]")
    return low, high


def read_fact(value: object) -> bool | float | str:
    if isinstance(value, str):
        return read_text(value)
    if not isinstance(value, int | float):
        raise ValueError(f"expected text, a number, true or false, not {show(value)}")
    if not (-(2**63) <= value < 2**64 if isinstance(value, int) else math.isfinite(value)):
        raise ValueError(f"{show(value)} cannot be stored as a number; put it in quotes")
    return value


def read_props(value: object) -> Document:
    if not isinstance(value, dict):
        raise ValueError(f"expected a mapping such as {{colour: red}}, not {show(value)}")
    level: list[Json] = [value]
    room = limits.MOST_PROPS_BYTES  # Every value takes a byte, so a huge tree is never walked.
    for _ in range(limits.MOST_PROPS_NESTING + 1):
        level = [inner for each in level for inner in _inside(each)]
        room -= len(level)
        if room < 0 or not level:
            break
    else:
        raise ValueError(f"props are nested more than {limits.MOST_PROPS_NESTING} deep")
    if room < 0 or len(msgspec.json.encode(value)) > limits.MOST_PROPS_BYTES:
        raise ValueError(limits.TOO_LARGE_PROPS)
    return value


def _inside(value: Json) -> list[Json]:
    """What a JSON value holds. Raises if the value itself cannot be stored."""
    if isinstance(value, dict):
        for key in value:
            read_text(key)
        return list(value.values())
    if isinstance(value, list):
        return value
    if value is not None:
        read_fact(value)
    return []


def read_time_zone(value: object) -> str:
    return zones.canonical(read_text(value))


def read_cron(value: object) -> str:
    line = " ".join(read_text(value).split())
    if line.count(" ") != 4 or len(line) > 1000:
        raise ValueError(
            f"a cron line has five fields (minute, hour, day, month, weekday), not {show(value)}"
        )
    try:
        next(CronSim(line, datetime.fromisoformat("2000-01-01")))
    except CronSimError as error:
        raise ValueError(f"cron line {show(line)}: {str(error).lower()}") from None
    except StopIteration:
        raise ValueError(f"cron line {show(line)} never matches") from None
    return line


def spelled(read: Callable[[Any], object], **json_schema: Json) -> GetPydanticSchema:
    """Marks a type as read by one function, and as described by this JSON Schema."""
    return GetPydanticSchema(
        lambda *_: core_schema.no_info_plain_validator_function(read),
        lambda *_: dict(json_schema),
    )


def _remembering(read: Callable[[Any], object]) -> Callable[[Any], object]:
    """A large game spells the same few names, counts and delays over and over."""
    cached = lru_cache(maxsize=16_384)(read)

    def read_again(value: object) -> object:
        small = type(value) is int or (type(value) is str and len(value) < 64)
        return cached(value) if small else read(value)

    return read_again


def choice(what: str, *words: str, or_else: str = "") -> GetPydanticSchema:
    """One of the words. `or_else` describes the other forms that the value may take."""
    allowed = listed((*words, or_else) if or_else else words)

    def read(value: object) -> str:
        if not isinstance(value, str):
            raise ValueError(f"expected {allowed}, not {show(value)}")
        if value not in words:
            if or_else and not nearest(value, words):
                raise ValueError(f"unknown {what} {show(value)}; expected {allowed}")
            raise ValueError(unknown(what, value, words))
        return value

    return spelled(read, enum=list(words))


def whole(least: int, most: int = limits.MOST_WHOLE) -> GetPydanticSchema:
    read = partial(read_whole, least=least, most=most)
    return spelled(read, type="integer", minimum=least, maximum=most)


def _range(read: Callable[[Any], Span]) -> GetPydanticSchema:
    return spelled(
        _remembering(read), type=["number", "string"], pattern="[0-9]", examples=[3, "2-4"]
    )


def _duration(read: Callable[[Any], object], example: str) -> GetPydanticSchema:
    return spelled(
        _remembering(read), type="string", pattern=r"[0-9]\s*[A-Za-z]+\s*$", examples=[example]
    )


def _numbers(least: int, most: int) -> Document:
    return {"type": "array", "items": {"type": "number"}, "minItems": least, "maxItems": most}


FLAT_POINT = _numbers(2, 3)
GEO_POINT = {
    "type": "object",
    "properties": {
        "lat": {"type": "number", "minimum": -90, "maximum": 90, "description": "Degrees north."},
        "lon": {"type": "number", "minimum": -180, "maximum": 180, "description": "Degrees east."},
    },
    "required": ["lat", "lon"],
    "additionalProperties": False,
}
_SCALAR = ["string", "number", "boolean"]

Name = Annotated[
    str,
    spelled(_remembering(read_name), type=["string", "number"], pattern=r"^\S+$"),
    KeepsSpelling(),
]
Text = Annotated[str, spelled(read_text, type=_SCALAR), KeepsSpelling()]
Paths = Annotated[
    tuple[Text, ...],
    spelled(read_paths, type=["string", "array"], items={"type": "string"}),
    KeepsSpelling(),
]
Number = Annotated[float, spelled(read_number, type="number")]
Amount = Annotated[float, spelled(read_amount, type="number", minimum=0)]
Whole = Annotated[int, spelled(read_whole, type="integer", minimum=0, maximum=limits.MOST_WHOLE)]
Count = Annotated[Span, _range(partial(read_span, read_end=read_whole))]
Heading = Annotated[Span, _range(read_span)]
Radius = Annotated[Span, _range(read_radius)]
Duration = Annotated[int, _duration(times.read_duration, "10m")]
PositiveDuration = Annotated[int, _duration(read_positive_duration, "10m")]
Delay = Annotated[Span, _duration(read_duration_span, "30m-1h")]
Interval = Annotated[Span, _duration(partial(read_duration_span, least=times.SECOND), "5m-10m")]
Lifetime = Annotated[Span, _duration(partial(read_duration_span, least=1), "30m-1h")]
TimeOfDay = Annotated[int, spelled(times.read_time_of_day, type="string", examples=["08:00"])]
WindowValue = Annotated[Window, spelled(times.read_window, type="string", examples=["22:00-06:00"])]
FirstDate = Annotated[datetime, spelled(times.read_date, type="string", examples=["2027-10-24"])]
LastDate = Annotated[datetime, spelled(partial(times.read_date, day_ends=True), type="string")]
TimeZone = Annotated[str, spelled(read_time_zone, type="string", examples=["Europe/Vienna"])]
CronLine = Annotated[str, spelled(read_cron, type="string", examples=["0 20 * * SAT"])]
PointValue = Annotated[Point, spelled(read_point, anyOf=[FLAT_POINT, GEO_POINT])]
Band = Annotated[tuple[float, float], spelled(read_band, **_numbers(2, 2))]
FactValue = Annotated[bool | float | str, spelled(read_fact, type=_SCALAR)]
Props = Annotated[
    Document,
    spelled(read_props, type="object"),
    Longest(limits.MOST_PROPS_BYTES, limits.TOO_LARGE_PROPS),
]

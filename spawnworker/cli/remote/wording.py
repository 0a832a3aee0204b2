"""The API's times, positions and objects, in words for a terminal."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from msgspec import to_builtins

from spawnworker.cli.output import counted, print_json, print_table, say
from spawnworker.client import GameObject, Json

_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1))


def local_time(time: str, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromisoformat(time).astimezone().strftime(pattern)


def relative(time: str | None) -> str | None:
    """Such as "in 4m12s" or "2h5m ago"."""
    if time is None:
        return None
    ahead = round((datetime.fromisoformat(time) - datetime.now(UTC)).total_seconds())
    if not ahead:
        return "now"
    rest, parts = abs(ahead), list[str]()
    for unit, seconds in _UNITS:
        amount, rest = divmod(rest, seconds)
        if amount or parts:
            parts.append(f"{amount}{unit}" if amount else "")
    length = "".join(parts[:2])
    return f"in {length}" if ahead > 0 else f"{length} ago"


def compact(data: object) -> str:
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def first_few(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if names[most:] else ""
    return ", ".join(names[:most]) + rest


def whereabouts(found: Json) -> str:
    """The scene, place, position and parent of an object or event, as far as it has them."""
    at = found.get("at")
    numbers = (round(n, 6) for n in at.values()) if isinstance(at, dict) else _rounded(at or ())
    parts = (
        "/".join(filter(None, (found.get("scene"), found.get("place")))),
        at and f"({', '.join(map(str, numbers))})",
        found.get("parent") and f"inside {found['parent']}",
    )
    return " ".join(filter(None, parts))


def print_objects(objects: Iterable[GameObject]) -> None:
    print_table(("id", "type", "where", "from", "expires"), _rows(objects, depth=0))


def print_placed(objects: list[GameObject], as_json: bool, otherwise: str) -> None:
    """The answer to a command that places objects."""
    if as_json:
        print_json({"objects": to_builtins(objects)})
    elif objects:
        print_objects(objects)
        say(f"Placed {counted(len(objects), 'object')}.")
    else:
        say(f"Placed nothing. {otherwise}")


def _rounded(numbers: Iterable[float]) -> Iterator[float]:
    return (round(number, 2) for number in numbers)


def _rows(objects: Iterable[GameObject], depth: int) -> Iterator[tuple[object, ...]]:
    for each in objects:
        where = whereabouts(to_builtins(each)) or None
        origin = each.spawner or f"({each.created_by})"
        yield each.id, "  " * depth + each.type, where, origin, relative(each.expires_at)
        yield from _rows(each.contents, depth + 1)

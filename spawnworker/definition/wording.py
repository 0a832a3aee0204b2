"""The phrases that error messages share."""

import re
from collections.abc import Collection, Iterable
from unicodedata import normalize

from spawnworker.definition.limits import MOST_NAME_LENGTH
from spawnworker.definition.scalars import spell_plain

_LONGEST_QUOTE = 60
_MOST_LISTED = 16
_OPPOSITES = [
    {"least", "most"},
    {"min", "max"},
    {"above", "below"},
    {"before", "after"},
    {"fewer", "more"},
    {"enabled", "disabled"},
]


def show(value: object) -> str:
    """A user's value, short and safe to print."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None:
        return "an empty value"
    if isinstance(value, str):
        return repr(value if len(value) <= _LONGEST_QUOTE else value[:_LONGEST_QUOTE] + "...")
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return spell_plain(value) if isinstance(value, int | float) else f"a {type(value).__name__}"


def listed(words: Iterable[str], last: str = "or") -> str:
    *first, final = words
    return f"{', '.join(first)} {last} {final}" if first else final


def nearest(word: str, known: Collection[str]) -> str | None:
    """The known word that this one most likely misspells."""
    from rapidfuzz import fuzz, process  # Only a mistake needs it loaded.

    word = word[:MOST_NAME_LENGTH]
    matches = process.extract(
        word, iter(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60, limit=5
    )
    return next((match for match, *_ in matches if _may_mean(word, match)), None)


def _may_mean(word: str, other: str) -> bool:
    """Shared letters are not enough: `labels` is no slip for `players`, nor `path` for `at`."""
    from rapidfuzz.distance import OSA

    one, two = (normalize("NFC", each).casefold() for each in (word, other))
    parts, other_parts = (set(re.split(r"[\W_]+", each)) for each in (one, two))
    if any({a, b} in _OPPOSITES for a in parts - other_parts for b in other_parts - parts):
        return False
    shorter, longer = sorted((one, two), key=len)
    is_part = len(shorter) > 2 and (longer.startswith(shorter) or longer.endswith(shorter))
    most_edits = max(2 if one[:1] == two[:1] else 1, len(longer) * 2 // 5)
    return is_part or OSA.distance(one, two) <= most_edits


def unknown(what: str, word: str, known: Collection[str]) -> str:
    """Says that there is no such key or name, and what could be meant."""
    text = f"unknown {what} {show(word)}"
    if match := nearest(word, known):
        looks_the_same = normalize("NFC", word) == normalize("NFC", match)
        aside = ", whose accents are encoded another way" * looks_the_same
        return f"{text}; did you mean {show(match)}{aside}?"
    if 0 < len(known) <= _MOST_LISTED:
        return f"{text}; expected {listed(known)}"
    return text


def counted(number: int, noun: str) -> str:
    """Such as "1 object" or "32,408 objects"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

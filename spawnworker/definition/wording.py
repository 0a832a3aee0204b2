"""The phrases that error messages share."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from spawnworker.definition.limits import MOST_NAME_LENGTH
from spawnworker.definition.scalars import spell_plain

_LONGEST_QUOTE = 60
_MOST_LISTED = 16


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

    match = process.extractOne(
        word[:MOST_NAME_LENGTH],
        iter(known),
        scorer=fuzz.ratio,
        processor=str.casefold,
        score_cutoff=60.5,  # At 60, `lon` passes for `polygon`.
    )
    return match[0] if match else None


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

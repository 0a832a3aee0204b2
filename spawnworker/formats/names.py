"""Turning other systems' names into ours."""

import re
import unicodedata
from functools import lru_cache

from spawnworker.definition.limits import MOST_NAME_LENGTH

_NOT_IN_A_NAME = re.compile(r"[^\w.-]")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def to_name(text: str) -> str:
    """The nearest valid name, which is empty if the text has nothing to make one of."""
    text = unicodedata.normalize("NFC", text.strip())  # macOS takes accents in file names apart.
    name = _NOT_IN_A_NAME.sub(_keep_marks, text)[:MOST_NAME_LENGTH]
    return name if name.strip(".") else ""


def _keep_marks(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] == "M" else "_"


def suffixed(name: str, suffix: str) -> str:
    ending = f"-{suffix[: MOST_NAME_LENGTH // 2]}" if suffix else ""
    return name[: MOST_NAME_LENGTH - len(ending)] + ending


class Names:
    """Hands out each name once, and numbers those that are asked for again."""

    def __init__(self) -> None:
        self._last_number: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._last_number:
            self._last_number[wanted] += 1
            name = suffixed(wanted, str(self._last_number[wanted]))
        self._last_number[name] = 1
        return name


@lru_cache(maxsize=1024)
def snake_case(word: str) -> str:
    return _WORD_START.sub("_", word).lower()


def camel_case(word: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])(?=[a-z])", lambda found: found[1].upper(), word)

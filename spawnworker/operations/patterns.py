"""Patterns of names: `*` stands for any characters, and `?` for one."""

import re
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator

from spawnworker.definition.values import read_name
from spawnworker.definition.wording import show


def read_pattern(text: str) -> str:
    try:
        read_name(re.sub(r"[*?]", "x", text))
    except ValueError:
        raise ValueError(
            f"{show(text)} is not a pattern: use a name, with * for any characters and ? for one"
        ) from None
    return text


def matches(pattern: str | None, name: str) -> bool:
    """With no pattern, every name matches."""
    return pattern is None or fnmatchcase(name, pattern)


def like_pattern(pattern: str | None) -> str:
    """The same, for SQL's LIKE."""
    return (pattern or "*").replace("_", r"\_").replace("*", "%").replace("?", "_")


Pattern = Annotated[str, AfterValidator(read_pattern)]

"""What an unquoted word means in YAML 1.2: `no`, `12:30` and `2027-10-24` are text."""

import math
import re

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for value, spellings in [
        (None, ("", "~", "null", "Null", "NULL")),
        (True, ("true", "True", "TRUE")),
        (False, ("false", "False", "FALSE")),
        (math.nan, (".nan", ".NaN", ".NAN")),
        (math.inf, (".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF")),
        (-math.inf, ("-.inf", "-.Inf", "-.INF")),
    ]
    for spelling in spellings
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})"
    r"|(?P<prefixed>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,300})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)


def read_plain(text: str) -> Scalar:
    if not (number := _NUMBER.fullmatch(text)):
        return _WORDS.get(text, text)
    if number.lastgroup is None:
        return float(text)
    return int(text, 10 if number.lastgroup == "decimal" else 0)


def spell_plain(value: float | bool | None) -> str:
    """The usual spelling of a value that is not text."""
    return "null" if value is None else str(value).lower()

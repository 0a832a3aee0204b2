"""A fact's value as it is typed in a form."""

from contextlib import suppress

import msgspec


def read_fact(text: str) -> bool | float | str:
    """True, false and numbers are themselves. Anything else is text, as is all in quotes."""
    spelled = text.lower() if text.lower() in ("true", "false") else text
    with suppress(msgspec.DecodeError):
        value: bool | float | str = msgspec.json.decode(spelled, type=bool | int | float | str)
        return value
    return text


def spell_fact(value: bool | float | str) -> str:
    """What reads back as the same value. Text is quoted only if it must be."""
    if (
        isinstance(value, str)
        and value.isprintable()
        and value
        and read_fact(value.strip()) == value
    ):
        return value
    return msgspec.json.encode(value).decode()

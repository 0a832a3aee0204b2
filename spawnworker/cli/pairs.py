"""Options such as `--fact storm=true`."""

import json
import math
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]


def read_value(text: str) -> Any:
    """`true`, `3` and `null` mean what they do in JSON. Anything else is text."""
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false", "null") else text)
    except (ValueError, RecursionError):
        return text
    return text if isinstance(value, float) and not math.isfinite(value) else value


def pairs_option(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """An option such as `--fact NAME=VALUE`, which may be repeated and gives a dict."""

    def gather(
        ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
    ) -> dict[str, Any]:
        gathered: dict[str, Any] = {}
        for text in texts:
            keys, equals, value = text.partition("=")
            *outer, key = (part.strip() for part in keys.split(":"))
            if not (equals and key) or len(outer) != metavar.count(":"):
                raise click.BadParameter(f"{text!r} is not {metavar}.")
            holder = gathered.setdefault(outer[0], {}) if outer else gathered
            if key in holder:
                raise click.BadParameter(f"{keys!r} is given twice.")
            holder[key] = read_value(value.strip())
        return gathered

    return click.option(flag, name, multiple=True, metavar=metavar, callback=gather, help=help)

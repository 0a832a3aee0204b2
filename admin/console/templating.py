"""The filters and functions that templates use."""

import json
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, g, request, url_for

from spawnworker.definition.values import spell_duration
from spawnworker.operations.health import check
from spawnworker_admin.console import assets
from spawnworker_admin.context import current_backend

# The top bar: its text, the endpoint, and the least role that sees it.
SECTIONS = (
    ("Fleet", "console.fleet.games", "viewer"),
    ("People", "console.people.everyone", "admin"),
    ("Audit log", "console.audit.everything", "admin"),
    ("API", "console.reference.api", "viewer"),
)


def configure(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(
        number=number, counted=counted, words=words, duration=spell_duration, json=spell_json
    )
    jinja.globals.update(
        asset=assets.url,
        health=lambda: check(current_backend()),
        may=lambda role: g.actor.may(role),
        sections=sections,
        tile_server=tile_server,
        url_with=url_with,
    )


def number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{0 if value >= 10 else 1}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(code: str) -> str:
    return code.replace("_", " ")


def spell_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def sections() -> list[tuple[str, str, bool]]:
    """Each link's text and URL, and whether this page is under it."""
    links = [(text, url_for(endpoint)) for text, endpoint, role in SECTIONS if g.actor.may(role)]
    current = max((url for _, url in links if request.path.startswith(url)), key=len, default="")
    return [(text, url, url == current) for text, url in links]


def tile_server() -> tuple[str, str]:
    settings = current_backend().settings
    return settings.tile_server or "", settings.tile_attribution


def url_with(**changes: object) -> str:
    """This page's URL with some of its query changed. Blank values are left out."""
    query = {key: value for key, value in (request.args.to_dict() | changes).items() if value}
    return f"{request.script_root}{quote(request.path)}?{urlencode(query)}".removesuffix("?")

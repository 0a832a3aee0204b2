"""The filters and functions that templates use."""

import json
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, g, request, url_for
from spawnworker_admin.console import assets
from spawnworker_admin.console.reasons import REASONS
from spawnworker_admin.context import current_backend

from spawnworker.definition.calendar import to_ms
from spawnworker.definition.wording import counted
from spawnworker.engine.model.views import Gauge
from spawnworker.engine.queries.instance import RateInForce
from spawnworker.operations.upkeep.health import health

# The top bar: its text, the endpoint, and the least role that sees it.
SECTIONS = (
    ("Fleet", "console.fleet.games", "viewer"),
    ("People", "console.people.everyone", "admin"),
    ("Audit log", "console.audit.everything", "admin"),
    ("API", "console.reference.api", "viewer"),
)

_CLOCKS_DIFFER_BY = 2000  # ms: rates are timed by the database


def configure(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(
        number=number,
        counted=counted,
        percent=percent,
        words=words,
        reached_first=reached_first,
        prevailing=prevailing,
        sentence=sentence,
        json=spell_json,
        plain=plain,
        ms=milliseconds,
    )
    jinja.globals.update(
        is_planned=is_planned,
        REASONS=REASONS,
        asset=assets.url,
        health=lambda: health(current_backend()),
        may=lambda role: g.actor.may(role),
        now=now,
        sections=sections,
        tile_server=tile_server,
        url_with=url_with,
    )


def now() -> int:
    return time.time_ns() // 1_000_000


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}"


def percent(share: float) -> str:
    return f"{share * 100:.3g}%"


def words(code: str) -> str:
    return code.replace("_", " ")


def sentence(message: str) -> str:
    """With a capital, unless it begins with a name that was typed or is in the URL."""
    names = [*request.values.values(), *(request.view_args or {}).values()]
    if message.partition(" ")[0].rstrip(":,") in (str(name).strip() for name in names):
        return message
    return message[:1].upper() + message[1:]


def is_planned(rate: RateInForce) -> bool:
    return rate.start is not None and milliseconds(rate.start) > now() + _CLOCKS_DIFFER_BY


def prevailing(rates: Sequence[RateInForce]) -> list[RateInForce]:
    """Those that have begun, and do not give way to an earlier one for the same scene and type."""
    begun = [rate for rate in reversed(rates) if not is_planned(rate)]
    return list({(rate.scene, rate.type): rate for rate in begun}.values())[::-1]


def reached_first(gauges: Sequence[Gauge]) -> list[Gauge]:
    return sorted(gauges, key=lambda gauge: gauge.found < gauge.most)


def spell_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def plain(value: Any) -> str:
    """JSON for reading at a glance: without its quotes and brackets."""
    if isinstance(value, dict):
        return ", ".join(f"{words(key)} {plain(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return value if isinstance(value, str) else spell_json(value)


def milliseconds(moment: int | str | datetime) -> int:
    if isinstance(moment, int):
        return moment
    return to_ms(datetime.fromisoformat(moment) if isinstance(moment, str) else moment)


def sections() -> list[tuple[str, str, bool]]:
    """Each link's text and URL, and whether this page is under it."""
    links = [(text, url_for(endpoint)) for text, endpoint, role in SECTIONS if g.actor.may(role)]
    current = max((url for _, url in links if request.path.startswith(url)), key=len, default="")
    return [(text, url, url == current) for text, url in links]


def tile_server() -> tuple[str, str]:
    settings = current_backend().settings
    return settings.tile_url or "", settings.tile_attribution


def url_with(path: str | None = None, /, **changes: object) -> str:
    """This page's URL with its path or some of its query changed. Blank values are left out."""
    query = {key: value for key, value in (request.args.to_dict() | changes).items() if value}
    path = path or request.script_root + quote(request.path)
    return f"{path}?{urlencode(query)}".removesuffix("?")

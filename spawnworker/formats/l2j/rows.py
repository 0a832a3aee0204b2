"""One `<npc>` row, read by itself."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from math import gcd

from lxml import etree

from spawnworker.definition.limits import LONGEST_DURATION
from spawnworker.definition.model import Document, NextMatch, Span
from spawnworker.definition.times import SECOND
from spawnworker.definition.wording import listed, show
from spawnworker.formats.account import Origin
from spawnworker.formats.l2j.hints import read_hints
from spawnworker.formats.l2j.patterns import to_cron
from spawnworker.formats.l2j.props import add_element_props, attribute_props
from spawnworker.formats.l2j.territories import Ground
from spawnworker.formats.markup import Element, XmlNode, attributes

ANY_HEADING = Span(0, 65535)

_DAY = 86_400
_UNITS = {
    "sec": 1,
    "min": 60,
    "hour": 3600,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 30 * _DAY,
    "year": 365 * _DAY,
}
_TIME = re.compile(rf"([-+]?\d{{1,12}}(?:\.\d{{1,9}})?)\s*(?:({'|'.join(_UNITS)})(?:ond|ute)?s?)?")
_USED = frozenset(
    {"id", "count", "x", "y", "z", "heading", "zone", "periodofday"}
    | {"respawndelay", "respawntime", "respawnrandom", "respawnpattern"}
)


@dataclass(slots=True)
class SpawnRow:
    origin: Origin
    npc: int
    count: int
    respawn: Span | NextMatch | None
    spots: list[list[int]]  # Where it stands, each equally likely. Empty in a territory.
    heading: int | None  # None is random.
    zone: str | None
    period: str | None
    props: Document
    comment: str | None = None
    hints: Document = field(default_factory=dict)
    # These follow from what is around the row.
    ground: Ground | None = None
    switched_off_in: str | None = None  # The name of its group, if that is off by default.


def read_row(node: XmlNode) -> SpawnRow:
    npc, count = node.whole("id"), node.whole("count")
    if npc is None:
        node.require("id")
    elif npc < 0:
        node.wrong("id", "0 or more")
    if count is not None and count < 0:
        node.wrong("count", "0 or more")
    period = node.choice("periodOfDay", ("day", "night", "none", "all"))
    spot = _spot(node)
    row = SpawnRow(
        origin=node.origin,
        npc=npc or 0,
        count=1 if count is None else count,
        respawn=_respawn(node),
        spots=[spot] if spot else [],
        heading=_heading(node),
        zone=node.text("zone"),
        period=period if period in ("day", "night") else None,
        props=attribute_props(node, _USED),
        comment=_comment(node.element),
    )
    if len(node.element):
        row.hints = read_hints(node)
        row.props = row.hints.get("props", {}) | row.props
        for child in node:
            if child.tag == "locations":
                _read_locations(child, row)
            else:
                add_element_props(row.props, child)
    return row


def _spot(node: XmlNode) -> list[int] | None:
    x, y, z = node.whole("x"), node.whole("y"), node.whole("z")
    if x is None or y is None:
        if x is not None or y is not None:
            node.require("x", "y")
        return None
    if x == y == 0:
        return None
    return [x, y] if z is None else [x, y, z]


def _heading(node: XmlNode) -> int | None:
    heading = node.whole("heading")
    return None if heading is None or heading == -1 else heading % (ANY_HEADING.high + 1)


def _respawn(node: XmlNode) -> Span | NextMatch | None:
    if pattern := node.text("respawnPattern"):
        return _next_match(pattern, node)
    try:
        return _delay(
            node.text("respawnDelay"), node.text("respawnTime"), node.text("respawnRandom")
        )
    except ValueError as error:
        node.error(str(error))
        return None


def _next_match(pattern: str, node: XmlNode) -> NextMatch | None:
    for key in filter(node.text, ("respawnDelay", "respawnTime", "respawnRandom")):
        node.account.remark("passed over", node.origin, f"{key}, beside a respawnPattern")
    try:
        return NextMatch(to_cron(pattern))
    except ValueError as error:
        node.error(f"the respawnPattern {show(pattern)} has no exact cron line: {error}")
        return None


@lru_cache(maxsize=4096)
def _delay(flat: str | None, timed: str | None, random: str | None) -> Span | None:
    """The flat dialect counts seconds; the grouped one has a `respawnTime`, and units."""
    delay = _seconds("respawnDelay", flat, needs_unit=False)
    spread = abs(_seconds("respawnRandom", random, needs_unit=bool(timed)))
    if timed:
        time = _seconds("respawnTime", timed, needs_unit=True)
        if delay and delay != time:
            raise ValueError("respawnDelay and respawnTime disagree: keep one of them")
        delay = time
    if delay <= 0:
        return None
    if (delay + spread) * SECOND > LONGEST_DURATION:
        raise ValueError("the respawn delay is longer than 100 years")
    return Span(max(1, delay - spread) * SECOND, (delay + spread) * SECOND)


def _seconds(key: str, text: str | None, *, needs_unit: bool) -> int:
    if not text:
        return 0
    match = _TIME.fullmatch(text.lower())
    if not match or (seconds := round(float(match[1]) * _UNITS[match[2] or "sec"], 3)) % 1:
        expected = f"a number of whole seconds, or a number and {listed(_UNITS)}"
    elif needs_unit and seconds > 0 and not match[2]:
        expected = "a time with a unit, such as 60sec or 36hour"
    else:
        return int(seconds)
    raise ValueError(f"{key} must be {expected}, not {show(text)}")


def _read_locations(locations: XmlNode, row: SpawnRow) -> None:
    """A row may list several spots with a chance each. Likelier ones are repeated."""
    nodes = list(locations)
    if row.spots or not nodes:  # Its own coordinates come first.
        row.props["locations"] = [attributes(node.element) for node in nodes]
        return
    chances = []
    for node in nodes:
        node.require("x", "y", "z")
        chances.append(1 if (chance := node.number("chance")) is None else chance)
        if chances[-1] < 0:
            node.wrong("chance", "0 or more")
    if min(chances) < 0 or not any(chances):
        locations.error("no location can be drawn with these chances")
        return

    total = sum(chances)
    shares = [chance and max(1, round(100 * chance / total)) for chance in chances]
    common = gcd(*map(int, shares))
    for node, share in zip(nodes, shares, strict=True):
        row.spots += [[node.whole(key) or 0 for key in "xyz"]] * (int(share) // common)
    headings = {_heading(node) for node in nodes}
    if len(headings) > 1 or len(set(chances)) > 1:
        row.props["locations"] = [attributes(node.element) for node in nodes]
    if headings != {None}:
        row.heading = headings.pop() if len(headings) == 1 else None


def _comment(row: Element) -> str | None:
    """The comment on the row's line. Line numbers won't do: libxml2 blurs those past 65,535."""
    comment = _next_on_line(row)
    if comment is None and len(row) and "\n" not in (row.text or ""):
        comment = row[0]
    elif comment is None and (before := row.getprevious()) is not None:
        earlier = before.getprevious()
        starts_line = earlier is None or _next_on_line(earlier) is None
        comment = before if starts_line and _next_on_line(before) is row else None
    if not isinstance(comment, etree._Comment):
        return None
    text = " ".join((comment.text or "").split())
    return None if not text or "<" in text else text


def _next_on_line(element: Element) -> Element | None:
    return None if "\n" in (element.tail or "") else element.getnext()

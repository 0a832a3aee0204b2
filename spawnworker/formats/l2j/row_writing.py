"""Writing a rule as an `<npc>` row."""

from spawnworker.definition.model import Area, Document, NextMatch, Rule, Span
from spawnworker.definition.times import SECOND
from spawnworker.definition.wording import listed
from spawnworker.formats.account import Account
from spawnworker.formats.l2j.patterns import to_pattern
from spawnworker.formats.l2j.props import write_props
from spawnworker.formats.l2j.rows import ANY_HEADING, read_row
from spawnworker.formats.l2j.shapes import whole_numbers
from spawnworker.formats.markup import Element, XmlNode, add, fill


def spots_of(area: Area) -> list[list[int]]:
    """The points of an area that is nothing but points."""
    members = area.one_of or (area,)
    if area.z or area.excepts:
        return []
    if any(not each.at or each.radius or each.z or each.excepts for each in members):
        return []
    if any(len(each.at or ()) < 3 for each in members):
        raise ValueError("a point without a height; write it as [x, y, z]")
    return [whole_numbers(each.at or ()) for each in members]


def write_row(
    parent: Element, rule: Rule, spots: list[list[int]], props: Document, grouped: bool
) -> Element:
    """Raises ValueError, with what it is, for something that a row cannot say."""
    heading = _heading(rule.heading)
    has_locations = len(spots) > 1
    if not has_locations and spots and spots[0][:2] == [0, 0]:
        raise ValueError("the point 0, 0, which stands for no position")
    row = add(
        parent,
        "npc",
        {
            "id": rule.type,
            **dict(zip("xyz", spots[0] if len(spots) == 1 else (), strict=False)),
            "heading": heading,
            "count": None if rule.keep == 1 else rule.keep,
            **_respawn(rule.respawn, grouped),
        },
    )
    if not (props or has_locations):
        return row

    locations = props.get("locations")
    if has_locations and locations is None:
        chance = {"chance": round(100 / len(spots), 6)}
        facing = {} if heading is None else {"heading": heading}
        locations = [dict(zip("xyz", spot, strict=False)) | facing | chance for spot in spots]
    try:
        write_props(row, {key: value for key, value in props.items() if key != "locations"})
        if locations is not None:
            fill(add(row, "locations"), {"location": locations})
    except ValueError:
        raise ValueError("props with names or characters that XML does not allow") from None

    account = Account()
    read = read_row(XmlNode(row, "", account))
    if lost := [key for key, value in props.items() if read.props.get(key, ()) != value]:
        raise ValueError(f"the props {listed(lost, 'and')} as they are")
    if account.problems or (read.spots, read.heading) != (spots, heading):
        raise ValueError("these points with this heading and these props")
    return row


def _heading(heading: Span | None) -> int | None:
    if heading is None or heading == ANY_HEADING:
        return None
    if heading.low != heading.high or heading.low % 1 or not 0 <= heading.low <= ANY_HEADING.high:
        raise ValueError("a heading other than a whole number from 0 to 65535, or all of those")
    return int(heading.low)


def _respawn(respawn: Span | NextMatch | None, grouped: bool) -> Document:
    if respawn is None:
        return {}
    if isinstance(respawn, NextMatch):
        if not grouped:
            raise ValueError("a respawn by cron in the flat dialect")
        return {"respawnPattern": to_pattern(respawn.cron)}
    low, high = respawn.low // SECOND, respawn.high // SECOND
    # L2J never goes below one second, so a range that starts there needs no exact middle.
    if not low or respawn != (low * SECOND, high * SECOND) or (low > 1 and (low + high) % 2):
        raise ValueError("a respawn that is not d ± r in whole seconds, 1s or more")
    delay = (low + high) // 2
    key, unit = ("respawnTime", "sec") if grouped else ("respawnDelay", "")
    spread = f"{high - delay}{unit}" if high > delay else None
    return {key: f"{delay}{unit}", "respawnRandom": spread}

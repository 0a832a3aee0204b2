"""The attributes and child elements that describe a thing or a spawn, as the keys of a rule."""

from spawnworker.definition.model import Document
from spawnworker.formats.markup import (
    XmlNode,
    attributes,
    descendants,
    describe,
    spelled_tag,
    text_of,
)
from spawnworker.formats.names import snake_case, to_name

DIFFICULTIES = ("Creative", "Easy", "Normal", "Stationeer")
THINGS = {"item": "item", "dynamicthing": "item", "structure": "structure"}
CONTENTS = frozenset({*THINGS, "spawn", "worldatmosphere", "positionlist"})

_FLAGS = ("HideInStartScreen", "ExpandInStartScreen", "ShowDeepStartScreenTooltip")
_USED = frozenset(map(str.lower, ("Id", "Event", "SlotIndex", "SlotId", "SlotClass", *_FLAGS)))
_KNOWN = ("startscreenheader", "showinspawnmenu", "description", "survivalproperty")
_ACTIONS = {
    action.lower(): action
    for action in (
        *("Logic", "BuildState", "Interaction", "MovePlayer", "Gene", "Quantity"),
        *("Percent", "Reagents", "Charge", "Gas", "SourceCode"),
    )
}
_COLORS = {
    spelling.lower(): f"Color{color}"
    for color in (
        *("Blue", "Gray", "Green", "Orange", "Red", "Yellow"),
        *("White", "Black", "Brown", "Khaki", "Pink", "Purple"),
    )
    for spelling in (color, f"Color{color}")
}
_COMPARISONS = {
    "Less": "below",
    "EqualOrLess": "at_most",
    "Equal": "is",
    "EqualOrGreater": "at_least",
    "Greater": "above",
}
_ORIGINS = {"None": "centre", "Random": "inside", "Radius": "edge", "Radial": "edge"}


def read_details(node: XmlNode) -> Document:
    """Those of `slot`, `where`, `only_if` and `props` that the element has."""
    details: Document = {"slot": _slot(node), "where": None, "only_if": [], "props": {}}
    props = details["props"]
    for flag in _FLAGS:
        if (value := node.flag(flag)) is not None:
            props[snake_case(flag)] = value
    for name, value in node.others(_USED).items():
        if name.lower() not in _KNOWN:
            node.account.unknown(node.origin, f"the attribute {name}")
        props[snake_case(name)] = value

    seen = set()
    for child in node:
        if child.tag in ("name", "color", "spawnposition"):
            if child.tag in seen:
                child.error(f"<{spelled_tag(child.element)}> is given twice")
            seen.add(child.tag)
        if child.tag not in CONTENTS:
            _add_detail(details, child, is_thing=node.tag != "spawn")
    return {key: value for key, value in details.items() if value}


def _slot(node: XmlNode) -> Document:
    index = node.whole("SlotIndex")
    slot = {
        # The game's own default of -1 asks for no slot.
        "index": None if index == -1 else index,
        "id": to_name(node.text("SlotId") or "") or None,
        "class": to_name(node.text("SlotClass") or "") or None,
    }
    return {key: value for key, value in slot.items() if value is not None}


def _add_detail(details: Document, node: XmlNode, *, is_thing: bool) -> None:
    props = details["props"]
    if node.tag == "species":
        details["only_if"].append({"species": read_id(node)})
    elif node.tag == "difficulty":
        node.require("Id")
        comparison = _COMPARISONS[node.choice("Compare", _COMPARISONS) or "EqualOrGreater"]
        level = node.choice("Id", DIFFICULTIES)
        details["only_if"].append(
            {"difficulty": level if comparison == "is" else {comparison: level}}
        )
    elif node.tag == "name":
        key = "name" if is_thing else "spawn_name"
        names = {
            key: node.text("Value") or text_of(node.element).strip(),
            f"{key}_key": node.text("Key"),
        }
        props |= {key: value for key, value in names.items() if value}
    elif node.tag == "color":
        node.require("Id")
        color = node.text("Id") or ""
        props["color"] = _COLORS.get(color.lower(), color)
    elif node.tag == "spawnposition":
        details["where"] = _position(node, props)
    elif descendants(node.element, CONTENTS):
        node.error(f"things do not belong in <{spelled_tag(node.element)}>")
    elif node.tag in _ACTIONS:
        props.setdefault("actions", []).append({_ACTIONS[node.tag]: describe(node.element)})
    else:
        tag = spelled_tag(node.element)
        if node.tag not in _KNOWN:
            text = f"the element <{tag}> is unknown, and has no effect on what spawns"
            node.account.remark("kept in props", node.origin, text)
        props.setdefault("elements", []).append({tag: describe(node.element)})


def _position(node: XmlNode, props: Document) -> Document:
    rule = node.choice("Rule", (*_ORIGINS, "Explicit")) or "None"
    offset: list[float] = [0, 0, 0]
    seen = set()
    for child in node:
        if child.tag not in ("offset", "rotation"):
            child.error(f"expected <Offset> or <Rotation>, not <{spelled_tag(child.element)}>")
        elif child.tag in seen:
            child.error(f"<{spelled_tag(child.element)}> is given twice")
        elif child.tag == "offset" and rule == "Explicit":
            offset = _point(child)
        elif child.tag == "offset" or rule in ("None", "Explicit"):
            props[child.tag] = _vector(child)
        else:
            text = f"<Rotation> has no effect with the rule {rule}"
            child.account.remark("passed over", child.origin, text)
        seen.add(child.tag)
    if strays := node.others({"rule"}):
        node.error(f"<SpawnPosition> has only the attribute Rule, not {', '.join(strays)}")
    return {"at": offset} if rule == "Explicit" else {"origin": _ORIGINS[rule]}


def _vector(node: XmlNode) -> dict[str, float]:
    """Unity writes one as attributes or as child elements, and leaves out zeros."""
    vector = {axis: node.number(axis) or 0 for axis in "xyz"}
    for axis in node:
        if axis.tag in vector and type(value := describe(axis.element)) in (int, float):
            vector[axis.tag] = value
        else:
            axis.error("expected a number in <x>, <y> or <z>")
    if strays := node.others(vector.keys()):
        node.error(f"expected x, y and z, not {', '.join(strays)}")
    return vector


def _point(node: XmlNode) -> list[float]:
    vector = _vector(node)
    return [vector["x"], vector["z"], vector["y"]]  # The game's height is y.


def read_pool(node: XmlNode) -> Document:
    """A `<PositionList>` puts `Count` things on as many of its transforms."""
    node.require("Count")
    spots = []
    for transform in node:
        positions = [each for each in transform if each.tag in ("position", "offset")]
        if transform.tag == "transform" and len(positions) == 1:
            spots.append({"at": _point(positions[0])})
        else:
            transform.error("expected a <Transform> with one <Position>")
    return {
        "count": min(node.whole("Count") or 0, len(spots)),
        "where": {"spots": spots},
        "props": {"transforms": [describe(transform.element) for transform in node]},
    }


def read_id(node: XmlNode) -> str:
    node.require("Id")
    text = node.text("Id") or ""
    name = to_name(text)
    if text and not name:
        node.wrong("Id", "a name")
    elif name != text:
        node.account.remark("repaired", node.origin, f"{text!r} is now the name {name}")
    return name


def atmosphere_props(node: XmlNode) -> Document:
    gases = [{spelled_tag(child.element): describe(child.element)} for child in node]
    return {**attributes(node.element), "actions": gases}

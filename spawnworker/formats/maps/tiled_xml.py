"""Tiled's XML maps, templates and tilesets, put into the form that its JSON files have."""

from contextlib import suppress

from spawnworker.definition.problems import InvalidGame
from spawnworker.definition.values import Document, Json
from spawnworker.formats.account import Account
from spawnworker.formats.markup import Element, parse_xml

_SHAPES = ("point", "ellipse", "capsule", "text")


def read_tiled_xml(data: bytes, name: str) -> Document:
    """Numbers stay text, and each object gains its `line`. Raises InvalidGame."""
    account = Account()
    root = parse_xml(data, name, account, of_tiled=True)
    if root is None:
        raise InvalidGame(account.problems)
    return _converted(root) | {"type": root.tag}


def _converted(element: Element) -> Document:
    found: Document = dict(element.items())
    for child in element:
        match child.tag:
            case "properties":
                found["properties"] = [
                    {"name": each.get("name"), "value": _value(each)}
                    for each in child.iterfind("property")
                ]
            case "objectgroup" | "group" if element.tag != "tile":
                found.setdefault("layers", []).append(_converted(child))
            case "object" if element.tag == "template":
                found["object"] = _converted(child)
            case "object":
                found.setdefault("objects", []).append(
                    _converted(child) | {"line": child.sourceline}
                )
            case "tileset" if element.tag == "template":
                found["tileset"] = _converted(child)
            case "tileset" | "tile":
                found.setdefault(f"{child.tag}s", []).append(_converted(child))
            case "image" if element.tag == "tile":
                found |= {"imagewidth": child.get("width"), "imageheight": child.get("height")}
            case "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in child.get("points", "").split())
                found[str(child.tag)] = [{"x": x, "y": y} for x, _, y in pairs]
            case shape if shape in _SHAPES:
                found[str(shape)] = True
        child.clear()  # A large map's tree takes more memory than all that is made of it.
    return found


def _value(element: Element) -> Json:
    """A property's value. Text of several lines stands inside the element."""
    text = element.get("value", element.text or "")
    with suppress(ValueError):
        match element.get("type"):
            case "int" | "object":
                return int(text)
            case "float":
                return float(text)
            case "bool":
                return text == "true"
            case "class":
                members = element.iterfind("properties/property")
                return {each.get("name", ""): _value(each) for each in members}
            case "list":
                items = element.iterfind("item")
                return [
                    {"type": each.get("type", "string"), "value": _value(each)} for each in items
                ]
    return text

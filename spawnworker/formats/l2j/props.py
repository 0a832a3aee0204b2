"""The settings of rows and blocks that have no key of their own, to props and back."""

from spawnworker.definition.model import Document
from spawnworker.definition.values import Json
from spawnworker.definition.wording import show
from spawnworker.formats.l2j.dialects import AI_DATA_ORDER
from spawnworker.formats.markup import (
    Element,
    XmlNode,
    add,
    attributes,
    children,
    descendants,
    describe,
    fill,
    scalar,
    spelled_tag,
)
from spawnworker.formats.names import camel_case, snake_case

_KNOWN = ("ai", "chase_range", "db_name", "db_save", "group", "spawn_animation")
_KEYS = {key.replace("_", ""): key for key in _KNOWN}


def attribute_props(node: XmlNode, used: frozenset[str]) -> Document:
    props = {}
    for name, value in node.others(used).items():
        if name.lower() not in _KEYS:
            node.account.unknown(node.origin, f"the attribute {name} of <{node.tag}>")
        props[_KEYS.get(name.lower()) or snake_case(name)] = value
    return props


def add_element_props(props: Document, node: XmlNode) -> None:
    """Adds a child of a row, group or block. What `props` held before is not changed in place."""
    if node.tag == "parameters":
        props["parameters"] = _mapping(props.get("parameters")) | _parameters(node)
    elif node.tag == "minions":
        earlier = props.get("minions")
        minions = [describe(minion) for minion in children(node.element)]
        props["minions"] = earlier + minions if isinstance(earlier, list) else minions
    elif node.tag == "npc" or descendants(node.element, ("npc",)):
        node.error(f"NPCs do not belong in <{spelled_tag(node.element)}> here")
    else:
        node.account.unknown(node.origin, f"the element <{spelled_tag(node.element)}>")
        key, value = snake_case(spelled_tag(node.element)), describe(node.element)
        if key in props:
            value = [*(props[key] if isinstance(props[key], list) else [props[key]]), value]
        props[key] = value


def overlay(outer: Document, inner: Document) -> Document:
    """The inner element wins, parameter by parameter."""
    props = outer | inner
    if "parameters" in outer and "parameters" in inner:
        props["parameters"] = _mapping(outer["parameters"]) | _mapping(inner["parameters"])
    return props


def _mapping(value: Json) -> Document:
    return value if isinstance(value, dict) else {}


def _parameters(parameters: XmlNode) -> Document:
    found: Document = {}
    for node in parameters:
        node.require("name")
        if node.tag == "param":
            value = scalar(node.text("value") or "")
        else:
            details = _mapping(describe(node.element))
            value = {spelled_tag(node.element): {k: v for k, v in details.items() if k != "name"}}
        name = node.text("name") or ""
        if found.get(name, value) != value:
            text = f"the parameter {show(name)} is given twice; as in L2J, this later value holds"
            node.account.remark("note", node.origin, text)
        found[name] = value
    return found


def read_ai_data(node: XmlNode) -> Document:
    settings = {spelled_tag(child): describe(child) for child in children(node.element)}
    return attributes(node.element) | settings


def write_ai_data(parent: Element, settings: Document) -> None:
    element = add(parent, "AIData")
    for key in dict.fromkeys([*AI_DATA_ORDER, *settings]):
        if key in settings:
            fill(add(element, key), settings[key])


def write_props(row: Element, props: Document) -> None:
    """Does what it can. Whether that says all of the props shows when the row is read back."""
    for key in sorted(props, key=lambda key: key != "parameters"):
        value = props[key]
        if key == "parameters" and isinstance(value, dict):
            _write_parameters(add(row, "parameters"), value)
        elif key == "minions" and isinstance(value, list):
            fill(add(row, "minions"), {"minion": value})
        else:
            fill(row, {camel_case(key): value})


def _write_parameters(element: Element, parameters: Document) -> None:
    for name, value in parameters.items():
        if isinstance(value, dict):
            for tag, details in value.items():
                fill(add(element, tag, {"name": name}), details)
        else:
            add(element, "param", {"name": name, "value": value})

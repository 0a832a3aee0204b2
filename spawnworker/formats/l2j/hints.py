"""Labels that an export leaves for a later import, in processing instructions that L2J skips."""

import json

from lxml import etree

from spawnworker.definition.model import Document
from spawnworker.definition.values import Json
from spawnworker.formats.markup import Element, XmlNode

_TARGET = "spawnworker"
_NOT_TEXT: dict[str, tuple[type, ...]] = {"scatter": (int, float), "rule": (int,), "props": (dict,)}


def add_hints(element: Element, **hints: Json) -> None:
    if given := {key: value for key, value in hints.items() if value is not None}:
        element.insert(0, etree.PI(_TARGET, json.dumps(given).replace(">", r"\u003e")))


def read_hints(node: XmlNode) -> Document:
    for instruction in node.element.iterchildren(etree.PI):
        if isinstance(instruction, etree._ProcessingInstruction) and instruction.target == _TARGET:
            try:
                hints = json.loads(instruction.text or "")
            except (ValueError, RecursionError):
                hints = None
            if isinstance(hints, dict) and all(
                isinstance(value, _NOT_TEXT.get(key, str)) for key, value in hints.items()
            ):
                return hints
            node.error(f"the <?{_TARGET}?> instruction in this element is damaged: remove it")
    return {}

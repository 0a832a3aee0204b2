"""Where objects go: areas, places, paths, origins and spots."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import Node
from spawnworker_admin.console.editor.sentences.names import one_of, own_scene
from spawnworker_admin.console.editor.sheet import Line, Part, Sheet
from spawnworker_admin.console.editor.spellings import GEO_POINT, NUMBERS, one_a_line

SHAPES = {
    "point": "at a point",
    "circle": "in a circle or ring",
    "box": "in a box",
    "polygon": "in a polygon",
    "one_of": "in one of several areas",
}
WHERES = SHAPES | {
    "place": "at the place",
    "path": "along the path",
    "spots": "one to a spot",
    "origin": "at the origin’s",
    "player": "in the hands of the event’s player",
}
ORIGINS = ("centre", "inside", "edge")
_SPOTS = SHAPES | {"spot": "at the place"}


def start(kind: str) -> Any:
    """A new value of that kind, with its blanks empty."""
    starts: dict[str, Any] = {
        "point": {"at": ""},
        "circle": {"at": "", "radius": ""},
        "box": {"box": ["", ""]},
        "one_of": {"one_of": [{"at": "", "radius": ""}]},
        "spots": {"spots": [{"at": ""}]},
        "origin": {"origin": "inside"},
        "player": "player",
        "spot": "",
    }
    return starts.get(kind, {kind: ""})


def where(sheet: Sheet, node: Node, lead: str = "", kinds: Mapping[str, str] = WHERES) -> Line:
    kind = _kind(node, kinds)
    wording = sheet.wording(node, "placement", kind, kinds, partial(_change, node))
    line = sheet.line(node, *filter(None, [lead]), wording, *_blanks(sheet, node, kind))
    if kind in ("one_of", "spots"):
        inner, noun = (SHAPES, "area") if kind == "one_of" else (_SPOTS, "spot")
        line.below += sheet.items(node[kind], noun, partial(where, sheet, kinds=inner))
        new = start("circle" if kind == "one_of" else "point")
        line.additions.append(sheet.appender(node[kind], noun, f"Another {noun}", new))
        line.adds = ""
        if kind == "spots":
            click = sheet.appender(node[kind], "drawn", "Click one on the map", None, draws="point")
            line.additions.append(click)
    if kind in SHAPES:
        if kind != "one_of":
            sheet.areas.append(node)
        _refine(sheet, node, line)
    return line


def gist(sheet: Sheet, node: Node) -> str:
    """A few words for a folded rule, whose area is on the map all the same."""
    kind = _kind(node, WHERES)
    if kind in SHAPES:
        sheet.areas.append(node)
    if kind == "point":
        return f"at {NUMBERS.show(node['at'].value)}"
    return f"{WHERES[kind]} {name}" if isinstance(name := node[kind].value, str) else WHERES[kind]


def _kind(node: Node, kinds: Mapping[str, str]) -> str:
    if not isinstance(node.value, dict):
        return next((kind for kind in ("player", "spot") if kind in kinds), "point")
    found = node.first_of(*(kind for kind in kinds if kind not in ("point", "circle")))
    return found or ("circle" if node["radius"].exists else "point")


def _change(node: Node, kind: str) -> None:
    new = start(kind)
    if kind in ("one_of", "spots") and node.first_of("at", "box", "polygon"):
        new = {kind: [node.value]}
    elif kind in SHAPES:
        kept = ("at", "z", "except") if "at" in new else ("z", "except")
        new |= {key: node[key].value for key in kept if node[key].exists}
    node.set(new)


def _blanks(sheet: Sheet, node: Node, kind: str) -> list[Part]:
    geo = sheet.game.world.coordinates == "geo"
    spelling, example = (GEO_POINT, "latitude, longitude") if geo else (NUMBERS, "x, y")
    advice = f"write a point as {example}" + " or x, y, z" * (not geo)
    point = partial(sheet.blank, spelling=spelling, example=example, advice=advice)
    scene = own_scene(sheet)
    parts: list[Part]
    match kind:
        case "point":
            parts = [point(node["at"], "point")]
        case "circle":
            radius = sheet.span(node["radius"], "radius", "50")
            parts = ["round", point(node["at"], "centre"), "radius", *radius, *["m"] * geo]
        case "box":
            corners = point(node["box"][0], "corner"), point(node["box"][1], "opposite corner")
            parts = ["from", corners[0], "to", corners[1]]
        case "polygon":
            outline, example = one_a_line(spelling), f"{example} – one corner a line"
            parts = [
                point(node[kind], "corners", spelling=outline, example=example, multiline=True)
            ]
        case "place" | "spot":
            return [one_of(sheet, node if kind == "spot" else node[kind], "place", scene.places)]
        case "path":
            return [one_of(sheet, node[kind], "path", scene.paths)]
        case "origin":
            return [sheet.choice(node[kind], "part of the origin", ORIGINS)]
        case _:
            return []
    take = partial(_take_drawing, sheet, node)
    draw = sheet.button(node, "draw", "Draw", take, icon="map", draws=kind)
    return [draw, *parts] if kind == "polygon" else [*parts, draw]


def _take_drawing(sheet: Sheet, node: Node) -> None:
    drawn = Node({"area": sheet.drawn})["area"]
    height = node["at"][2].value  # the map has no heights
    for key in ("at", "radius", "box", "polygon"):
        if drawn[key].exists:
            node[key].set(drawn[key].value)
    if height is not None and node["at"].length == 2:
        node["at"].append(height)


def _refine(sheet: Sheet, node: Node, line: Line) -> None:
    def band() -> Line:
        heights = sheet.blank(
            node["z"],
            "heights",
            NUMBERS,
            example="low, high",
            advice="write two heights: low, high",
        )
        return sheet.line(node["z"], "between the heights", heights)

    sheet.offer(line, node["z"], "Height band", "", band)
    excluded = partial(where, sheet, lead="but not", kinds=SHAPES)
    line.below += sheet.items(node["except"], "exclusion", excluded)
    line.additions.append(sheet.appender(node["except"], "area", "Excluded area", start("circle")))
    line.compact, line.adds = True, "Add to the area"

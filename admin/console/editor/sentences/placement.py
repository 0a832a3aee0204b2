"""Where objects go: areas, places, paths, origins and spots. A new kind needs one function here."""

from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import names
from spawnworker_admin.console.editor.sentences.kinds import Kinds, no_blanks
from spawnworker_admin.console.editor.sheet import Blank, Button, Part, Sentence, Sheet
from spawnworker_admin.console.editor.spellings import GEO_POINT, NUMBERS, one_a_line

DRAWN = ("point", "circle", "box", "polygon")  # the shapes that can be drawn on the map
SHAPES = Kinds()


@SHAPES.add("point", "at a point", {"at": ""})
def _point(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [_points(sheet, node["at"], "point"), _draw(sheet, node, "point")]


@SHAPES.add("circle", "in a circle or ring", {"at": "", "radius": ""})
def _circle(sheet: Sheet, node: DocumentNode) -> list[Part]:
    centre, radius = (
        _points(sheet, node["at"], "centre"),
        sheet.span(node["radius"], "radius", "50"),
    )
    metres = ["m"] * (sheet.game.world.coordinates == "geo")
    return ["round", centre, "radius", *radius, *metres, _draw(sheet, node, "circle")]


@SHAPES.add("box", "in a box", {"box": ["", ""]})
def _box(sheet: Sheet, node: DocumentNode) -> list[Part]:
    corner = _points(sheet, node["box"][0], "corner")
    opposite = _points(sheet, node["box"][1], "opposite corner")
    return ["from", corner, "to", opposite, _draw(sheet, node, "box")]


@SHAPES.add("polygon", "in a polygon")
def _polygon(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [_draw(sheet, node, "polygon"), _points(sheet, node["polygon"], "corners", many=True)]


SHAPES.add("one_of", "in one of several areas", {"one_of": [SHAPES.start("circle")]})(no_blanks)

WHERES, _SPOTS = Kinds(SHAPES), Kinds(SHAPES)


@WHERES.add("place", "at the place")
def _place(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [names.in_scene(sheet, node["place"], "place")]


@WHERES.add("path", "along the path")
def _path(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [names.in_scene(sheet, node["path"], "path")]


WHERES.add("spots", "one to a spot", {"spots": [SHAPES.start("point")]})(no_blanks)


@WHERES.add("tagged", "one to a place that is tagged", {"spots": {"tagged": ""}})
def _tagged(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [names.selector(sheet, node["spots"])]


@WHERES.add("origin", "at the origin’s", {"origin": "inside"})
def _origin(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.choice(node["origin"], "part of the origin", ("centre", "inside", "edge"))]


@WHERES.add("near_players", "at a distance from players of", {"near_players": "30-120"})
def _near_players(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return sheet.span(node["near_players"], "distance", "120")


@WHERES.add("around", "round a live object of", {"around": "", "radius": "5-20"})
def _around(sheet: Sheet, node: DocumentNode) -> list[Part]:
    radius = sheet.span(node["radius"], "radius", "0", optional=True)
    return [names.neighbour(sheet, node["around"]), "radius", *radius]


WHERES.add("player", "in the hands of the event’s player", "player")(no_blanks)


@_SPOTS.add("spot", "at the place", "")
def _named_spot(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [names.in_scene(sheet, node, "place")]


def where(sheet: Sheet, node: DocumentNode, lead: str = "", kinds: Kinds = WHERES) -> Sentence:
    kind = _kind(node, kinds)
    wording = sheet.wording(node, "placement", kind, kinds.openings, partial(_change, node, kinds))
    line = sheet.line(node, *filter(None, [lead]), wording, *kinds[kind].blanks(sheet, node))
    if kind in ("one_of", "spots"):
        inner, noun = (SHAPES, "area") if kind == "one_of" else (_SPOTS, "spot")
        line.below += sheet.items(node[kind], noun, partial(where, sheet, kinds=inner))
        new = SHAPES.start("circle" if kind == "one_of" else "point")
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


def gist(sheet: Sheet, node: DocumentNode) -> str:
    """A few words for a folded rule, whose area is on the map all the same."""
    kind = _kind(node, WHERES)
    if kind in SHAPES:
        sheet.areas.append(node)
    if kind == "point":
        return f"at {NUMBERS.show(node['at'].value)}"
    opening = WHERES[kind].opening
    return f"{opening} {name}" if isinstance(name := node[kind].value, str) else opening


def _kind(node: DocumentNode, kinds: Kinds) -> str:
    if not isinstance(node.value, dict):
        return next((kind for kind in ("player", "spot") if kind in kinds), "point")
    if "tagged" in kinds and isinstance(node["spots"].value, dict):
        return "tagged"
    found = node.first_of(*(kind for kind in kinds if kind not in ("point", "circle")))
    return found or ("circle" if node["radius"].exists else "point")


def _change(node: DocumentNode, kinds: Kinds, kind: str) -> None:
    new: Any = kinds.start(kind)
    if kind in ("one_of", "spots") and node.first_of("at", "box", "polygon"):
        new = {kind: [node.value]}
    elif kind in SHAPES:
        kept = ("at", "z", "except") if "at" in new else ("z", "except")
        new |= {key: node[key].value for key in kept if node[key].exists}
    node.set(new)


def _points(sheet: Sheet, node: DocumentNode, label: str, *, many: bool = False) -> Blank:
    geo = sheet.game.world.coordinates == "geo"
    spelling, example = (GEO_POINT, "latitude, longitude") if geo else (NUMBERS, "x, y")
    advice = f"write a point as {example}" + " or x, y, z" * (not geo)
    if many:
        spelling, example = one_a_line(spelling), f"{example} – one corner a line"
    return sheet.blank(node, label, spelling, example=example, advice=advice, multiline=many)


def _draw(sheet: Sheet, node: DocumentNode, shape: str) -> Button:
    take = partial(_take_drawing, sheet, node)
    return sheet.button(node, "draw", "Draw", take, icon="map", draws=shape)


def _take_drawing(sheet: Sheet, node: DocumentNode) -> None:
    drawn = DocumentNode({"area": sheet.drawn})["area"]
    height = node["at"][2].value  # the map has no heights
    for key in ("at", "radius", "box", "polygon"):
        if drawn[key].exists:
            node[key].set(drawn[key].value)
    if height is not None and node["at"].length == 2:
        node["at"].append(height)


def _refine(sheet: Sheet, node: DocumentNode, line: Sentence) -> None:
    def band() -> Sentence:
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
    line.additions.append(
        sheet.appender(node["except"], "area", "Excluded area", SHAPES.start("circle"))
    )
    line.compact, line.adds = True, "Add to the area"

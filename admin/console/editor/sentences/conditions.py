"""Conditions, for a spawner's `only_while` and a rule's `only_if`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import Node
from spawnworker_admin.console.editor.sentences import names
from spawnworker_admin.console.editor.sheet import Line, Part, Sheet
from spawnworker_admin.console.editor.spellings import FACT, NUMBER, TEXT, join_range, range_ends

# For each kind: its entry in the menu, and how its sentence begins.
KINDS = {
    "players_at_least": ("Players in the scene", "the players in the scene number at least"),
    "objects": ("Objects in the scene", "the scene’s objects of the type"),
    "fact": ("Fact", "the fact"),
    "scene_fact": ("Fact of the scene", "the scene’s fact"),
    "time_between": ("Time of day", "the time is between"),
    "period": ("Day or night", "in the game it is"),
    "during": ("Between two dates", "the date is"),
    "recurring": ("Recurring calendar event", "a calendar event is on, which lasts"),
    "difficulty": ("Difficulty", "the difficulty"),
    "alive": ("Another spawner is alive", "there is a live object of the spawner"),
    "species": ("Player’s species", "the event’s player is of the species"),
    "all": ("All of…", "all of these hold"),
    "any": ("Any of…", "any of these holds"),
    "not": ("Not…", "it is not so that"),
    "expression": ("Expression", "this expression holds"),
}
OPENINGS = {kind: opening for kind, (_, opening) in KINDS.items()}
TESTS = {
    "is": "is",
    "above": "is above",
    "below": "is below",
    "at_least": "is at least",
    "at_most": "is at most",
}
COUNTS = {"fewer_than": "are fewer than", "at_least": "are at least"}


def start(kind: str) -> Any:
    starts: dict[str, Any] = {
        "players_at_least": {kind: 1},
        "objects": {kind: "", "fewer_than": ""},
        "time_between": {kind: "08:00-20:00"},
        "period": {kind: "night"},
        "during": {kind: {"from": ""}},
        "recurring": {"during": {"cron": "", "for": ""}},
        "all": {kind: [{"fact": ""}]},
        "any": {kind: [{"fact": ""}]},
        "not": {kind: {"fact": ""}},
        "expression": "",
    }
    return starts.get(kind, {kind: ""})


def add_conditions(sheet: Sheet, holder: Line, node: Node) -> None:
    """Lay out a list of conditions under a line, with the menu that adds to it."""
    holder.below += sheet.items(node, "condition", partial(condition, sheet))
    holder.adds = "Add a condition"
    holder.additions += [
        sheet.appender(node, kind, entry, start(kind)) for kind, (entry, _) in KINDS.items()
    ]


def condition(sheet: Sheet, node: Node) -> Line:
    kind = node.first_of(*KINDS) or "expression"
    if node["during"].first_of("cron", "for"):
        kind = "recurring"
    wording = sheet.wording(node, "condition", kind, OPENINGS, partial(_change, node, kind))
    line = sheet.line(node, wording, *_blanks(sheet, node, kind))
    if kind in ("all", "any"):
        add_conditions(sheet, line, node[kind])
    elif kind == "not":
        line.below.append(condition(sheet, node[kind]))
    return line


def _change(node: Node, old: str, new: str) -> None:
    if {old, new} in ({"all", "any"}, {"fact", "scene_fact"}):
        node.replace_key(old, new, node[old].value)
    elif new in ("all", "any", "not"):
        node.set({new: node.value if new == "not" else [node.value]})
    else:
        node.set(start(new))


def _blanks(sheet: Sheet, node: Node, kind: str) -> list[Part]:
    value = node[kind]
    match kind:
        case "players_at_least":
            return [sheet.blank(value, "number of players", NUMBER, example="3")]
        case "objects":
            number = partial(sheet.blank, label="number", spelling=NUMBER, example="5")
            return [*names.object_type(sheet, value), *_tests(sheet, node, COUNTS, number)]
        case "fact" | "scene_fact":
            fact = sheet.blank(value, "fact", suggestions="facts", example="name")
            found = partial(sheet.blank, label="value", spelling=FACT, example="value")
            return [fact, *_tests(sheet, node, {"": "is set"} | TESTS, found)]
        case "time_between":
            return _window(sheet, value)
        case "period":
            return [sheet.choice(value, "period", ["day", "night"])]
        case "during":
            date = partial(sheet.blank, example="2027-10-24", optional=True)
            first, last = date(value["from"], "first date"), date(value["until"], "last date")
            return ["from", first, "until", last]
        case "recurring":
            length = sheet.blank(node["during"]["for"], "length", example="2d")
            cron = sheet.blank(node["during"]["cron"], "cron line", example="0 20 * * SAT")
            return [length, "from each match of", cron]
        case "difficulty":
            return _difficulty(sheet, value)
        case "alive":
            return [names.neighbour(sheet, value)]
        case "species":
            return [sheet.blank(value, "species", example="human")]
        case "expression":
            return [sheet.blank(node, "expression", example="fact_check weather storm")]
    return []


def _tests(
    sheet: Sheet, node: Node, tests: Mapping[str, str], blank: Callable[[Node], Part]
) -> list[Part]:
    """Each comparison that the mapping holds. The test "" takes no value."""

    def change(old: str, new: str) -> None:
        node.replace_key(old, new, node[old].value if old else "") if new else node[old].remove()

    held = [test for test in tests if node[test].exists] or [next(iter(tests))]
    parts: list[Part] = []
    for place, test in enumerate(held):
        free = {key: text for key, text in tests.items() if key == test or key not in held}
        wording = sheet.wording(node, f"comparison {place + 1}", test, free, partial(change, test))
        parts += [*["and"] * bool(place), wording, *([blank(node[test])] if test else [])]
    if len(held) > 1:
        last = node[held[-1]].remove
        parts.append(sheet.button(node, "fewer", "Drop the last comparison", last, icon="cross"))
    elif held[0] not in ("", "is"):
        other = {"above": "below", "below": "above", "at_least": "at_most"}.get(held[0], "at_least")
        other = other if other in tests else "fewer_than"
        parts.append(sheet.button(node, "more", "and…", partial(node[other].set, "")))
    return parts


def _difficulty(sheet: Sheet, node: Node) -> list[Part]:
    level = partial(sheet.choice, label="difficulty", names=sheet.game.world.difficulties)
    if isinstance(node.value, dict):
        return _tests(sheet, node, TESTS, level)
    wording = sheet.wording(node, "comparison 1", "is", TESTS, lambda t: node.set({t: node.value}))
    return [wording, level(node)]


def _window(sheet: Sheet, node: Node) -> list[Part]:
    def ends() -> list[str]:
        return list(range_ends(node.value) or (TEXT.show(node.value), ""))

    def write(end: int, text: str) -> None:
        both = ends()
        both[end] = text
        node.set(join_range(*both))

    start, end = ends()
    return [
        sheet.custom(node.name, "start", start, partial(write, 0), example="08:00"),
        "and",
        sheet.custom(f"{node.name}:end", "end", end, partial(write, 1), example="20:00"),
    ]

"""Conditions, for a spawner's `only_while` and a rule's `only_if`.

A new kind of condition needs one function here.
"""

from collections.abc import Callable, Mapping
from functools import partial

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import names
from spawnworker_admin.console.editor.sentences.kinds import Kinds, no_blanks
from spawnworker_admin.console.editor.sheet import Part, Sentence, Sheet
from spawnworker_admin.console.editor.spellings import FACT, NUMBER, TEXT, join_range, range_ends

CONDITIONS = Kinds()
TESTS = {
    "is": "is",
    "above": "is above",
    "below": "is below",
    "at_least": "is at least",
    "at_most": "is at most",
}
COUNTS = {"fewer_than": "are fewer than", "at_least": "are at least"}


@CONDITIONS.add(
    "players_at_least",
    "the players in the scene number at least",
    {"players_at_least": 1},
    "Players in the scene",
)
def _players(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.blank(node["players_at_least"], "number of players", NUMBER, example="3")]


@CONDITIONS.add("player_within", "a player is within", entry="A player is near")
def _player_within(sheet: Sheet, node: DocumentNode) -> list[Part]:
    near = sheet.blank(node["player_within"], "distance", NUMBER, example="120")
    stay = sheet.blank(node["stay"], "leaving distance", NUMBER, example="25% more", optional=True)
    return [near, "of its area, and until none is within", stay]


@CONDITIONS.add(
    "objects",
    "the scene’s objects of the type",
    {"objects": "", "fewer_than": ""},
    "Objects in the scene",
)
def _objects(sheet: Sheet, node: DocumentNode) -> list[Part]:
    number = partial(sheet.blank, label="number", spelling=NUMBER, example="5")
    return [*names.object_type(sheet, node["objects"]), *_tests(sheet, node, COUNTS, number)]


@CONDITIONS.add("scene_fact", "the scene’s fact", entry="Fact of the scene")
@CONDITIONS.add("fact", "the fact", entry="Fact")
def _fact(sheet: Sheet, node: DocumentNode) -> list[Part]:
    fact = sheet.blank(node[_kind(node)], "fact", suggestions="facts", example="name")
    found = partial(sheet.blank, label="value", spelling=FACT, example="value")
    return [fact, *_tests(sheet, node, {"": "is set"} | TESTS, found)]


@CONDITIONS.add(
    "time_between", "the time is between", {"time_between": "08:00-20:00"}, "Time of day"
)
def _time_between(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return window(sheet, node["time_between"])


@CONDITIONS.add("period", "in the game it is", {"period": "night"}, "Day or night")
def _period(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.choice(node["period"], "period", ["day", "night"])]


@CONDITIONS.add("during", "the date is", {"during": {}}, "Between two dates")
def _between(sheet: Sheet, node: DocumentNode) -> list[Part]:
    date, dates = partial(sheet.blank, example="2027-10-24", optional=True), node["during"]
    return ["from", date(dates["from"], "first date"), "until", date(dates["until"], "last date")]


@CONDITIONS.add(
    "recurring",
    "a calendar event is on, which lasts",
    {"during": {"cron": "", "for": ""}},
    "Recurring calendar event",
)
def _recurring(sheet: Sheet, node: DocumentNode) -> list[Part]:
    length = sheet.blank(node["during"]["for"], "length", example="2d")
    cron = sheet.blank(node["during"]["cron"], "cron line", example="0 20 * * SAT")
    return [length, "from each match of", cron]


@CONDITIONS.add("difficulty", "the difficulty", entry="Difficulty")
def _difficulty(sheet: Sheet, node: DocumentNode) -> list[Part]:
    node = node["difficulty"]
    level = partial(sheet.choice, label="difficulty", names=sheet.game.world.difficulties)
    if isinstance(node.value, dict):
        return _tests(sheet, node, TESTS, level)
    wording = sheet.wording(node, "comparison 1", "is", TESTS, lambda t: node.set({t: node.value}))
    return [wording, level(node)]


@CONDITIONS.add("alive", "there is a live object of the spawner", entry="Another spawner is alive")
def _alive(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [names.neighbour(sheet, node["alive"])]


@CONDITIONS.add("species", "the event’s player is of the species", entry="Player’s species")
def _species(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.blank(node["species"], "species", example="human")]


CONDITIONS.add("all", "all of these hold", {"all": [{"fact": ""}]}, "All of…")(no_blanks)
CONDITIONS.add("any", "any of these holds", {"any": [{"fact": ""}]}, "Any of…")(no_blanks)
CONDITIONS.add("not", "it is not so that", {"not": {"fact": ""}}, "Not…")(no_blanks)


@CONDITIONS.add("expression", "this expression holds", "", "Expression")
def _expression(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.blank(node, "expression", example="fact_check weather storm")]


def add_conditions(sheet: Sheet, holder: Sentence, node: DocumentNode) -> None:
    """Lay out a list of conditions under a line, with the menu that adds to it."""
    holder.below += sheet.items(node, "condition", partial(condition, sheet))
    holder.adds = "Add a condition"
    holder.additions += [
        sheet.appender(node, key, kind.entry, kind.start) for key, kind in CONDITIONS.items()
    ]


def condition(sheet: Sheet, node: DocumentNode) -> Sentence:
    kind = _kind(node)
    change = partial(_change, node, kind)
    wording = sheet.wording(node, "condition", kind, CONDITIONS.openings, change)
    line = sheet.line(node, wording, *CONDITIONS[kind].blanks(sheet, node))
    if kind in ("all", "any"):
        add_conditions(sheet, line, node[kind])
    elif kind == "not":
        line.below.append(condition(sheet, node[kind]))
    return line


def _change(node: DocumentNode, old: str, new: str) -> None:
    if {old, new} in ({"all", "any"}, {"fact", "scene_fact"}):
        node.replace_key(old, new, node[old].value)
    elif new in ("all", "any", "not"):
        node.set({new: node.value if new == "not" else [node.value]})
    else:
        node.set(CONDITIONS.start(new))


def _kind(node: DocumentNode) -> str:
    if node["during"].first_of("cron", "for"):
        return "recurring"
    return node.first_of(*CONDITIONS) or "expression"


def _tests(
    sheet: Sheet,
    node: DocumentNode,
    tests: Mapping[str, str],
    blank: Callable[[DocumentNode], Part],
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


def window(sheet: Sheet, node: DocumentNode) -> list[Part]:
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

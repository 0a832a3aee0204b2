"""The sections of a spawner."""

from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import (
    conditions,
    names,
    placement,
    rules,
    schedules,
)
from spawnworker_admin.console.editor.sheet import Sentence, Sheet
from spawnworker_admin.console.editor.spellings import NUMBER, PATTERNS, TEXT

from spawnworker.definition.model import Document, Game

LIMITS = {
    "in_scene": ("Limit in the scene", "objects of this type in the scene"),
    "in_instance": ("Limit in the whole instance", "objects of this type in the whole instance"),
    "per_player": ("Limit per player", "of its objects live for each player in the scene"),
    "per_hour": ("Limit per hour", "spawned per hour"),
    "per_day": ("Limit per day", "spawned per day"),
    "total": ("Limit in total", "spawned in total"),
}
DISTANCES = {
    "away_from_players": ("Away from players", "Nothing appears within", "of any player"),
    "despawn_beyond": ("Despawn far from players", "Each goes with no player within", "of it"),
}
OTHERWISE = {
    "skip": "skip the run",
    "wait": "wait until they hold",
    "despawn": "despawn, and wait until they hold",
}


def lay_out(document: Document, game: Game, opened: dict[str, int], name: str) -> Sheet:
    sheet = Sheet(DocumentNode(document), game, opened, names.first_scene(document, game), name)
    sheet.sections = [
        section(sheet, sheet.root) for section in (_about, _what, _when, _limits, _only_while)
    ]
    return sheet


def _about(sheet: Sheet, root: DocumentNode) -> Sentence:
    def switch(state: str) -> None:
        root["enabled"].remove() if state == "on" else root["enabled"].set(False)

    def offer(key: str, label: str, *before: str, **more: Any) -> None:
        def draw() -> Sentence:
            return sheet.line(root[key], *before, sheet.blank(root[key], label.lower(), **more))

        sheet.offer(section, root[key], label, "", draw)

    section = Sentence("about", [], adds="")
    state = "off" if root["enabled"].value is False else "on"
    enabled = sheet.wording(
        root["enabled"], "state", state, {"on": "enabled", "off": "disabled"}, switch
    )
    scenes = names.scenes(sheet, root["scene"])
    section.below.append(sheet.line(root["enabled"], "It is", enabled, "and runs in", *scenes))
    copies = partial(_copies, sheet, root["for_each"])
    sheet.offer(section, root["for_each"], "Copies", {"tagged": ""}, copies)
    offer("notes", "Notes", multiline=True, example="What it is for")
    only = "Only in instances named"
    offer("only_instances", "Trial instances", only, spelling=PATTERNS, example="test-*, eu-1")
    offer("source", "Source file", "Exported to the file", example="Others/spawns.xml")
    return section


def _copies(sheet: Sheet, node: DocumentNode) -> Sentence:
    kind = "tagged" if isinstance(node.value, dict) else "player"
    options = {"tagged": "place that is tagged", "player": "player"}
    wording = sheet.wording(
        node, "copies", kind, options, lambda new: node.set({new: ""} if new == "tagged" else new)
    )
    tags = [names.selector(sheet, node)] if kind == "tagged" else []
    return sheet.line(node, "There is a copy of it for each", wording, *tags)


def _what(sheet: Sheet, root: DocumentNode) -> Sentence:
    section = sheet.line(root["rules"], "What appears")
    rules.add_rules(sheet, section, root["rules"], "own")
    for verb, label, start in (
        ("count", "Add a rule", {"type": "", "count": 1}),
        ("keep", "Add a population", {"type": "", "keep": 5, "respawn": "5m"}),
    ):
        section.additions.append(sheet.appender(root["rules"], verb, label, start))
    default = partial(
        placement.where, sheet, root["where"], "Unless a rule says otherwise, place them"
    )
    sheet.offer(
        section, root["where"], "Set a position for all", placement.WHERES.start("circle"), default
    )
    section.adds = ""
    return section


def _when(sheet: Sheet, root: DocumentNode) -> Sentence:
    def announce() -> Sentence:
        blank = sheet.blank(root["announce"], "notice", example="5m")
        return sheet.line(root["announce"], "Announce each run or respawn", blank, "ahead")

    def crowd() -> Sentence:
        players = sheet.blank(root["crowd"]["players"], "number of players", NUMBER, example="5")
        floor = sheet.blank(root["crowd"]["floor"], "shortest wait", example="0s", optional=True)
        words = "players in the scene, shorten waits, down to"
        return sheet.line(root["crowd"], "With more than", players, words, floor)

    section = Sentence("schedule", ["When"], adds="")
    section.below.append(schedules.schedule(sheet, root["when"]))
    sheet.offer(section, root["announce"], "Announce it", "", announce)
    sheet.offer(section, root["crowd"], "Speed up for a crowd", {"players": ""}, crowd)
    return section


def _limits(sheet: Sheet, root: DocumentNode) -> Sentence:
    def limit(node: DocumentNode, words: str) -> Sentence:
        return sheet.line(node, "At most", sheet.blank(node, "limit", NUMBER, example="12"), words)

    def lifetime() -> Sentence:
        blanks = sheet.span(root["lifetime"], "lifetime", "30m")
        return sheet.line(root["lifetime"], "Each disappears after", *blanks)

    def distance(node: DocumentNode, before: str, after: str) -> Sentence:
        return sheet.line(node, before, sheet.blank(node, "distance", NUMBER, example="30"), after)

    section = sheet.line(root["limits"], "Limits and lifetime")
    section.adds = "Add a limit or lifetime"
    for key, (label, words) in LIMITS.items():
        node = root["limits"][key]
        sheet.offer(section, node, label, "", partial(limit, node, words), tidy=True)
    sheet.offer(section, root["lifetime"], "Lifetime", "", lifetime)
    for key, (label, before, after) in DISTANCES.items():
        sheet.offer(section, root[key], label, "", partial(distance, root[key], before, after))
    return section


def _only_while(sheet: Sheet, root: DocumentNode) -> Sentence:
    section = sheet.line(root["only_while"], "Only while")
    conditions.add_conditions(sheet, section, root["only_while"])
    if root.first_of("only_while", "otherwise"):
        node = root["otherwise"]
        usual = schedules.usual_otherwise(root["when"])
        options = {TEXT.show(node.value): TEXT.show(node.value)} | OTHERWISE
        options[""] = f"{OTHERWISE[usual]} (by default)"
        blank = sheet.blank(node, "alternative", optional=True, options=options)
        section.below.append(sheet.line(node, "Otherwise,", blank))
    return section

"""When a spawner runs. A new kind of schedule needs one function here."""

from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import names
from spawnworker_admin.console.editor.sentences.kinds import Kinds, no_blanks
from spawnworker_admin.console.editor.sheet import Part, Sentence, Sheet
from spawnworker_admin.console.editor.spellings import NUMBER, TEXT

from spawnworker.definition import InvalidGame
from spawnworker.definition.model import Document
from spawnworker.definition.model.schedules import WhenValue
from spawnworker.definition.parsing import parse

SCHEDULES = Kinds()

SCHEDULES.add("start", "Once, at the start", "start")(no_blanks)


@SCHEDULES.add("every", "Every", {"every": "10m"})
def _every(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return sheet.span(node["every"], "interval", "10m")


@SCHEDULES.add("daily", "Every day at", {"daily": "08:00"})
def _daily(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.blank(node["daily"], "time", example="08:00"), f"({sheet.game.time_zone})"]


@SCHEDULES.add("once_after", "Once, after", {"once_after": "1h"})
def _once_after(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [*sheet.span(node["once_after"], "delay", "1h"), "from the instance’s start"]


@SCHEDULES.add("fewer_than", "Whenever there are fewer than", {"fewer_than": 5})
def _fewer_than(sheet: Sheet, node: DocumentNode) -> list[Part]:
    threshold = sheet.blank(node["fewer_than"], "threshold", NUMBER, example="5")
    return [threshold, "of them in the scene"]


SCHEDULES.add("repopulate", "Each time the scene repopulates", "repopulate")(no_blanks)


@SCHEDULES.add("cron", "At each match of the cron line")
def _cron(sheet: Sheet, node: DocumentNode) -> list[Part]:
    line = sheet.blank(node["cron"], "cron line", example="0 20 * * SAT")
    return [line, f"({sheet.game.time_zone})"]


@SCHEDULES.add("event", "Whenever the game sends the event")
def _event(sheet: Sheet, node: DocumentNode) -> list[Part]:
    return [sheet.blank(node["event"], "event", example="new_player")]


@SCHEDULES.add("cleared", "Each time players clear")
def _cleared(sheet: Sheet, node: DocumentNode) -> list[Part]:
    spawner = names.neighbour(sheet, node["cleared"], or_itself=True)
    return [spawner, "after", *sheet.span(node["after"], "pause", "0s", optional=True)]


@SCHEDULES.add("kills", "After every", {"kills": 10, "of": ""})
def _kills(sheet: Sheet, node: DocumentNode) -> list[Part]:
    number = sheet.blank(node["kills"], "number of kills", NUMBER, example="10")
    return [number, "kills", *names.subject(sheet, node["of"])]


def schedule(sheet: Sheet, node: DocumentNode) -> Sentence:
    kind = kind_of(node)
    wording = sheet.wording(
        node, "schedule", kind, SCHEDULES.openings, lambda new: node.set(SCHEDULES.start(new))
    )
    return sheet.line(node, wording, *SCHEDULES[kind].blanks(sheet, node))


def schedule_in_words(spawner: Document) -> str:
    node = DocumentNode(spawner)["when"]
    kind = kind_of(node)
    words = f"{SCHEDULES[kind].opening} {TEXT.show(node[kind].value)}".strip()
    return f"{words} kills" if kind == "kills" else words


def usual_otherwise(node: DocumentNode) -> str:
    """What a spawner on this schedule does by default while its conditions fail."""
    shape: Any = WhenValue
    try:
        return str(parse(shape, node.value or "start").otherwise)
    except InvalidGame:
        return "skip"


def kind_of(node: DocumentNode) -> str:
    return node.first_of(*SCHEDULES) or ("repopulate" if node.value == "repopulate" else "start")

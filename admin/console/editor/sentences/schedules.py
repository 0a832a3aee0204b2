"""When a spawner runs. A new kind of schedule needs one function here."""

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences.kinds import Kinds, no_blanks
from spawnworker_admin.console.editor.sheet import Part, Sentence, Sheet
from spawnworker_admin.console.editor.spellings import NUMBER, TEXT

from spawnworker.definition.model import Document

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
    return [sheet.blank(node["once_after"], "delay", example="1h"), "from the instance’s start"]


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


def schedule(sheet: Sheet, node: DocumentNode) -> Sentence:
    kind = kind_of(node)
    wording = sheet.wording(
        node, "schedule", kind, SCHEDULES.openings, lambda new: node.set(SCHEDULES.start(new))
    )
    return sheet.line(node, wording, *SCHEDULES[kind].blanks(sheet, node))


def schedule_in_words(spawner: Document) -> str:
    node = DocumentNode(spawner)["when"]
    kind = kind_of(node)
    return f"{SCHEDULES[kind].opening} {TEXT.show(node[kind].value)}".strip()


def kind_of(node: DocumentNode) -> str:
    return node.first_of(*SCHEDULES) or ("repopulate" if node.value == "repopulate" else "start")

"""The sections of a spawner."""

from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import Node
from spawnworker_admin.console.editor.sentences import conditions, names, placement, rules
from spawnworker_admin.console.editor.sheet import Line, Part, Sheet
from spawnworker_admin.console.editor.spellings import NUMBER, PATTERNS, TEXT

from spawnworker.definition.model import Document, Game

SCHEDULES = {
    "start": "Once, at the start",
    "every": "Every",
    "daily": "Every day at",
    "once_after": "Once, after",
    "fewer_than": "Whenever there are fewer than",
    "repopulate": "Each time the scene repopulates",
    "cron": "At each match of the cron line",
    "event": "Whenever the game sends the event",
}
LIMITS = {
    "in_scene": ("Limit in the scene", "objects of this type in the scene"),
    "in_instance": ("Limit in the whole instance", "objects of this type in the whole instance"),
    "per_hour": ("Limit per hour", "spawned per hour"),
    "per_day": ("Limit per day", "spawned per day"),
    "total": ("Limit in total", "spawned in total"),
}
OTHERWISE = {
    "skip": "skip the run",
    "wait": "wait until they hold",
    "despawn": "despawn, and wait until they hold",
}


def lay_out(document: Document, game: Game, opened: dict[str, int]) -> Sheet:
    sheet = Sheet(Node(document), game, opened)
    sheet.sections = [
        section(sheet, sheet.root) for section in (_about, _what, _when, _limits, _only_while)
    ]
    return sheet


def _about(sheet: Sheet, root: Node) -> Line:
    def switch(state: str) -> None:
        root["enabled"].remove() if state == "on" else root["enabled"].set(False)

    def offer(key: str, label: str, *before: str, **more: Any) -> None:
        def draw() -> Line:
            return sheet.line(root[key], *before, sheet.blank(root[key], label.lower(), **more))

        sheet.offer(section, root[key], label, "", draw)

    section = Line("about", [], adds="")
    state = "off" if root["enabled"].value is False else "on"
    enabled = sheet.wording(
        root["enabled"], "state", state, {"on": "enabled", "off": "disabled"}, switch
    )
    scene = names.scene(sheet, root["scene"])
    section.below.append(
        sheet.line(root["enabled"], "It is", enabled, "and runs in the scene", scene)
    )
    offer("notes", "Notes", multiline=True, example="What it is for")
    only = "Only in instances named"
    offer("only_instances", "Trial instances", only, spelling=PATTERNS, example="test-*, eu-1")
    offer("source", "Source file", "Exported to the file", example="Others/spawns.xml")
    return section


def _what(sheet: Sheet, root: Node) -> Line:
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
        section, root["where"], "Set a position for all", placement.start("circle"), default
    )
    section.adds = ""
    return section


def _when(sheet: Sheet, root: Node) -> Line:
    node = root["when"]
    kind = _schedule_kind(node)

    def change(new: str) -> None:
        starts = {"every": "10m", "daily": "08:00", "once_after": "1h", "fewer_than": 5}
        node.set(new if new in ("start", "repopulate") else {new: starts.get(new, "")})

    def announce() -> Line:
        blank = sheet.blank(root["announce"], "notice", example="5m")
        return sheet.line(root["announce"], "Announce each run or respawn", blank, "ahead")

    def crowd() -> Line:
        players = sheet.blank(root["crowd"]["players"], "number of players", NUMBER, example="5")
        floor = sheet.blank(root["crowd"]["floor"], "shortest wait", example="0s", optional=True)
        words = "players in the scene, shorten waits, down to"
        return sheet.line(root["crowd"], "With more than", players, words, floor)

    wording = sheet.wording(node, "schedule", kind, SCHEDULES, change)
    section = Line("schedule", ["When"], adds="")
    section.below.append(sheet.line(node, wording, *_schedule(sheet, node[kind], kind)))
    sheet.offer(section, root["announce"], "Announce it", "", announce)
    sheet.offer(section, root["crowd"], "Speed up for a crowd", {"players": ""}, crowd)
    return section


def _schedule(sheet: Sheet, node: Node, kind: str) -> list[Part]:
    match kind:
        case "every":
            return sheet.span(node, "interval", "10m")
        case "daily":
            return [sheet.blank(node, "time", example="08:00"), f"({sheet.game.time_zone})"]
        case "once_after":
            return [sheet.blank(node, "delay", example="1h"), "from the instance’s start"]
        case "fewer_than":
            return [sheet.blank(node, "threshold", NUMBER, example="5"), "of them in the scene"]
        case "cron":
            line = sheet.blank(node, "cron line", example="0 20 * * SAT")
            return [line, f"({sheet.game.time_zone})"]
        case "event":
            return [sheet.blank(node, "event", example="new_player")]
    return []


def _limits(sheet: Sheet, root: Node) -> Line:
    def limit(node: Node, words: str) -> Line:
        return sheet.line(node, "At most", sheet.blank(node, "limit", NUMBER, example="12"), words)

    def lifetime() -> Line:
        blanks = sheet.span(root["lifetime"], "lifetime", "30m")
        return sheet.line(root["lifetime"], "Each disappears after", *blanks)

    section = sheet.line(root["limits"], "Limits and lifetime")
    section.adds = "Add a limit or lifetime"
    for key, (label, words) in LIMITS.items():
        node = root["limits"][key]
        sheet.offer(section, node, label, "", partial(limit, node, words))
    sheet.offer(section, root["lifetime"], "Lifetime", "", lifetime)
    return section


def _only_while(sheet: Sheet, root: Node) -> Line:
    section = sheet.line(root["only_while"], "Only while")
    conditions.add_conditions(sheet, section, root["only_while"])
    if root.first_of("only_while", "otherwise"):
        node = root["otherwise"]
        usual = "wait" if _schedule_kind(root["when"]) in ("start", "repopulate") else "skip"
        options = {TEXT.show(node.value): TEXT.show(node.value)} | OTHERWISE
        options[""] = f"{OTHERWISE[usual]} (by default)"
        blank = sheet.blank(node, "alternative", optional=True, options=options)
        section.below.append(sheet.line(node, "Otherwise,", blank))
    return section


def schedule_in_words(document: Document) -> str:
    node = Node(document)["when"]
    kind = _schedule_kind(node)
    return f"{SCHEDULES[kind]} {TEXT.show(node[kind].value)}".strip()


def _schedule_kind(node: Node) -> str:
    return node.first_of(*SCHEDULES) or ("repopulate" if node.value == "repopulate" else "start")

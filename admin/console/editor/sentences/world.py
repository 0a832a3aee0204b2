"""The parts of a world, kits and caps. Each function fills the section that it is given."""

from functools import partial
from typing import Any

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import conditions, names, placement, rules
from spawnworker_admin.console.editor.sheet import Sentence, Sheet
from spawnworker_admin.console.editor.spellings import FACT, NAMES, NUMBER, TEXT, one_a_line

KINDS = {
    "": "an item",
    "mob": "a mob, which may roam",
    "structure": "a structure",
}
TYPE_FLAGS = {
    "pickable": (False, "Cannot be picked up", "Players cannot pick it up"),
    "destroyable": (False, "Cannot be destroyed", "Players cannot destroy it"),
    "needs_approval": (True, "Needs approval", "The game holds such objects for approval"),
    "payload": (True, "Is a payload", "It is a payload, which cannot be spawned"),
}
PLACE_FLAGS = {
    "no_load": ("Keep everything out", "Nothing is put here at random"),
    "no_roam": ("Keep mobs out", "No mob is put here at random"),
    "water": ("Water", "It is water: only mobs on a path are put here at random"),
}
_ONLY_SCATTER = (
    "An excluded area stops only a rule’s scatter. To keep objects out of a part of the scene’s "
    "area, cut a hole in that."
)
CAP_LIMITS = {
    ("in_scene",): ("In each scene", "live in any one scene"),
    ("in_instance",): ("In each instance", "live in an instance"),
    ("in_game", "per_day"): ("Per day, over all instances", "spawned per day, over all instances"),
    ("in_game", "total"): ("In total, over all instances", "ever spawned, over all instances"),
}


def object_type(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    options = {"item": KINDS[""]} if root["kind"].value == "item" else {}
    kind = sheet.blank(root["kind"], "kind", optional=True, options=KINDS | options)
    section.below += [
        sheet.line(root["kind"], "It is", kind),
        _title(sheet, root, "Gold coin"),
        _tags(sheet, root, "loot, tier1"),
    ]
    sheet.offer(
        section, root["props"], "Properties", {}, partial(rules.props, sheet, root["props"])
    )
    _offer(
        sheet,
        section,
        root["on_spawn"],
        "Commands",
        "When one spawns, send the game the commands",
        spelling=one_a_line(TEXT),
        example="one a line",
        multiline=True,
    )
    for key, (value, label, words) in TYPE_FLAGS.items():
        _flag(sheet, section, root[key], value, label, words)
    _offer(sheet, section, root["slot_class"], "Slot class", "It fits slots of the class")
    _slots(sheet, section, root["slots"])


def _slots(sheet: Sheet, section: Sentence, node: DocumentNode) -> None:
    def slot(each: DocumentNode) -> Sentence:
        blank = partial(sheet.blank, optional=True, example="any")
        name, of = blank(each["id"], "slot’s name"), blank(each["class"], "slot’s class")
        return sheet.line(each, "A slot named", name, "for the class", of)

    holder = section
    if node.exists:
        holder = sheet.line(node, "It holds contents in these slots")
        holder.below += sheet.items(node, "slot", slot, ordered=True)
        section.below.append(holder)
    holder.additions.append(sheet.appender(node, "slot", "Slot for contents", {}))


def scene(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    section.below.append(_title(sheet, root, "Misty forest"))
    _area(sheet, section, root["area"], "Objects land by default")
    if root["area"].exists:
        section.below.append(_drawing(sheet, root["area"]["except"], "Cut a hole in its area"))
    excluded = partial(placement.where, sheet, lead="No scatter ends", kinds=placement.SHAPES)
    section.below += sheet.items(root["no_spawn"], "excluded area", excluded)
    if root["no_spawn"].exists:
        section.below.append(Sentence("excluded", [_ONLY_SCATTER], style="muted"))
    section.below.append(_drawing(sheet, root["no_spawn"], "Draw an excluded area"))
    interval = root["repopulate_every"]
    _offer(sheet, section, interval, "Repopulation", "It repopulates every", example="15m")
    words = "It is a universe: nothing can spawn in it"
    _flag(sheet, section, root["universe"], True, "Is a universe", words)
    holder, label = section, "Objects at the start"
    if root["initial"].exists:
        holder, label = sheet.line(root["initial"], "As an instance starts"), "Add a rule"
        rules.add_rules(sheet, holder, root["initial"], "shared")
        section.below.append(holder)
    holder.additions.append(sheet.appender(root["initial"], "rule", label, {"type": ""}))


def place(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    _area(sheet, section, root["area"], "Objects land")
    section.below.append(_tags(sheet, root, "camp, tier1"))
    _offer(sheet, section, root["name"], "Title", "People see it as", example="The old well")
    number = partial(_offer, sheet, section, spelling=NUMBER)
    number(root["heading"], "Heading", "Objects here face", example="90")
    number(root["weight"], "Weight", "Among tagged places, it has the weight", example="1")
    sheet.offer(
        section, root["props"], "Properties", {}, partial(rules.props, sheet, root["props"])
    )
    flags = root["flags"]
    held = [flags[index].value for index in range(flags.length)]
    for flag, (label, words) in PLACE_FLAGS.items():
        if flag in held:
            node = flags[held.index(flag)]
            section.below.append(sheet.removable(sheet.line(node, words), node, f"flag {flag}"))
        else:
            section.additions.append(sheet.appender(flags, flag, label, flag))


def path(sheet: Sheet, section: Sentence, stops: DocumentNode) -> None:
    def stop(node: DocumentNode) -> Sentence:
        return sheet.line(node, f"{int(node.path[-1]) + 1}.", names.in_scene(sheet, node, "place"))

    section.below += sheet.items(stops, "place", stop, ordered=True)
    section.additions.append(sheet.appender(stops, "place", "Add a place", ""))
    sheet.on_pick = sheet.appender(stops, "picked", "", None, draws="place").name


def fact(sheet: Sheet, section: Sentence, value: DocumentNode) -> None:
    start = sheet.blank(value, "starting value", FACT, optional=True, example="unset")
    section.below.append(sheet.line(value, "Until the game reports it, it is", start))


def kit(sheet: Sheet, section: Sentence, node: DocumentNode) -> None:
    rules.add_rules(sheet, section, node, "shared")
    section.additions.append(sheet.appender(node, "rule", "Add a rule", {"type": "", "count": 1}))


def cap(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    def limit(node: DocumentNode, words: str) -> Sentence:
        return sheet.line(node, "At most", sheet.blank(node, "limit", NUMBER, example="70"), words)

    subject = names.subject(sheet, root["of"])
    section.below.append(sheet.line(root["of"], "It counts the objects", *subject))
    section.adds = "Add a limit"
    for keys, (label, words) in CAP_LIMITS.items():
        node = DocumentNode(root.document, root.path + keys)
        sheet.offer(section, node, label, "", partial(limit, node, words), tidy=True)


def settings(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    zone = sheet.blank(root["time_zone"], "time zone", optional=True, example="UTC")
    shards = sheet.blank(root["shards"], "shards", NUMBER, optional=True, example="1")
    section.below += [
        sheet.line(root["time_zone"], "Schedules follow the time zone", zone),
        sheet.line(root["shards"], "A new instance’s scenes are spread over", shards, "shards"),
    ]
    _world_settings(sheet, section, root["world"])


def _world_settings(sheet: Sheet, section: Sentence, root: DocumentNode) -> None:
    def clock() -> Sentence:
        length = sheet.blank(root["clock"]["day_length"], "day’s length", example="4h")
        night = conditions.window(sheet, root["clock"]["night"])
        return sheet.line(root["clock"], "A day lasts", length, "and it is night between", *night)

    flat = "flat" if root["coordinates"].value == "flat" else ""
    options = {flat: "x and y", "geo": "latitude and longitude"}
    system = sheet.blank(root["coordinates"], "coordinates", optional=True, options=options)
    section.below.append(sheet.line(root["coordinates"], "Positions are", system))
    start = {"day_length": "4h", "night": "22:00-05:00"}
    sheet.offer(section, root["clock"], "Day and night", start, clock)
    words, levels = "The difficulties, lowest first, are", root["difficulties"]
    _offer(sheet, section, levels, "Difficulties", words, spelling=NAMES, example="easy, hard")


def _drawing(sheet: Sheet, areas: DocumentNode, label: str) -> Sentence:
    """A menu of shapes to draw and add to a list."""
    shapes = [
        sheet.appender(areas, shape, shape.capitalize(), None, draws=shape)
        for shape in placement.DRAWN[1:]
    ]
    return Sentence(f"{areas.name}:drawing", [], additions=shapes, adds=label, style="menu-only")


def _area(sheet: Sheet, section: Sentence, node: DocumentNode, lead: str) -> None:
    if node.exists:
        line = placement.where(sheet, node, lead, placement.SHAPES)
        section.below.append(sheet.removable(line, node, "area", tidy=False))
        return
    line = sheet.line(node, "It has no area.")
    line.adds = "Draw its area"
    line.additions += [
        sheet.button(node, shape, shape.capitalize(), lambda: node.set(sheet.drawn), draws=shape)
        for shape in placement.DRAWN
    ]
    typed = partial(node.set, placement.SHAPES.start("circle"))
    line.additions.append(sheet.button(node, "type", "Type its numbers", typed))
    section.below.append(line)


def _title(sheet: Sheet, root: DocumentNode, example: str) -> Sentence:
    blank = sheet.blank(root["name"], "title", optional=True, example=example)
    return sheet.line(root["name"], "People see it as", blank)


def _tags(sheet: Sheet, root: DocumentNode, example: str) -> Sentence:
    blank = sheet.blank(root["tags"], "tags", NAMES, optional=True, example=example)
    return sheet.line(root["tags"], "It is tagged", blank)


def _offer(
    sheet: Sheet, section: Sentence, node: DocumentNode, label: str, words: str, **blank: Any
) -> None:
    def draw() -> Sentence:
        return sheet.line(node, words, sheet.blank(node, label.lower(), **blank))

    sheet.offer(section, node, label, "", draw)


def _flag(
    sheet: Sheet, section: Sentence, node: DocumentNode, value: bool, label: str, words: str
) -> None:
    """A key that says something only when it has this value, which is not its default."""
    if node.value is value:
        section.below.append(sheet.removable(sheet.line(node, words), node, f"setting “{label}”"))
    else:
        section.additions.append(sheet.button(node, "add", label, partial(node.set, value)))

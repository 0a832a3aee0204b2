"""Rules: what appears, with its details, contents and tables."""

from functools import partial
from typing import Literal

from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences import conditions, names, placement
from spawnworker_admin.console.editor.sheet import Part, Sentence, Sheet
from spawnworker_admin.console.editor.spellings import NUMBER, PROPS, TEXT, range_ends

from spawnworker.definition.limits import CEILING

# A spawner's own rule, one of a kit or a scene, one that is inside an object, a row of a table, or
# one under `keep`.
Role = Literal["own", "shared", "content", "row", "kept row"]

VERBS = {"count": "Spawn", "keep": "Keep"}
SOURCES = {"type": "of the type", "kit": "of the kit", "pick": "drawn from a table"}


def add_rules(sheet: Sheet, holder: Sentence, node: DocumentNode, role: Role) -> None:
    draw = partial(rule, sheet, role=role)
    if not role.endswith("row"):
        holder.below += sheet.items(node, "rule", draw, ordered=True, fold=partial(_folded, sheet))
    else:
        holder.below += sheet.items(node, "row", draw, ordered=True)


def rule(sheet: Sheet, node: DocumentNode, role: Role) -> Sentence:
    sources = SOURCES | ({"nothing": "nothing"} if role.endswith("row") else {})
    source = node.first_of(*sources) or "type"
    what: list[Part] = [
        sheet.wording(node, "source", source, sources, partial(_source, node, source))
    ]
    if source == "type":
        what += names.object_type(sheet, node["type"])
    elif source == "kit":
        what.append(names.one_of(sheet, node["kit"], "kit", sheet.game.kits))
    amount = _amount(sheet, node, role, source)
    inner = role not in ("own", "shared")
    line = sheet.line(node, *amount, *what, style="part" if inner else "rule")
    line.adds, line.compact = "Add a detail", inner
    if source == "pick":
        table = sheet.line(node["pick"], style="table")
        kept = node["keep"].exists or role == "kept row"
        add_rules(sheet, table, node["pick"], "kept row" if kept else "row")
        new_row = {"weight": 1, "type": ""}
        table.additions.append(sheet.appender(node["pick"], "row", "Add a row", new_row))
        line.below.append(table)
    if source != "nothing":
        _details(sheet, node, line, role)
    if node["only_if"].exists:
        line.below.append(only_if := sheet.line(node["only_if"], "only if"))
        conditions.add_conditions(sheet, only_if, node["only_if"])
    else:
        first = conditions.CONDITIONS.start("fact")
        line.additions.append(sheet.appender(node["only_if"], "condition", "Condition", first))
    if source != "nothing":
        _contents(sheet, node["contains"], line)
    return line


def _folded(sheet: Sheet, node: DocumentNode) -> tuple[str, str]:
    def text(key: str) -> str:
        return TEXT.show(node[key].value)

    amount = f"Keep {text('keep')}" if node["keep"].exists else f"Spawn {text('count') or 1}"
    what = f"of the kit {text('kit')}" if node["kit"].exists else SOURCES["pick"]
    details = [
        node["respawn"].first_of("cron") and "back by the clock",
        isinstance(node["respawn"].value, str) and f"back after {text('respawn')}",
        node["where"].exists and placement.gist(sheet, node["where"]),
        node["contains"].exists and "with contents",
        node["only_if"].exists and "on a condition",
    ]
    subject = names.type_name(sheet.game.world, text("type")) if node["type"].exists else what
    return f"{amount} {subject}", " · ".join(detail for detail in details if detail)


def _amount(sheet: Sheet, node: DocumentNode, role: Role, source: str) -> list[Part]:
    verb = "keep" if node["keep"].exists else "count"
    parts: list[Part] = []
    if role.endswith("row"):
        weight = sheet.blank(node["weight"], "weight", NUMBER, example="1", optional=True)
        parts += ["Weight", weight]
    if role == "own" or verb == "keep":
        parts.append(sheet.wording(node, "verb", verb, VERBS, partial(_verb, node, verb)))
    elif role == "shared":
        parts.append("Spawn")
    if verb == "keep":
        return [*parts, sheet.blank(node["keep"], "number to keep", NUMBER, example="5")]
    if (source == "nothing" or role == "kept row") and not node["count"].exists:
        return parts
    count = sheet.span(node["count"], "count", "1", optional=True)
    return [*parts, *["spawn"] * role.endswith("row"), *count]


def _verb(node: DocumentNode, old: str, new: str) -> None:
    amount = node[old].value
    if ends := range_ends(amount):
        amount = NUMBER.read(ends[1])
    node.replace_key(old, new, 1 if amount is None else amount)
    if new == "count":
        node["respawn"].remove()
    else:
        node["more"].remove()


def _source(node: DocumentNode, old: str, new: str) -> None:
    if new == "nothing":
        kept = {key: node[key].value for key in ("weight", "only_if") if node[key].exists}
        node.set(kept | {"nothing": True})
    elif new == "pick":
        first = {old: node[old].value} if old != "nothing" and node[old].exists else {"type": ""}
        node.replace_key(old, new, [{"weight": 1} | first])
    else:  # a table gives way to its first row
        node.replace_key(old, new, node["pick"][0][new].value or "")


def _details(sheet: Sheet, node: DocumentNode, line: Sentence, role: Role) -> None:
    def offer(key: str, label: str, before: str, after: str, example: str) -> None:
        def draw() -> Sentence:
            name = label.lower()
            if key in ("heading", "lifetime", "cooldown"):
                blanks = sheet.span(node[key], name, example)
            else:
                blanks = [sheet.blank(node[key], name, NUMBER, example=example)]
            return sheet.line(node[key], before, *blanks, *filter(None, [after]))

        sheet.offer(line, node[key], label, "", draw)

    def identity() -> Sentence:
        blank = sheet.blank(node["id"], "rule’s name", example="name")
        return sheet.line(node["id"], "known through edits as", blank)

    metres = "m " * (sheet.game.world.coordinates == "geo")
    if node["keep"].exists or node["respawn"].exists:
        respawn = partial(_respawn, sheet, node["respawn"])
        sheet.offer(line, node["respawn"], "Respawn delay", "", respawn)
    if (not node["keep"].exists and role != "kept row") or node["more"].exists:
        growth = partial(_more, sheet, node["more"])
        sheet.offer(line, node["more"], "More each run, or for each player", {"per_run": 1}, growth)
    offer("lifetime", "Lifetime of each", "each disappears after", "", "30m")
    if role.endswith("row"):
        offer("cooldown", "Cooldown", "not drawn while one lives, or for", "after its loss", "4h")
    position = partial(placement.where, sheet, node["where"], "placed")
    sheet.offer(line, node["where"], "Position", placement.WHERES.start("circle"), position)
    offer("spacing", "Spacing", "at least", f"{metres}apart", "10")
    offer("scatter", "Scatter", "shifted by up to", f"{metres}each way", "10")
    offer("heading", "Heading", "facing", "", "90")
    if role != "own" or node["slot"].exists:
        sheet.offer(line, node["slot"], "Slot", {}, partial(_slot, sheet, node["slot"]))
    sheet.offer(line, node["props"], "Properties", {}, partial(props, sheet, node["props"]))
    sheet.offer(line, node["id"], "Name for the rule", "", identity)


def _respawn(sheet: Sheet, node: DocumentNode) -> Sentence:
    kind = "cron" if isinstance(node.value, dict) else "delay"
    options = {"delay": "each comes back", "cron": "each comes back at the next match of"}
    wording = sheet.wording(
        node, "return", kind, options, lambda new: node.set({new: ""} if new == "cron" else "")
    )
    if kind == "cron":
        line = sheet.blank(node["cron"], "cron line", example="0 20 * * *")
        return sheet.line(node, wording, line, f"({sheet.game.time_zone})")
    return sheet.line(node, wording, *sheet.span(node, "respawn delay", "5m"), "after it is lost")


def _more(sheet: Sheet, node: DocumentNode) -> Sentence:
    number = partial(sheet.blank, spelling=NUMBER, optional=True, example="0")
    return sheet.line(
        node,
        "plus",
        number(node["per_run"], "more for each run"),
        "for each earlier run and",
        number(node["per_player"], "more for each player"),
        "for each player, up to",
        number(node["up_to"], "most in all", example=str(CEILING)),
    )


def props(sheet: Sheet, node: DocumentNode) -> Sentence:
    blank = sheet.blank(
        node,
        "properties",
        PROPS,
        example="colour = yellow",
        advice="write each property once, on its own line, as name = value",
        multiline=True,
    )
    return sheet.line(node, "with the properties", blank)


def _slot(sheet: Sheet, node: DocumentNode) -> Sentence:
    blank = partial(sheet.blank, optional=True, example="any")
    return sheet.line(
        node,
        "in the slot numbered",
        blank(node["index"], "slot’s number", NUMBER),
        "or named",
        blank(node["id"], "slot’s name"),
        "or of the class",
        blank(node["class"], "slot’s class"),
    )


def _contents(sheet: Sheet, node: DocumentNode, line: Sentence) -> None:
    if not node.exists:
        line.additions.append(sheet.appender(node, "rule", "Contents", {"type": ""}))
        return
    contents = sheet.line(node, "each containing")
    add_rules(sheet, contents, node, "content")
    contents.additions.append(sheet.appender(node, "rule", "Add contents", {"type": ""}))
    line.below.append(contents)

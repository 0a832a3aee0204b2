"""Making a game of Stationeers spawn data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath

from spawnworker.definition import InvalidGame
from spawnworker.definition.checks.idle_keys import IdleKeys
from spawnworker.definition.model import Document, Game, ObjectType
from spawnworker.definition.parsing import parse, salvage
from spawnworker.definition.problems import Findings
from spawnworker.definition.reading import read
from spawnworker.definition.values import Name
from spawnworker.definition.wording import counted, listed
from spawnworker.formats.account import Account, Imported, Origin, Progress, SizeBudget
from spawnworker.formats.files import NamedFile
from spawnworker.formats.markup import Element, XmlNode, descendants, parse_all, spelled_tag
from spawnworker.formats.names import Names, snake_case, suffixed, to_name
from spawnworker.formats.stationeers.details import CONTENTS, DIFFICULTIES, read_id
from spawnworker.formats.stationeers.kits import Kits, has_contents
from spawnworker.formats.stationeers.splitting import Splitter

SCENE = "world"

_EVENTS = ("None", "NewWorld", "NewPlayer", "RespawnPlayer", "NewPlayerKit", "RespawnPlayerKit")


@dataclass
class _Trigger:
    """Something that runs by itself, and so becomes a spawner."""

    node: XmlNode
    source: str
    event: str
    fact: tuple[str, str] | None = None  # The start condition or world that it belongs to.
    notes: str | None = None


@dataclass
class _SpawnData:
    files: int = 0
    spawns: list[XmlNode] = field(default_factory=list)
    bare: list[_Trigger] = field(default_factory=list)
    chosen: dict[tuple[str, str], list[_Trigger]] = field(default_factory=dict)

    def read(self, file: NamedFile, root: Element, account: Account) -> None:
        top = XmlNode(root, file.label, account)
        spawns = [XmlNode(each, file.label, account) for each in descendants(root, ("spawn",))]
        if top.tag in CONTENTS:
            spawns = [top, *spawns] if top.tag == "spawn" else spawns
            self._read_bare(top, file)
        elif top.tag not in ("gamedata", "startcondition"):
            account.remark("passed over", Origin(file.label), "no <GameData>, <Spawn> or thing")
            return
        elif not self._read_data(top, file) and not any(map(has_contents, spawns)):
            return
        self.files += 1
        # Definitions at the top of a file come last, and so win over those inside others.
        self.spawns += sorted(spawns, key=lambda node: node.element.getparent() is root)

    def _read_bare(self, node: XmlNode, file: NamedFile) -> None:
        event = node.choice("Event", _EVENTS) or "None"
        self.bare.append(_Trigger(node, file.name, "NewWorld" if event == "None" else event))

    def _read_data(self, top: XmlNode, file: NamedFile) -> bool:
        """Whether it holds anything of ours."""
        others: Counter[str] = Counter()
        nodes = list(top) if top.tag == "gamedata" else [top]
        for node in nodes:
            if node.tag == "startcondition":
                self._read_choice(node, file)
            elif node.tag == "spawn" and node.text("Id"):
                if not has_contents(node):
                    text = f"the spawn {node.text('Id')} holds nothing"
                    node.account.remark("passed over", node.origin, text)
                elif node.text("Event"):
                    text = "an Event counts only in a <StartCondition>, so this spawn is just a kit"
                    node.account.remark("note", node.origin, text)
            elif node.tag in CONTENTS:
                self._read_bare(node, file)
            elif choices := list(_choices_in_worlds(node)):
                for choice in choices:
                    self._read_choice(choice, file)
            else:
                others[spelled_tag(node.element)] += 1
        if others or not nodes:
            found = [counted(number, f"<{tag}> element") for tag, number in others.items()]
            text = listed(found or ["an empty <GameData>"], "and")
            if "StartingConditions" in others:
                text += "; <StartingConditions> is the game's older format, which is not read"
            top.account.remark("passed over", Origin(top.file), text)
        return others.total() < len(nodes)

    def _read_choice(self, node: XmlNode, file: NamedFile) -> None:
        fact = "start_condition" if node.tag == "startcondition" else "world", read_id(node)
        if fact in self.chosen and not has_contents(node):
            return  # It refers to the earlier one.
        if fact in self.chosen:
            text = f"this replaces an earlier <{spelled_tag(node.element)}> {fact[1]}"
            node.account.remark("note", node.origin, text)
        self.chosen[fact], caption = [], _caption(node)
        for child in node:
            if child.tag == "spawn":
                event = child.choice("Event", _EVENTS) or "None"
                self.chosen[fact].append(_Trigger(child, file.name, event, fact, caption))
            elif child.tag in CONTENTS or (
                node.tag == "startcondition" and descendants(child.element, CONTENTS)
            ):
                child.error("a thing here needs a <Spawn> with an Event around it")


def _choices_in_worlds(node: XmlNode) -> Iterator[XmlNode]:
    """The worlds that have spawns of their own, and the start conditions that worlds define."""
    if node.tag in ("world", "worldsettings", "startcondition") and has_contents(node):
        yield node
    if node.tag in ("world", "worldsettings"):
        for child in node:
            yield from _choices_in_worlds(child)


def _caption(node: XmlNode) -> str | None:
    """What the game's menu shows of a start condition."""
    if node.tag != "startcondition":
        return None
    parts = [f"{key}={value}" for key, value in node.element.items() if key.lower() != "id"]
    for child in node:
        if child.tag != "spawn":
            tag = spelled_tag(child.element)
            parts += [f"{tag}.{key}={value}" for key, value in child.element.items()]
    return ", ".join(parts) or None


def import_stationeers(
    files: Sequence[NamedFile],
    game_name: str,
    *,
    types: NamedFile | None = None,
    skip_missing: bool = False,
    spawn_radius: float = 10,
    progress: Progress | None = None,
) -> Imported:
    """Raises FormatError, with every error found, unless all of the files can be imported."""
    account, spawn_data = Account(), _SpawnData()
    for file, root in parse_all(files, account, progress):
        spawn_data.read(file, root, account)
    given_types = _read_types(types, account) if types else {}
    kits = Kits(account, skip_missing=skip_missing)
    kits.define(spawn_data.spawns)
    kits.read_definitions()

    splitter = Splitter(kits.rules, {name for name, each in given_types.items() if "slots" in each})
    spawners, origins, names, budget = {}, dict(kits.origins), Names(), SizeBudget(account)
    for trigger in chain(spawn_data.bare, *spawn_data.chosen.values()):
        spawner, rules = _spawner(trigger, kits)
        batches = [rules] if spawner["where"] == "player" else splitter.split(rules)
        for batch in filter(None, batches):
            spawners[name := names.claim(_name(trigger))] = {**spawner, "rules": batch}
            origins["spawners", name] = trigger.node.origin
            for part in (spawner, *batch):
                budget.take(trigger.node.origin, part)
    account.stop_on_errors()
    if not spawn_data.files:
        raise account.nothing_found("holds a Stationeers <StartCondition>, <Spawn> or thing")

    facts: Document = {}
    for fact, value in spawn_data.chosen:
        facts.setdefault(fact, value)
    own_types = {
        name: {"kind": kind} if kind != "item" else {} for name, kind in kits.kinds.items()
    }
    world = {
        "difficulties": list(DIFFICULTIES),
        **({"facts": facts} if facts else {}),
        "types": {
            name: own_types.get(name, {}) | given_types.get(name, {})
            for name in sorted(own_types | given_types)
        },
        "scenes": {SCENE: {"area": {"at": [0, 0], "radius": spawn_radius}}},
    }
    document = {"game": game_name, "world": world, "kits": kits.rules, "spawners": spawners}
    imported = account.close(document, _summary(spawn_data, kits, document), origins)
    _drop_unread_wheres(document)
    return imported


def _drop_unread_wheres(document: Document) -> None:
    """A spawner whose things all have positions of their own needs no default."""
    game = parse(Game, document)
    idle_keys = IdleKeys(game)
    for name, spawner in game.spawners.items():
        if idle_keys.is_idle(spawner, "where"):
            del document["spawners"][name]["where"]


def _read_types(file: NamedFile, account: Account) -> Document:
    """The `types` of a game file: alone, under that key, or in a whole game."""
    try:
        reading = read(file.data or b"", file.label)
    except InvalidGame as error:
        account.problems += error.problems
        return {}
    types, keys, findings = reading.document, [], Findings()
    for key in ("world", "types"):
        if isinstance(types, dict) and key in types:
            types = types[key]
            keys.append(key)
    salvage(dict[Name, ObjectType], types, tuple(keys), findings)
    account.problems += reading.locate(findings.problems)
    return {} if findings.problems else {name: each or {} for name, each in types.items()}


def _name(trigger: _Trigger) -> str:
    own = to_name(trigger.node.text("Id") or "")
    if not trigger.fact:
        return own or to_name(PurePosixPath(trigger.source).stem) or "start"
    return suffixed(suffixed(trigger.fact[1], snake_case(trigger.event)), own)


def _spawner(trigger: _Trigger, kits: Kits) -> tuple[Document, list[Document]]:
    node, event = trigger.node, trigger.event
    rules = kits.rules_of(node)
    spawner: Document = {"scene": SCENE, "source": trigger.source}
    if trigger.notes:
        spawner["notes"] = trigger.notes
    if event == "None":
        node.account.remark("disabled", node.origin, "a <Spawn> with no Event never runs")
        spawner["enabled"] = False
    if event in ("None", "NewWorld"):
        spawner["when"] = "start"
        rules = kits.for_start(rules, node.origin)
    else:
        spawner["when"] = {"event": snake_case(event)}
    spawner["where"] = "player" if event.endswith("Kit") else {"origin": "inside"}
    if trigger.fact:
        fact, value = trigger.fact
        spawner["only_while"] = [{"fact": fact, "is": value}]
        if spawner["when"] == "start":
            # Were it to wait, choosing another start condition later would land a second lander.
            spawner["otherwise"] = "skip"
    return spawner, rules


def _summary(spawn_data: _SpawnData, kits: Kits, document: Document) -> list[str]:
    conditions = sum(fact == "start_condition" for fact, _ in spawn_data.chosen)
    lines = [
        f"Read {counted(spawn_data.files, 'file')}, {counted(conditions, 'start condition')}, "
        f"{counted(len(spawn_data.spawns), 'spawn')}, {counted(kits.things, 'thing')}.",
        f"Made {counted(len(document['world']['types']), 'type')}, "
        f"{counted(len(kits.rules), 'kit')} and {counted(len(document['spawners']), 'spawner')}.",
    ]
    if kits.missing:
        lines.append(f"Left out {counted(len(kits.missing), 'spawn')} that no file defines.")
    return lines

"""Reading the files of a pack into blocks of rows that each know where they spawn."""

import math
from collections import Counter
from dataclasses import dataclass, field

from spawnworker.definition.model import Document
from spawnworker.definition.wording import counted
from spawnworker.formats.account import Account, Origin, SizeBudget
from spawnworker.formats.files import NamedFile
from spawnworker.formats.l2j.hints import read_hints
from spawnworker.formats.l2j.props import add_element_props, attribute_props, overlay, read_ai_data
from spawnworker.formats.l2j.rows import SpawnRow, read_row
from spawnworker.formats.l2j.shapes import read_shape
from spawnworker.formats.l2j.territories import Atlas, Ground, Site
from spawnworker.formats.markup import Element, XmlNode, descendants, spelled_tag

DAY_AND_NIGHT = "DayNightSpawns"
PERIOD_GROUPS = {"day": "dayTime", "night": "nightTime"}

_PERIODS = {group.lower(): period for period, group in PERIOD_GROUPS.items()}
_SPAWN_ZONES = ("npcspawnterritory", "spawnterritory")
_OF_A_LIST = frozenset({"enabled", "nonamespaceschemalocation"})
_USED = frozenset({"name", "zone", "spawnbydefault"})


@dataclass(slots=True)
class Holder:
    """A block or a group, as far as its rows' places depend on it."""

    site: Site
    zone: str | None


@dataclass(slots=True)
class Block:
    origin: Origin
    name: str | None
    enabled: bool
    hints: Document
    rows: list[SpawnRow] = field(default_factory=list)
    holders: list[tuple[Holder, ...]] = field(default_factory=list)  # Per row, innermost first.
    named: dict[str, Site] = field(default_factory=dict)
    ai_data: Document = field(default_factory=dict)  # What is in force for the next row.


@dataclass(slots=True)
class SpawnList:
    file: NamedFile
    hints: Document
    blocks: list[Block]


class Pack:
    def __init__(self, account: Account, *, with_water: bool) -> None:
        self.lists: list[SpawnList] = []
        self.sources: dict[str, str] = {}  # The name in the pack of each file, by its label.
        self.water: list[Document] = []
        self.zones = 0
        self._of_acis: list[str] = []
        self._account = account
        self._with_water = with_water
        self.atlas = Atlas(account)
        self._inherited = SizeBudget(account)

    def read(self, file: NamedFile, root: Element) -> None:
        top = XmlNode(root, file.label, self._account)
        nodes = list(top) if top.tag == "list" else [top]
        blocks = [node for node in nodes if node.tag == "spawn"]
        zones = [node for node in nodes if node.tag == "zone"]
        if not blocks and any(node.tag == "npcmaker" for node in nodes):
            self._of_acis.append(file.label)
            return
        if nodes and not blocks and not zones and not any(map(_is_row, nodes)):
            hint = "; give NPC definitions as the NPC files" * (nodes[0].tag == "npc")
            text = f"no spawn list or zone file{hint}"
            self._account.remark("passed over", Origin(file.label), text)
            return
        self.sources[file.label] = file.name
        for node in nodes:
            if node.tag not in ("spawn", "zone"):
                self._pass_over(node)
        if top.tag == "list":
            top.pass_over_others(_OF_A_LIST)
        enabled = top.flag("enabled") is not False
        self._read_zones(zones, enabled)
        if blocks or not zones:
            read = [self._read_block(node, enabled) for node in blocks]
            self.lists.append(SpawnList(file, read_hints(top), _joined(read)))

    def name_other_dialects(self) -> None:
        if files := self._of_acis:
            others = f", like {counted(len(files) - 1, 'more file')}," * (len(files) > 1)
            text = f"this{others} is in aCis's <npcmaker> dialect, which is not read"
            self._account.remark("passed over", Origin(files[0]), text)

    def _pass_over(self, node: XmlNode) -> None:
        tag = spelled_tag(node.element)
        if node.tag == "npc" or descendants(node.element, ("npc",)):
            node.error(f"NPCs belong in a <spawn> block, but here is <{tag}>")
        else:
            self._account.remark("passed over", node.origin, f"the element <{tag}>")

    def _read_zones(self, zones: list[XmlNode], enabled: bool) -> None:
        unused: Counter[str] = Counter()
        for zone in zones:
            kind = zone.text("type") or "untyped"
            if kind.lower() in _SPAWN_ZONES:
                zone.require("name")
                site = Site(zone.origin, zone.text("name"), [read_shape(zone) or {}])
                self.atlas.add(site.name or "", site)
            elif kind.lower() == "waterzone" and self._with_water and enabled:
                self.water.append(read_shape(zone) or {})
            else:
                unused[kind] += 1
        self.zones += len(zones) - unused.total()
        for kind, number in unused.items():
            text = f"{counted(number, 'zone')} of the type {kind}"
            self._account.remark("passed over", Origin(zones[0].file), text)

    def _read_block(self, node: XmlNode, enabled: bool) -> Block:
        enabled = node.flag("spawnByDefault") is not False and enabled
        block = Block(
            node.origin, node.text("name") or node.text("zone"), enabled, read_hints(node)
        )
        props = attribute_props(node, _USED)
        by_period = str(props.get("ai")).lower() == DAY_AND_NIGHT.lower()
        if by_period:
            del props["ai"]
        self._read_holder(node, block, (), props, by_period)
        for name, site in block.named.items():
            self.atlas.add(name, site)
        if not block.rows and not block.named:
            self._account.remark("passed over", block.origin, "a block without NPCs")
        return block

    def _read_group(
        self, node: XmlNode, block: Block, around: tuple[Holder, ...], by_period: bool
    ) -> None:
        name, first = node.text("name"), len(block.rows)
        period = _PERIODS.get((name or "").lower()) if by_period else None
        props = attribute_props(node, _USED)
        if name and not period:
            props["group"] = name
        self._read_holder(node, block, around, props, by_period)
        is_off = node.flag("spawnByDefault") is False and not period
        for row in block.rows[first:]:
            row.period = row.period or period
            if is_off and row.switched_off_in is None:
                row.switched_off_in = name or ""

    def _read_holder(
        self,
        node: XmlNode,
        block: Block,
        around: tuple[Holder, ...],
        props: Document,
        by_period: bool,
    ) -> None:
        site = Site(node.origin, within=around[0].site if around else None)
        holders = (Holder(site, node.text("zone")), *around)
        names = [name for key in ("zone", "name") if (name := node.text(key))]
        first = len(block.rows)
        for child in node:
            if child.tag == "npc":
                self._add_row(child, block, holders)
            elif child.tag == "group":
                self._read_group(child, block, holders, by_period)
            elif child.tag == "aidata":
                block.ai_data = block.ai_data | read_ai_data(child)
                self._inherited.take(child.origin, block.ai_data)
            elif child.tag in ("territories", "territory", "banned_territory"):
                for territory in child if child.tag == "territories" else [child]:
                    _add_territory(territory, block, site, names)
            elif child.text("id") and child.tag != "minions":
                child.error(f"expected <npc>, not <{spelled_tag(child.element)}>")
            else:
                add_element_props(props, child)
        if (
            site.areas
            and not site.name
            and all(row.spots or row.zone for row in block.rows[first:])
        ):
            self._account.remark("passed over", node.origin, "a territory that no row spawns in")
        if props:
            self._inherited.take(node.origin, props, len(block.rows) - first)
            for row in block.rows[first:]:
                row.props = overlay(props, row.props)

    def _add_row(self, node: XmlNode, block: Block, holders: tuple[Holder, ...]) -> None:
        row = read_row(node)
        if not row.count:
            self._account.remark("left out", row.origin, f"NPC {row.npc} has a count of 0")
            return
        if block.ai_data:
            self._inherited.take(row.origin, block.ai_data)
            row.props["ai_data"] = block.ai_data
        block.rows.append(row)
        block.holders.append(holders)

    def place_rows(self) -> None:
        """Give each row its territory. A zone may be defined in any file, so this comes last."""
        for spawn_list in self.lists:
            for block in spawn_list.blocks:
                self._place_rows_of(block)

    def _place_rows_of(self, block: Block) -> None:
        for row, holders in zip(block.rows, block.holders, strict=True):
            site = self._site_of(row, holders, block)
            if site and not row.spots:
                row.ground = self.atlas.ground(site, holders[0].site.outwards())
        # A territory that the block spells out several times is one.
        grounds = dict.fromkeys(row.ground for row in block.rows if row.ground)
        if len(grounds) > 1:
            spelled: dict[str, Ground] = {}
            first = {
                each: spelled.setdefault(repr((each.area, each.place)), each) for each in grounds
            }
            for row in block.rows:
                row.ground = row.ground and first[row.ground]
        block.rows.sort(key=lambda row: row.hints.get("rule", math.inf))

    def _site_of(self, row: SpawnRow, holders: tuple[Holder, ...], block: Block) -> Site | None:
        if row.zone:
            return block.named.get(row.zone) or self.atlas.find(row.zone, row.origin)
        for holder in holders:
            if holder.zone:
                own = block.named.get(holder.zone)
                return own or self.atlas.find(holder.zone, holder.site.origin)
            if holder.site.areas:
                return holder.site
        return None


def _joined(blocks: list[Block]) -> list[Block]:
    """Puts together again the blocks that an export made of one spawner."""
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if last and (last.name, last.enabled) == (block.hints.get("continues", ""), block.enabled):
            last.rows += block.rows
            last.holders += block.holders
            last.named |= block.named
        else:
            joined.append(block)
    return joined


def _is_row(node: XmlNode) -> bool:
    """Tells a misplaced row from an NPC's definition, which is an `<npc>` in a `<list>` too."""
    return node.tag == "npc" and any(map(node.text, ("x", "zone", "respawnDelay", "respawnTime")))


def _add_territory(node: XmlNode, block: Block, site: Site, holder_names: list[str]) -> None:
    if node.tag == "banned_territory":
        site.banned.append(read_shape(node) or {})
    elif node.tag == "territory":
        area = read_shape(node) or {}
        names = [name] if (name := node.text("name")) else holder_names
        site.areas.append(area)
        site.name = site.name or next(iter(names), None)
        site.place = read_hints(node).get("place")
        for name in dict.fromkeys(names):
            named = Site(node.origin, name, within=site, place=site.place)
            block.named.setdefault(name, named).areas.append(area)
    else:
        node.error(f"expected <territory> or <banned_territory>, not <{spelled_tag(node.element)}>")

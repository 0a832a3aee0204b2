"""What a pack's NPC files say of each NPC: its name, and whether it may be scattered."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import shapely

from spawnworker.definition.model import Document
from spawnworker.formats.account import Account, Origin
from spawnworker.formats.files import NamedFile
from spawnworker.formats.l2j.rows import SpawnRow
from spawnworker.formats.markup import Element, XmlNode


@dataclass
class Npcs:
    names: dict[int, str] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)
    monsters: set[int] = field(default_factory=set)  # Not raid bosses, flying or for quests.
    minions: set[int] = field(default_factory=set)

    def read(self, file: NamedFile, root: Element, account: Account) -> None:
        npcs = [node for node in XmlNode(root, file.label, account) if node.tag == "npc"]
        if not npcs:
            account.remark("passed over", Origin(file.label), "no NPC definitions")
        for node in npcs:
            node.require("id")
            if (npc := node.whole("id")) is not None:
                self._add(npc, node)

    def _add(self, npc: int, node: XmlNode) -> None:
        self.known.add(npc)
        if name := node.text("name"):
            self.names[npc] = name
        is_flying = any(
            XmlNode(status, node.file, node.account).flag("flying")
            for status in node.element.iterchildren("{*}status")
        )
        is_monster = (node.text("type") or "").lower() in ("monster", "l2monster")
        if (
            is_monster
            and not is_flying
            and "quest" not in (node.text("title") or "").lower().split()
        ):
            self.monsters.add(npc)
        else:
            self.monsters.discard(npc)
        for minions in node.element.iter("{*}minions"):
            for minion in XmlNode(minions, node.file, node.account):
                self.minions.add(minion.whole("id") or 0)


def read_npc_ids(text: str) -> set[int]:
    words = re.findall(r"[^\s,;]+", text)
    if not all(word.isdecimal() for word in words):
        raise ValueError("expected NPC ids with commas between them, such as 20001,20002")
    return set(map(int, words))


def rows_to_scatter(
    rows: Sequence[SpawnRow], npcs: Npcs, exceptions: Collection[int], water: Sequence[Document]
) -> list[SpawnRow]:
    minions = {
        minion.get("id")
        for row in rows
        if isinstance(listed := row.props.get("minions"), list)
        for minion in listed
        if isinstance(minion, dict) and isinstance(minion.get("id"), int)
    }
    ordinary = npcs.monsters - npcs.minions - minions - set(exceptions)
    is_wet = _Water(water).holds
    return [
        row
        for row in rows
        if row.npc in ordinary
        and row.heading is not None
        and (row.spots or row.ground)
        and not any(map(is_wet, row.spots))
    ]


class _Water:
    def __init__(self, zones: Sequence[Document]) -> None:
        self._bands = [zone.get("z") for zone in zones]
        self._tree = shapely.STRtree([_outline(zone) for zone in zones])

    def holds(self, spot: list[int]) -> bool:
        if not self._bands:
            return False
        around = self._tree.query(shapely.Point(spot[:2]), predicate="intersects")
        bands = (self._bands[index] for index in around)
        return any(not band or len(spot) < 3 or band[0] <= spot[2] <= band[1] for band in bands)


def _outline(zone: Document) -> shapely.Geometry:
    if "at" in zone:
        return shapely.Point(zone["at"]).buffer(zone["radius"], quad_segs=64)
    if "box" in zone:
        return shapely.MultiPoint(zone["box"]).envelope
    return shapely.Polygon(zone["polygon"])

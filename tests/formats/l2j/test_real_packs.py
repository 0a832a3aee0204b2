"""Whole packs, counted again here with nothing but ElementTree."""

from collections import Counter
from xml.etree import ElementTree

import pytest

from spawnworker.definition import load, write_yaml
from spawnworker.formats import gather, import_l2j
from tests.formats.packs import l2j, rules, there_and_back


def in_the_files(folder):
    npcs = Counter()
    for path in folder.rglob("*.xml"):
        for row in ElementTree.parse(path).iter("npc"):
            at = tuple(int(row.get(axis, 0)) for axis in "xyz")
            npcs[row.get("id"), at if any(at[:2]) else None] += int(row.get("count", 1))
    return npcs


def in_the_game(game):
    npcs = Counter()
    for spawner in game.spawners.values():
        for rule in spawner.rules:
            npcs[rule.type, getattr(rule.where, "at", None)] += rule.keep
    return npcs


@pytest.mark.parametrize(
    ("pack", "total", "summary"),
    [
        ("l2j-c4", 32_958, "32,408 NPCs by day and 32,727 by night"),
        ("l2j-classic", 36_362, "23,634 rows"),
    ],
)
def test_a_pack_is_imported_whole_and_exported_again(shared, pack, total, summary):
    folder = shared / "data" / pack / "spawns"
    imported = import_l2j(gather([folder]), "g")
    checked = load(write_yaml(imported.document).encode(), "g.yaml")
    assert not any(checked.valid().spawners[each.spawner].enabled for each in checked.warnings)
    assert in_the_game(checked.game) == in_the_files(folder)
    assert in_the_game(checked.game).total() == total
    assert summary in " ".join(imported.summary)
    assert there_and_back(imported.document) == imported.document


def test_npc_files_name_every_type_and_tell_monsters_from_others(shared):
    pack = shared / "data/l2j-c4"
    imported = import_l2j(gather([pack / "spawns"]), "g", npcs=gather([pack / "npcs"]), scatter=99)
    defined = {
        npc.get("id"): npc
        for path in (pack / "npcs").rglob("*.xml")
        for npc in ElementTree.parse(path).getroot()
    }
    for npc, each in imported.document["world"]["types"].items():
        if name := defined[npc].get("name", "").strip():
            assert each["name"] == name
    scattered = {rule["type"] for rule in rules(imported) if "scatter" in rule}
    assert {defined[npc].get("type") for npc in scattered} == {"Monster"}


def test_rows_find_their_zones_in_a_zone_file(shared):
    (path,) = (shared / "data/l2j-zone-file").iterdir()
    zones = ElementTree.parse(path).getroot()
    blocks = "".join(f'<spawn zone="{zone.get("name")}"><npc id="1"/></spawn>' for zone in zones)
    spawners = l2j(blocks, {path.name: path.read_bytes()}).document["spawners"]
    assert {name: each["where"]["polygon"] for name, each in spawners.items()} == {
        zone.get("name"): [[int(node.get("X")), int(node.get("Y"))] for node in zone]
        for zone in zones
    }

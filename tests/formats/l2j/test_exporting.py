from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from spawnworker.formats import export_l2j, gather, import_l2j
from tests.definition.games import merged, yaml
from tests.formats.packs import SAMPLES, TRIANGLE, l2j, named, problems, there_and_back

GAME = yaml("""
game: g
world:
  types: {7: {kind: mob, name: Wolf}}
  scenes: {woods: {area: {at: [5, 5], radius: 90}}}
spawners:
  pack:
    scene: woods
    rules: [{type: 7, keep: 3, respawn: 40s-80s}]
""")


def changed(spawner):
    return merged(deepcopy(GAME), {"spawners": {"pack": yaml(f"{{{spawner}}}")}})


@pytest.mark.parametrize("dialect", [None, "flat", "grouped"])
@pytest.mark.parametrize("path", ["flat.xml", "grouped.xml", "."])
def test_there_and_back_is_the_same_game(path, dialect):
    document = import_l2j(gather([SAMPLES / "l2j" / path]), "g").document
    assert there_and_back(document, dialect) == document


@pytest.mark.parametrize(("name", "key"), [("flat", b"respawnDelay"), ("grouped", b"respawnTime")])
def test_a_pack_goes_back_to_its_files_and_its_dialect(name, key):
    files = export_l2j(import_l2j(gather([SAMPLES / f"l2j/{name}.xml"]), "g").document)
    assert list(files) == [f"{name}.xml"]
    assert key in files[f"{name}.xml"]


def test_a_spawner_without_a_source_goes_under_others():
    ((path, data),) = export_l2j(GAME).items()
    block = etree.fromstring(data).find("spawn")
    assert path == "Others/woods.xml"
    assert dict(block.find("territory").attrib) == {"shape": "Cylinder", "rad": "90"}
    assert dict(block.find("npc").attrib) == {
        "id": "7",
        "count": "3",
        "respawnDelay": "60",
        "respawnRandom": "20",
    }


def test_a_disabled_spawner_is_off_in_the_flat_dialect_too():
    document = import_l2j(gather([SAMPLES / "l2j/flat.xml"]), "g").document
    document["spawners"]["marsh"]["enabled"] = False
    lists = {path: etree.fromstring(data) for path, data in export_l2j(document).items()}
    assert {path: each.get("enabled") for path, each in lists.items()} == {
        "flat.xml": "true",
        "flat.disabled.xml": "false",
    }
    assert there_and_back(document) == document


def test_names_from_npc_files_and_scatter_come_back():
    definitions = '<npc id="100" type="Monster" name="A -- B"/><npc id="400" name="Not dbName"/>'
    npcs = named({"npcs.xml": f"<list>{definitions}</list>"})
    document = import_l2j(gather([SAMPLES / "l2j"]), "g", npcs=npcs, scatter=40).document
    assert document["spawners"]["harbour"]["rules"][0]["scatter"] == 40
    assert there_and_back(document) == document


def test_text_stays_text():
    odd = 'a "b" <c> -- ?> & d'
    game = changed("rules: [{type: 7, keep: 1, props: {}}]")
    game["world"]["types"]["7"]["name"] = game["spawners"]["pack"]["notes"] = odd
    game["spawners"]["pack"]["rules"][0]["props"]["motto"] = odd
    again = there_and_back(game)
    pack = again["spawners"]["pack"]
    texts = [
        again["world"]["types"]["7"]["name"],
        pack["notes"],
        pack["rules"][0]["props"]["motto"],
    ]
    assert texts == [odd] * 3


def test_all_that_cannot_be_said_is_listed():
    game = changed("""when: {every: 5m}, lifetime: 1h, only_while: [{players_at_least: 1}], rules: [
        {type: 7, count: 2},
        {type: 7, keep: 1, spacing: 4},
        {type: 7, keep: 1, respawn: 2s-3s},
        {type: 7, keep: 1, where: {at: [1.5, 2]}},
        {type: 7, keep: 1, where: {at: [1, 2], radius: 3-4}},
        {type: 7, keep: 1, heading: 0-90},
        {type: 7, keep: 1, props: {list: [1]}}]""")
    assert {
        error.split(":")[0].removeprefix("spawners.pack.") for error in problems(export_l2j, game)
    } == {
        *("when", "lifetime", "only_while", "rules[0]", "rules[0].count", "rules[1].spacing"),
        *(f"rules[{index}]" for index in range(2, 7)),
    }


@pytest.mark.parametrize(
    "source",
    ["../a.xml", "a/../../b.xml", "/etc/a.xml", "C:/a.xml", "..\\a.xml", "//host/a/b", ".. /a"],
)
def test_a_source_cannot_lead_out_of_the_folder(source):
    game = merged(GAME, {"spawners": {"pack": {"source": source}}})
    (error,) = problems(export_l2j, game)
    assert "no path inside the folder" in error


def some(*choices):
    return st.sampled_from(["", *choices])


def joined(template, *parts):
    return st.builds(template.format, *parts)


def several(part, least=0):
    return st.lists(part, min_size=least, max_size=3).map("\n".join)


CIRCLE = '<territory shape="Cylinder" rad="5" minZ="0" maxZ="4"><node x="3" y="3"/></territory>'
TERRITORIES = joined(
    "<territories>{}{}{}</territories>",
    some(f"<territory>{TRIANGLE}</territory>"),
    some(CIRCLE),
    some(f"<banned_territory>{TRIANGLE}</banned_territory>"),
)
ROWS = joined(
    '<npc id="{}" {} {} {} {} {}>{}</npc>{}',
    st.integers(1, 3),
    some('x="1" y="2" z="3"', 'x="40000" y="2" heading="9"', 'zone="shared"'),
    some('count="3"', 'count="400"'),
    some('respawnDelay="5" respawnRandom="8"', 'respawnTime="2hour"'),
    some('periodOfDay="day"'),
    some('chaseRange="9"', 'dbName="Boss"'),
    some(
        '<minions><minion id="2"/></minions>',
        '<parameters><param name="a" value="b"/></parameters>',
    ),
    some("<!-- One -->", "<!-- Two -->"),
)
GROUPS = joined(
    "<group {} {}>{}{}</group>",
    some('name="nightTime"', 'name="siege"'),
    some('spawnByDefault="false"'),
    TERRITORIES,
    several(ROWS),
)
AI_DATA = some("<AIData><a>1</a></AIData>", "<AIData><a>2</a><b>true</b></AIData>")
BLOCKS = joined(
    "<spawn {} {}>{}{}</spawn>",
    some('name="twin"', 'zone="shared"'),
    some('ai="DayNightSpawns"', 'ai="Other"'),
    TERRITORIES,
    several(ROWS | GROUPS | AI_DATA, least=1),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(several(BLOCKS, least=1))
def test_any_pack_comes_back_the_same(blocks):
    shared = f'<spawn name="shared">{CIRCLE}<npc id="1"/></spawn>'
    document = l2j(shared + blocks).document
    assert there_and_back(document) == document

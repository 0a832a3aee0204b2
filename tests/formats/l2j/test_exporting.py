from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from spawnworker.formats import export_l2j, gather, import_l2j
from tests.definition.games import merged, yaml
from tests.formats.packs import SAMPLES, TRIANGLE, exported, l2j, named, problems, there_and_back

GAME = yaml("""
game: g
world:
  types: {7: {kind: mob, name: Wolf}}
  scenes: {woods: {area: {at: [5, 5], radius: 90, z: [0, 9]}}}
spawners:
  pack:
    scene: woods
    rules: [{type: 7, keep: 3, respawn: 40s-80s}]
""")


def changed(spawner):
    return merged(deepcopy(GAME), {"spawners": {"pack": yaml(f"{{{spawner}}}")}})


@pytest.mark.parametrize("dialect", ["flat", "grouped"])
def test_there_and_back_is_the_same_game(dialect):
    document = import_l2j(gather([SAMPLES / f"l2j/{dialect}.xml"]), "g").document
    assert there_and_back(document) == there_and_back(document, dialect) == document


@pytest.mark.parametrize(("sample", "other"), [("flat", "grouped"), ("grouped", "flat")])
def test_what_only_the_other_dialect_has_is_refused(sample, other):
    document = import_l2j(gather([SAMPLES / f"l2j/{sample}.xml"]), "g").document
    assert all(f"in the {other} dialect" in each for each in problems(export_l2j, document, other))


MIXED = """rules: [
    {type: 7, keep: 1},
    {type: 7, keep: 2, where: {at: [1, 2, 3]}},
    {type: 7, keep: 3, where: {box: [[0, 0], [9, 9]], z: [1, 2]}},
    {type: 7, keep: 4}]"""


@pytest.mark.parametrize(
    ("dialect", "holders", "counts"),
    [
        ("flat", "spawn", [[None, "4"], ["2"], ["3"]]),
        ("grouped", "spawn | spawn/group", [["2"], [None, "4"], ["3"]]),
    ],
)
def test_each_where_gets_one_block_or_group(dialect, holders, counts):
    (data,) = exported(changed(MIXED), dialect).values()
    found = etree.fromstring(data).xpath(holders)
    assert [[row.get("count") for row in each.findall("npc")] for each in found] == counts
    (pack,) = there_and_back(changed(MIXED), dialect)["spawners"].values()
    assert [rule["keep"] for rule in pack["rules"]] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("{at: [1, 2]}", "a point without a height"),
        ("{box: [[0, 0], [9, 9]]}", "an area without heights"),
        (
            "{at: [1, 2], radius: 9, z: [0, 1], except: [{at: [1, 2], radius: 1}]}",
            "without heights",
        ),
        ("{at: [1, 2], radius: 9, z: [0, 40000]}", "heights outside"),
    ],
)
def test_missing_heights_are_refused(where, cause):
    (error,) = problems(export_l2j, changed(f"where: {where}"))
    assert cause in error


def test_an_attribute_that_an_import_did_not_know_goes_back_as_it_came():
    document = l2j('<spawn><npc id="1" x="1" y="2" z="3" ofFork="9"/></spawn>').document
    assert b'ofFork="9"' in export_l2j(document)["a.xml"]


@pytest.mark.parametrize(("name", "key"), [("flat", b"respawnDelay"), ("grouped", b"respawnTime")])
def test_a_pack_goes_back_to_its_files_and_its_dialect(name, key):
    files = exported(import_l2j(gather([SAMPLES / f"l2j/{name}.xml"]), "g").document)
    assert list(files) == [f"{name}.xml"]
    assert key in files[f"{name}.xml"]


def test_a_spawner_without_a_source_goes_under_others():
    ((path, data),) = exported(GAME).items()
    block = etree.fromstring(data).find("spawn")
    assert path == "Others/woods.xml"
    assert dict(block.find("territory").attrib) == {
        "shape": "Cylinder",
        "minZ": "0",
        "maxZ": "9",
        "rad": "90",
    }
    assert dict(block.find("npc").attrib) == {
        "id": "7",
        "count": "3",
        "respawnDelay": "60",
        "respawnRandom": "20",
    }


def test_a_disabled_spawner_is_off_in_the_flat_dialect_too():
    document = import_l2j(gather([SAMPLES / "l2j/flat.xml"]), "g").document
    document["spawners"]["marsh"]["enabled"] = False
    lists = {path: etree.fromstring(data) for path, data in exported(document).items()}
    assert {path: each.get("enabled") for path, each in lists.items()} == {
        "flat.xml": "true",
        "flat.disabled.xml": "false",
    }
    assert there_and_back(document) == document


def test_names_from_npc_files_and_scatter_come_back():
    definitions = '<npc id="100" type="Monster" name="A -- B"/><npc id="400" name="Not dbName"/>'
    npcs = named({"npcs.xml": f"<list>{definitions}</list>"})
    document = import_l2j(gather([SAMPLES / "l2j/flat.xml"]), "g", npcs=npcs, scatter=40).document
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
        {type: 7, keep: 1, where: {at: [1.5, 2, 3]}},
        {type: 7, keep: 1, where: {at: [1, 2], radius: 3-4}},
        {type: 7, keep: 1, heading: 0-90},
        {type: 7, keep: 1, props: {chase_range: far}}]""")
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


HEIGHTS = 'minZ="0" maxZ="4"'
CIRCLE = f'<territory shape="Cylinder" rad="5" {HEIGHTS}><node x="3" y="3"/></territory>'
POLYGON = f"<territory {HEIGHTS}>{TRIANGLE}</territory>"
BANNED = some(f"<banned_territory {HEIGHTS}>{TRIANGLE}</banned_territory>")


def rows(attributes, inside):
    return joined(
        '<npc id="{}" {} {} {} {}>{}</npc>{}',
        st.integers(1, 3),
        some('x="1" y="2" z="3"', 'x="40000" y="2" z="0" heading="9"', 'zone="shared"'),
        some('count="3"', 'count="400"'),
        some('respawnDelay="5" respawnRandom="8"', 'respawnTime="2hour"'),
        some('chaseRange="9"', *attributes),
        some(*inside),
        some("<!-- One -->", "<!-- Two -->"),
    )


AI_DATA = some(
    "<AIData><fleeX>1</fleeX></AIData>",
    "<AIData><aggroRange>2</aggroRange><fleeX>2</fleeX></AIData>",
)
FLAT_BLOCKS = joined(
    "<spawn {}>{}{}{}</spawn>",
    some('name="twin"', 'zone="shared"'),
    some(POLYGON, CIRCLE),
    BANNED,
    several(rows(['periodOfDay="day"'], []) | AI_DATA, least=1),
)
GROUPED_ROWS = rows(
    ['dbName="Boss"'],
    ['<minions><minion id="2"/></minions>', '<parameters><param name="a" value="b"/></parameters>'],
)
TERRITORIES = joined("<territories>{}{}{}</territories>", some(POLYGON), some(CIRCLE), BANNED)
GROUPS = joined(
    "<group {} {}>{}{}</group>",
    some('name="nightTime"', 'name="siege"'),
    some('spawnByDefault="false"'),
    TERRITORIES,
    several(GROUPED_ROWS),
)
GROUPED_BLOCKS = joined(
    "<spawn {} {}>{}{}</spawn>",
    some('name="twin"', 'zone="shared"'),
    some('ai="DayNightSpawns"', 'ai="Other"'),
    TERRITORIES,
    several(GROUPED_ROWS | GROUPS, least=1),
)


@pytest.mark.parametrize("dialect", ["flat", "grouped"])
@settings(derandomize=True, deadline=None, max_examples=100)
@given(data=st.data())
def test_any_pack_comes_back_the_same(dialect, data):
    blocks = data.draw(several(FLAT_BLOCKS if dialect == "flat" else GROUPED_BLOCKS, least=1))
    document = l2j(f'<spawn name="shared">{CIRCLE}<npc id="1"/></spawn>{blocks}').document
    assert there_and_back(document, dialect) == document


def test_encounters_and_caps_are_named_as_unsayable():
    game = changed("""when: {cleared: pack}, rules: [
        {type: 7, more: {per_run: 1}, lifetime: 1h},
        {keep: 1, pick: [{type: 7, cooldown: 1h}]}]""")
    game["caps"] = {"few": {"of": "7", "in_scene": 1}}
    said = {error.split(":")[0] for error in problems(export_l2j, game)}
    keys = ("when", "rules[0]", "rules[0].more", "rules[0].lifetime", "rules[1].pick")
    assert said == {"caps.few", *(f"spawners.pack.{key}" for key in keys)}


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ("scene: wood*", "scene"),
        ("for_each: player", "for_each"),
        ("away_from_players: 5", "away_from_players"),
        ("despawn_beyond: 5", "despawn_beyond"),
        ("limits: {per_player: 5}", "limits"),
        ("where: {near_players: 5-9}", "rules[0]"),
        ("only_while: [{player_within: 5}]", "only_while"),
    ],
)
def test_copies_and_positions_are_named_as_unsayable(keys, key):
    (error,) = problems(export_l2j, changed(keys))
    assert error.startswith(f"spawners.pack.{key}: L2J cannot say")

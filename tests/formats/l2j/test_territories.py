import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.formats import import_l2j
from tests.formats.packs import TRIANGLE, l2j, named, problems, remarks, there_and_back

HEIGHTS = 'minZ="-10" maxZ="10"'
CORNERS = [[0, 0], [90, 0], [0, 90]]
ZONE_FILE = """<list><zone name="far" type="NpcSpawnTerritory" shape="Cylinder" rad="4"
    minZ="0" maxZ="1"><node X="5" Y="5"/><stat name="any" val="1"/></zone></list>"""


def circle(x, name=""):
    return f'<territory name="{name}" shape="Cylinder" rad="1"><node x="{x}" y="1"/></territory>'


def wheres(imported):
    spawners = imported.document["spawners"].values()
    return [rule.get("where") or each["where"] for each in spawners for rule in each["rules"]]


def area(territory):
    (only,) = wheres(l2j(f'<spawn>{territory}<npc id="1"/></spawn>'))
    return only


@pytest.mark.parametrize(
    ("attributes", "nodes", "meant"),
    [
        ('minZ="9" maxZ="-9"', TRIANGLE, {"polygon": CORNERS, "z": [-9, 9]}),
        ('shape="Cuboid"', '<node X="1" Y="2"/><node X="3" Y="4"/>', {"box": [[1, 2], [3, 4]]}),
        ('shape="Cylinder" rad="5"', '<node x="1" y="2"/>', {"at": [1, 2], "radius": 5}),
        ('shape="cylinder"', '<node x="1" y="2" rad="5"/>', {"at": [1, 2], "radius": 5}),
    ],
)
def test_shapes(attributes, nodes, meant):
    assert area(f"<territory {attributes}>{nodes}</territory>") == meant


def test_several_territories_are_alternatives_and_banned_ones_are_cut_out():
    banned = f"<banned_territory>{TRIANGLE}</banned_territory>"
    assert area(f"<territories>{circle(1)}{banned}{circle(2)}</territories>") == {
        "one_of": [{"at": [1, 1], "radius": 1}, {"at": [2, 1], "radius": 1}],
        "except": [{"polygon": CORNERS}],
    }


def test_a_row_takes_its_coordinates_else_its_zone_else_its_group_else_its_block():
    imported = l2j(
        f"""<spawn><territories>{circle(1)}</territories>
          <group><territories>{circle(2)}</territories>
            <npc id="1" x="4" y="4" zone="far"/><npc id="1" zone="far"/><npc id="1" x="0" y="0"/>
          </group>
          <group><npc id="1"/></group>
        </spawn>""",
        {"zones.xml": ZONE_FILE},
    )
    assert [each["at"][0] for each in wheres(imported)] == [4, 5, 2, 1]
    assert list(imported.document["world"]["scenes"]) == ["a"]


@pytest.mark.parametrize("name", ["by-name", "by-zone"])
def test_an_unnamed_territory_answers_to_its_block_from_any_file(name):
    other = f'<list><spawn name="by-name" zone="by-zone">{circle(3)}</spawn></list>'
    imported = l2j(f'<spawn zone="{name}"><npc id="1"/></spawn>', {"z.xml": other})
    assert wheres(imported) == [{"at": [3, 1], "radius": 1}]


def test_a_territory_that_many_blocks_use_is_written_once():
    blocks = "".join(f'<spawn zone="far"><npc id="{npc}"/></spawn>' for npc in range(1, 6))
    imported = l2j(blocks, {"zones.xml": ZONE_FILE})
    assert wheres(imported) == [{"place": "far"}] * 5
    assert there_and_back(imported.document) == imported.document


def test_zones_alone_become_places():
    document = import_l2j(named({"zones.xml": ZONE_FILE}), "g").document
    far = {"area": {"at": [5, 5], "radius": 4, "z": [0, 1]}}
    assert document["world"]["scenes"] == {"zones": {"places": {"far": far}}}
    assert there_and_back(document) == document


@pytest.mark.parametrize(
    ("territory", "said"),
    [
        (circle(1, "spare"), "no row spawns in the territory spare"),
        (circle(1), "a territory that no row spawns in"),
        (f'<territory mniZ="1">{TRIANGLE}</territory>', "the attribute mniZ"),
    ],
)
def test_what_is_not_used_is_listed(territory, said):
    assert said in remarks(l2j(f'<spawn>{territory}<npc id="1" x="1" y="1"/></spawn>'))


def nodes_of(corners):
    return "".join(f'<node x="{x}" y="{y}"/>' for x, y in corners)


@pytest.mark.parametrize(
    ("corners", "shape", "said"),
    [
        ([(120, 340)], {"at": [120, 340]}, "1 node is read as that point"),
        ([(1, 2), (1, 2)], {"at": [1, 2]}, "2 nodes is read as that point"),
        ([(1, 2), (9, 5)], {"polygon": [[1, 2], [9, 5], [1, 2]]}, "2 nodes is read as that line"),
    ],
)
def test_one_or_two_nodes_are_a_point_or_a_line(corners, shape, said):
    imported = l2j(
        f'<spawn><territory {HEIGHTS}>{nodes_of(corners)}</territory><npc id="1"/></spawn>'
    )
    assert wheres(imported) == [shape | {"z": [-10, 10]}]
    assert said in remarks(imported)
    assert there_and_back(imported.document) == imported.document


def test_the_dialect_of_acis_is_named_once():
    acis = (
        f'<list><territory name="t">{TRIANGLE}</territory><npcmaker><npc id="1"/></npcmaker></list>'
    )
    (problem,) = problems(import_l2j, named({f"{n}.xml": acis for n in range(3)}), "g")
    assert "like 2 more files, is in aCis's <npcmaker> dialect" in problem


def test_a_bow_tie_keeps_both_of_its_halves():
    corners = [(0, 0), (1000, 1000), (1000, 0), (0, 1000)]
    imported = l2j(f'<spawn><territory>{nodes_of(corners)}</territory><npc id="1"/></spawn>')
    repaired = shapely.Polygon(wheres(imported)[0]["polygon"])
    assert repaired.symmetric_difference(shapely.make_valid(shapely.Polygon(corners))).area < 2000
    assert "a.xml:1: repaired" in remarks(imported)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=12),
    st.sampled_from([1, 3, 997]),
)
def test_any_outline_is_imported_and_needs_no_second_repair(corners, scale):
    nodes = nodes_of((x * scale, y * scale) for x, y in corners)
    document = l2j(f'<spawn><territory {HEIGHTS}>{nodes}</territory><npc id="1"/></spawn>').document
    assert there_and_back(document) == document


@pytest.mark.parametrize(
    ("attributes", "nodes", "cause"),
    [
        ("", "", "at least 1 node, not 0"),
        ("", TRIANGLE + '<nod x="1" y="1"/>', "expected <node>, not <nod>"),
        ('shape="Cuboid"', TRIANGLE, "2 nodes, not 3"),
        ('shape="Cylinder"', '<node x="1" y="1"/>', "needs a rad"),
        ('shape="Cubiod"', TRIANGLE, "did you mean 'Cuboid'"),
        ('minZ="1"', TRIANGLE, "has no maxZ"),
        pytest.param("", TRIANGLE * 334, "at most 1,000 nodes", id="too many nodes"),
    ],
)
def test_a_broken_territory_is_one_error(attributes, nodes, cause):
    (error,) = problems(area, f"<territory {attributes}>{nodes}</territory>")
    assert cause in error

from random import Random

import pytest

from spawnworker.formats import gather, import_l2j
from tests.formats.packs import SAMPLES, l2j, named, problems, remarks, there_and_back

ROW = '<npc id="7" x="1" y="2"/>'


def spawners(blocks, more=None):
    return l2j(blocks, more).document["spawners"]


def kept(spawner):
    return sum(rule["keep"] for rule in spawner["rules"])


def test_blocks_are_split_by_period_and_by_what_is_switched_off():
    imported = import_l2j(gather([SAMPLES / "l2j"]), "g")
    assert {
        name: (each["source"], kept(each), each.get("only_while"), each.get("enabled", True))
        for name, each in imported.document["spawners"].items()
    } == {
        "harbour": ("flat.xml", 1, None, True),
        "harbour-night": ("flat.xml", 1, [{"period": "night"}], True),
        "marsh": ("flat.xml", 12, None, True),
        "visitors": ("flat.xml", 2, None, True),
        "barrow-day": ("grouped.xml", 4, [{"period": "day"}], True),
        "barrow-night": ("grouped.xml", 3, [{"period": "night"}], True),
        "npc400_5_6": ("grouped.xml", 2, None, True),
        "npc400_5_6-siege-off": ("grouped.xml", 1, None, False),
    }
    assert imported.document["spawners"]["barrow-day"]["otherwise"] == "despawn"
    assert imported.document["world"]["clock"] == {"day_length": "4h", "night": "00:00-06:00"}
    assert "21 NPCs by day and 21 by night" in imported.summary[1]


@pytest.mark.parametrize(
    "text",
    [
        f'<list enabled="false"><spawn>{ROW}</spawn></list>',
        f'<list><spawn spawnByDefault="false">{ROW}</spawn></list>',
        f'<list><spawn><group name="dayTime" spawnByDefault="false">{ROW}</group></spawn></list>',
    ],
)
def test_what_is_off_is_imported_disabled(text):
    (spawner,) = import_l2j(named({"a.xml": text}), "g").document["spawners"].values()
    assert spawner["enabled"] is False


def test_a_misspelled_switch_is_listed():
    imported = import_l2j(
        named({"a.xml": f'<list enable="false"><spawn>{ROW}</spawn></list>'}), "g"
    )
    assert "the attribute enable of <list>" in remarks(imported)


def test_identical_rows_blocks_and_file_names_all_count():
    block = f'<spawn name="same one">{ROW}{ROW}</spawn>'
    document = l2j(block * 2, {"deep/a.xml": f"<list>{block}</list>"}).document
    assert list(document["world"]["scenes"]) == ["a", "deep-a"]
    assert list(map(kept, document["spawners"].values())) == [2, 2, 2]


def test_a_new_block_renames_no_other():
    blocks = [f'<spawn><npc id="7" x="{x}" y="1"/></spawn>' for x in range(1, 5)]
    assert spawners("".join(blocks[1:])).items() <= spawners("".join(blocks)).items()


@pytest.fixture(scope="module")
def crowd():
    random = Random(1)
    return [
        f'<npc id="{random.randrange(30)}" x="{random.randrange(1, 90_000)}" '
        f'y="{random.randrange(60_000)}" z="0" respawnDelay="60"/>'
        for _ in range(40_000)
    ]


def test_a_huge_block_is_split_whole(crowd):
    parts = spawners(f"<spawn name='all'>{''.join(crowd)}</spawn>").values()
    assert sum(map(kept, parts)) == 40_000
    assert max(map(kept, parts)) <= 500


def test_a_new_row_changes_one_part_of_a_split_block(crowd):
    before = spawners(f"<spawn name='all'>{''.join(crowd[:4000])}</spawn>")
    after = spawners(f"<spawn name='all'>{ROW}{''.join(crowd[:4000])}</spawn>")
    assert [name for name in before | after if before.get(name) != after.get(name)] == [
        "all-20_18-7"
    ]


def test_splitting_does_not_go_by_the_order_of_rows(crowd):
    def contents(rows):
        found = spawners(f"<spawn name='all'>{''.join(rows)}</spawn>")
        return {name: sorted(map(str, each["rules"])) for name, each in found.items()}

    assert contents(crowd[:4000]) == contents(reversed(crowd[:4000]))


def test_one_row_may_be_above_the_ceiling():
    document = l2j('<spawn><npc id="7" x="1" y="2" z="3" count="1201"/></spawn>').document
    assert list(map(kept, document["spawners"].values())) == [500, 500, 201]
    assert there_and_back(document) == document


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ('<spawn><npc id="7" x="1" y="2" count="2000000000"/></spawn>', "100,000 spawners"),
        (f'<spawn note="{"x" * 60_000}">{ROW * 2000}</spawn>', "past 64 MB"),
        (f'<spawn><npc id="7" x="1" y="2" count="900000" a="{"x" * 60_000}"/></spawn>', "past 64"),
        (f'<spawn note="{"x" * 70_000}">{ROW}</spawn>', "larger than 64 KB"),
    ],
    ids=["count", "inherited props", "props of a split row", "props"],
)
def test_a_small_file_cannot_ask_for_a_huge_game(blocks, cause):
    (error,) = problems(l2j, blocks)
    assert error.startswith("a.xml:1: ")
    assert cause in error

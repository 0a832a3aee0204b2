import pytest

from tests.formats.packs import l2j, named, problems, remarks, rules

HERE = 'x="1" y="2" z="3"'


def rule(attributes, inside=""):
    (only,) = rules(l2j(f'<spawn><npc id="7" {HERE} {attributes}>{inside}</npc></spawn>'))
    return only


def test_a_bare_row_keeps_one_npc_that_never_comes_back():
    assert rule("") == {"type": "7", "keep": 1, "where": {"at": [1, 2, 3]}, "heading": "0-65535"}


@pytest.mark.parametrize(
    ("attributes", "respawn"),
    [
        ('respawnDelay="60"', "1m"),
        ('respawnDelay="60" respawnRandom="20"', "40s-1m20s"),
        ('respawnDelay="10" respawnRandom="30"', "1s-40s"),
        ('respawnDelay="0" respawnRandom="30"', None),
        ('RespawnDelay=" 5 "', "5s"),
        ('respawnTime="36HOUR" respawnRandom="1440Min"', "12h-2d12h"),
        ('respawnTime="2days"', "2d"),
        ('respawnTime="1week"', "7d"),
        ('respawnTime="1month"', "30d"),
        ('respawnTime="1year"', "365d"),
        ('respawnTime="0sec"', None),
    ],
)
def test_respawn(attributes, respawn):
    assert rule(attributes).get("respawn") == respawn


@pytest.mark.parametrize(
    ("heading", "meant"), [(0, 0), (65535, 65535), (65536, 0), (-2, 65534), (-1, "0-65535")]
)
def test_headings_wrap(heading, meant):
    assert rule(f'heading="{heading}"')["heading"] == meant


def test_what_has_no_key_goes_into_props():
    inside = """
        <parameters><param name="Rage" value="3"/><skill name="Bite" id="9" level="2"/></parameters>
        <minions><minion id="8"/></minions><minions><minion id="9" count="2"/></minions>
        <aura colour="red"/>"""
    assert rule('chaseRange="900" dbSave="true" moodSwing="mild"', inside)["props"] == {
        "aura": {"colour": "red"},
        "chase_range": 900,
        "db_save": True,
        "minions": [{"id": 8}, {"id": 9, "count": 2}],
        "mood_swing": "mild",
        "parameters": {"Rage": 3, "Bite": {"skill": {"id": 9, "level": 2}}},
    }


def test_ai_data_holds_for_the_later_rows_of_its_block():
    row = f'<npc id="7" {HERE}/>'
    imported = l2j(
        f"<spawn>{row}<AIData><fleeX>4</fleeX></AIData>{row}</spawn><spawn name='b'>{row}</spawn>"
    )
    assert [each.get("props") for each in rules(imported)] == [
        None,
        {"ai_data": {"fleeX": 4}},
        None,
    ]


def test_likelier_locations_come_more_often():
    spots = '<location x="1" y="1" z="0" chance="75"/><location x="2" y="2" z="0" chance="25"/>'
    (only,) = rules(l2j(f'<spawn><npc id="7"><locations>{spots}</locations></npc></spawn>'))
    assert [each["at"][0] for each in only["where"]["one_of"]] == [1, 1, 1, 2]


def test_a_name_comes_from_the_npc_files_else_db_name_else_the_commonest_comment():
    rows = [
        *(f'<npc id="1" {HERE}/> <!-- {comment} -->' for comment in ("Rare", "Usual", "Usual")),
        f'<npc id="2" {HERE} dbName="Stored"/> <!-- Commented -->',
        f'<npc id="3" {HERE} dbName="Stored"/>',
        f'<npc id="4" {HERE}/>',
        "<!-- about the next part -->",
    ]
    npcs = named({"npcs.xml": '<list><npc id="3" name="Defined"/></list>'})
    imported = l2j("<spawn>{}</spawn>".format("\n".join(rows)), npcs=npcs)
    names = [each.get("name") for each in imported.document["world"]["types"].values()]
    assert names == ["Usual", "Stored", "Defined", None]


def test_only_ordinary_monsters_with_a_heading_on_dry_land_are_scattered():
    definitions = """<list>
        <npc id="1" type="Monster"/>
        <npc id="2" type="RaidBoss">
          <parameters><minions name="Privates"><npc id="3"/></minions></parameters>
        </npc>
        <npc id="3" type="Monster"/>
        <npc id="4" type="Monster"><status flying="true"/></npc>
        <npc id="5" type="Monster" title="Quest Monster"/>
        <npc id="6" type="Merchant"/>
        <npc id="7" type="L2Monster"/>
    </list>"""
    lake = """<list><zone type="WaterZone" shape="Cuboid" minZ="0" maxZ="9">
        <node X="50" Y="50"/><node X="70" Y="70"/></zone></list>"""
    rows = [f'<npc id="{npc}" {HERE} heading="0"/>' for npc in range(1, 8)]
    rows += [f'<npc id="1" x="60" y="60" z="{z}" heading="0"/>' for z in (5, 500)]
    rows += [f'<npc id="1" {HERE}/>']
    options = {"npcs": named({"n.xml": definitions}), "scatter": 30, "scatter_except": {7}}
    imported = l2j(f"<spawn>{''.join(rows)}</spawn>", {"water.xml": lake}, **options)
    scattered = [
        (each["type"], each["where"]["at"]) for each in rules(imported) if "scatter" in each
    ]
    assert scattered == [("1", [1, 2, 3]), ("1", [60, 60, 500])]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ('<npc id="7"/>', "disabled: NPC 7 has neither"),
        (f'<npc id="7" {HERE} count="0"/>', "left out: NPC 7 has a count of 0"),
        (f'<npc id="7" {HERE} respawnDelai="9"/>', "respawnDelai of <npc> is unknown"),
        (f'<npc id="7" {HERE} respawnPattern="0 20 * * 6"/>', "follow the game's time_zone"),
    ],
)
def test_what_will_not_spawn_as_it_did_is_listed(row, said):
    assert said in remarks(l2j(f"<spawn>{row}</spawn>"))


def test_every_error_comes_at_once_with_its_line():
    rows = {
        '<npc x="1" y="2"/>': "has no id",
        '<npc id="wolf" x="1" y="2"/>': "id must be a number",
        '<npc id="7" x="1"/>': "has no y",
        '<npc id="7" x="1,5" y="2"/>': "x must be a number",
        '<npc id="7" count="-1"/>': "count must be 0 or more",
        '<npc id="7" periodOfDay="nigth"/>': "did you mean 'night'",
        '<npc id="7" respawnTime="60"/>': "with a unit",
        '<npc id="7" respawnTime="6moons"/>': "respawnTime must be",
        '<npc id="7" respawnTime="1min" respawnDelay="5"/>': "disagree",
        '<npc id="7" respawnTime="101year"/>': "100 years",
        '<npc id="7" zone="nowhere"/>': "no territory is named 'nowhere'",
        '<npc id="7" x="1" X="2" y="2"/>': "attribute twice",
        '<mob id="7"/>': "expected <npc>",
        '<herd><npc id="7"/></herd>': "NPCs do not belong",
    }
    found = problems(l2j, "<spawn>\n{}</spawn>".format("\n".join(rows)))
    for line, (error, cause) in enumerate(zip(found, rows.values(), strict=True), start=2):
        assert error.startswith(f"a.xml:{line}: ")
        assert cause in error

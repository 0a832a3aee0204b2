from collections import Counter
from xml.etree import ElementTree

import pytest

from spawnworker.formats import FormatError, NamedFile, gather, import_stationeers
from tests.definition.games import yaml
from tests.formats.packs import SAMPLES, named, problems, remarks, rules, stationeers

MEANT = yaml("""
game: g
world:
  difficulties: [Creative, Easy, Normal, Stationeer]
  facts: {start_condition: Gentle}
  types: {Cabinet: {kind: structure}, Canister: {}, Cell: {}, Helmet: {}, Pod: {}, Torch: {}}
  scenes: {world: {area: {at: [0, 0], radius: 25}}}
kits:
  Camp:
    - type: Cabinet
      where: {at: [1.5, -3, 20]}
      props:
        {expand_in_start_screen: true, name: Café stores, color: ColorGreen,
         rotation: {x: 0, y: 90, z: 0}}
      contains:
        - type: Canister
          slot: {index: 0}
          props: {actions: [{Gas: {Type: Oxygen, Moles: 40.5}}, {Gas: {Type: Nitrogen, Moles: 10}}]}
        - {kit: Torch}
  Torch:
    - type: Torch
      contains: [{type: Cell, slot: {class: Battery}, props: {actions: [{Charge: {State: Full}}]}}]
  Outfit:
    - {type: Helmet, slot: {id: Head}, only_if: [{species: Human}]}
    - {kit: Torch}
""")


def test_a_mod():
    document = import_stationeers(gather([SAMPLES / "stationeers"]), "g", spawn_radius=25).document
    spawners = document.pop("spawners").values()
    assert document == MEANT
    inside, easy = {"origin": "inside"}, [{"difficulty": {"at_most": "Easy"}}]
    assert [
        (each["only_while"][0]["is"], each["when"], each.get("where"), *each["rules"])
        for each in spawners
    ] == [
        ("Gentle", "start", None, {"kit": "Camp"}),
        ("Gentle", {"event": "new_player_kit"}, "player", {"kit": "Outfit"}),
        ("Gentle", {"event": "respawn_player_kit"}, "player", {"kit": "Outfit", "only_if": easy}),
        ("Harsh", {"event": "new_player"}, inside, {"type": "Pod"}),
    ]


def thing(inside):
    (rule,) = rules(stationeers(f'<Item Id="A">{inside}</Item>'))
    return rule


@pytest.mark.parametrize(
    ("attributes", "where", "kept"),
    [
        ("", {"origin": "centre"}, {"offset", "rotation"}),
        ('Rule="None"', {"origin": "centre"}, {"offset", "rotation"}),
        ('Rule="Random"', {"origin": "inside"}, {"offset"}),
        ('Rule="Radius"', {"origin": "edge"}, {"offset"}),
        ('Rule="Radial"', {"origin": "edge"}, {"offset"}),
        ('Rule="Explicit"', {"at": [1, 0.00003, 2]}, {"rotation"}),
    ],
)
def test_positions(attributes, where, kept):
    vectors = '<Offset><x>1</x><y>2</y><z>3E-05</z></Offset><Rotation y="9"/>'
    rule = thing(f"<SpawnPosition {attributes}>{vectors}</SpawnPosition>")
    assert (rule["where"], set(rule["props"])) == (where, kept)


@pytest.mark.parametrize(
    ("compare", "meant"),
    [
        ("", {"at_least": "Easy"}),
        ('Compare="Less"', {"below": "Easy"}),
        ('Compare="EqualOrLess"', {"at_most": "Easy"}),
        ('Compare="Equal"', "Easy"),
        ('Compare="Greater"', {"above": "Easy"}),
    ],
)
def test_difficulties(compare, meant):
    assert thing(f'<Difficulty Id="Easy" {compare}/>')["only_if"] == [{"difficulty": meant}]


def test_actions_are_kept_in_order_and_whole():
    code = "alias pump d0\n  s pump On 1 # <go>\n"
    actions = f"""<Logic Type="On" Value="1"><Delay Seconds="2"/></Logic>
        <SourceCode><![CDATA[{code}]]></SourceCode>
        <Reagents><Iron Value="1"/><Iron Value="2"/></Reagents><Logic Type="Lock" Value="0"/>"""
    assert thing(actions)["props"]["actions"] == [
        {"Logic": {"Type": "On", "Value": 1, "Delay": {"Seconds": 2}}},
        {"SourceCode": code},
        {"Reagents": {"Iron": [{"Value": 1}, {"Value": 2}]}},
        {"Logic": {"Type": "Lock", "Value": 0}},
    ]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ('<Item Id="A"/>', "start"),
        ('<DynamicThing Id="A"/>', "start"),
        ('<Structure Id="A"/>', "start"),
        ('<Spawn><Item Id="A"/></Spawn>', "start"),
        ('<Spawn Id="K"><Item Id="A"/></Spawn>', "start"),
        ('<Spawn Event="RespawnPlayer"><Item Id="A"/></Spawn>', {"event": "respawn_player"}),
    ],
)
def test_a_bare_element_spawns_by_itself(text, when):
    document = import_stationeers(named({"a.xml": text}), "g").document
    assert [each["when"] for each in document["spawners"].values()] == [when]
    assert list(document["world"]["types"]) == ["A"]


def test_references_lead_to_any_file_and_the_later_definition_wins():
    later = {"b.xml": '<GameData><Spawn Id="K"><Item Id="New"/></Spawn></GameData>'}
    imported = stationeers('<Spawn Id="K"><Item Id="Old"/></Spawn>', later)
    assert imported.document["kits"] == {"K": [{"type": "New"}]}
    assert "a.xml:1: note: references to K lead to the spawn at b.xml:1" in remarks(imported)


def test_unresolved_references_are_errors_unless_skipped():
    crate = '<Item Id="Crate">\n<Spawn Id="One"/>\n<Spawn Id="Two"/></Item>'
    advice = "add the base game's files, or choose to skip missing references"
    assert problems(stationeers, crate) == [
        f"a.xml:2: no file defines the spawn One: {advice}",
        f"a.xml:3: no file defines the spawn Two: {advice}",
    ]
    imported = stationeers(crate, skip_missing=True)
    assert rules(imported) == [{"type": "Crate"}]
    assert [remark.kind for remark in imported.remarks] == ["left out"] * 2


def test_worlds_may_hold_spawns_and_start_conditions():
    spawn = '<Spawn Event="NewWorld"><Item Id="{}"/></Spawn>'.format
    imported = stationeers(
        f"""<StartCondition Id="First">{spawn("A")}</StartCondition><StartCondition Id="First"/>
        <WorldSettings><World Id="Moon">
          <StartCondition Id="First"/><StartCondition Id="Own">{spawn("C")}</StartCondition>
          {spawn("B")}
        </World></WorldSettings>"""
    )
    assert [rule["type"] for rule in rules(imported)] == ["A", "B", "C"]
    assert imported.document["world"]["facts"] == {"start_condition": "First", "world": "Moon"}


def test_a_position_list_is_a_pool_of_spots():
    transforms = "".join(f'<Transform><Position x="{x}" y="7"/></Transform>' for x in range(3))
    pool = f'<PositionList Id="Egg" Count="2">{transforms}</PositionList>'
    (rule,) = stationeers(f'<Spawn Id="Hunt">{pool}</Spawn>').document["kits"]["Hunt"]
    assert (rule["count"], rule["where"]) == (2, {"spots": [{"at": [x, 0, 7]} for x in range(3)]})


def test_a_species_cannot_match_at_the_start_but_the_kit_still_serves_players():
    imported = stationeers(
        """<Spawn Id="K"><Item Id="A"/><Item Id="B"><Species Id="Robot"/></Item></Spawn>
        <StartCondition Id="S"><Spawn Id="K" Event="NewWorld"/></StartCondition>"""
    )
    kits = imported.document["kits"]
    assert (len(kits["K"]), kits[rules(imported)[0]["kit"]]) == (2, [{"type": "A"}])
    assert "left out: B asks for a species" in remarks(imported)


def test_a_prebuilt_base_is_spread_over_spawners():
    walls = '<Structure Id="Wall"/>' * 1100
    document = import_stationeers(named({"a.xml": f"<Spawn Id='B'>{walls}</Spawn>"}), "g").document
    assert [len(each["rules"]) for each in document["spawners"].values()] == [500, 500, 100]


@pytest.mark.parametrize("wrapper", ["{}", "types: {}", "{{game: g, world: {{types: {}}}}}"])
def test_a_types_file_adds_slots(wrapper):
    types = NamedFile("types.yaml", wrapper.format("{A: {slots: [{id: Cell}]}}").encode())
    document = stationeers('<Structure Id="A"/>', types=types).document
    assert document["world"]["types"] == {"A": {"kind": "structure", "slots": [{"id": "Cell"}]}}


def test_errors_of_the_types_file_come_with_the_others():
    types = NamedFile("types.yaml", b"A:\n  slot: []")
    first, second = problems(stationeers, "<Item/>", types=types)
    assert first == "a.xml:1: <Item> has no Id"
    assert second.startswith("types.yaml:2: A.slot: unknown key")


@pytest.mark.parametrize(
    ("elements", "said"),
    [
        ("<Trader/><Trader/>", "passed over: 2 <Trader> elements"),
        ("<StartingConditions/>", "older format"),
        ('<Item Id="B"><Itme Id="C"/></Item>', "<Itme> is unknown"),
        ('<Spawn Id="K" Event="NewWorld"><Item Id="B"/></Spawn>', "just a kit"),
        ('<StartCondition Id="S"><Spawn><Item Id="B"/></Spawn></StartCondition>', "disabled"),
    ],
)
def test_what_will_not_spawn_is_listed(elements, said):
    assert said in remarks(stationeers(f'<Item Id="A"/>{elements}'))


def multiplying(levels):
    inside = [f'<Spawn Id="k{n + 1}"/>' * 9 for n in range(levels)] + ['<Item Id="A"/>']
    kits = "".join(f'<Spawn Id="k{n}">{each}</Spawn>' for n, each in enumerate(inside))
    return f'{kits}<Spawn><Spawn Id="k0"/></Spawn>'


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        ('<Item Id="A" SlotIndex="first"/>', "SlotIndex must be a number"),
        ('<Item Id="A"><Color Id="Red"/><Color Id="Blue"/></Item>', "given twice"),
        ('<Item Id="A"><Difficulty Id="Hard"/></Item>', "unknown Difficulty Id 'Hard'"),
        ('<Item Id="A"><SpawnPosition Rule="Explict"/></Item>', "did you mean 'Explicit'"),
        ('<Item Id="A"><Slots><Item Id="B"/></Slots></Item>', "do not belong in <Slots>"),
        ('<StartCondition Id="S"><Item Id="A"/></StartCondition>', "needs a <Spawn>"),
        ('<StartCondition Id="S"><Kit><Spawn Id="A"/></Kit></StartCondition>', "needs a <Spawn>"),
        ('<Spawn Id="K"><Spawn Id="K"/></Spawn><Spawn><Spawn Id="K"/></Spawn>', "includes itself"),
        pytest.param(
            f'<Spawn Id="K" Note="{"x" * 60_000}"><Item Id="A"/></Spawn><Item Id="B">'
            + '<Spawn Id="K"/>' * 2000
            + "</Item>",
            "past 64 MB",
            id="props that multiply",
        ),
        pytest.param(multiplying(15), "more than 10,000 objects", id="kits that multiply"),
        pytest.param(multiplying(2000), "more than", id="a long chain of kits"),
        pytest.param('<Item Id="A">' * 250 + "</Item>" * 250, "nested more than", id="deep things"),
        pytest.param(
            "<Spawn>" * 250 + "<Item/>" + "</Spawn>" * 250, "nested more than", id="deep spawns"
        ),
    ],
)
def test_errors(elements, cause):
    error = problems(stationeers, elements)[0]
    assert error.startswith("a.xml:1: ")
    assert cause in error


def placed(rules):
    for rule in rules:
        yield rule.get("type")
        yield from placed(rule.get("contains", ()))


@pytest.mark.parametrize("mod", ["titan", "loulan"])
def test_every_thing_of_a_real_mod_is_imported(shared, mod):
    path = shared / f"data/stationeers/{mod}-startconditions.xml"
    assert all("skip missing" in each for each in problems(import_stationeers, gather([path]), "g"))
    kits = import_stationeers(gather([path]), "g", skip_missing=True).document["kits"]
    things = ("Item", "DynamicThing", "Structure")
    written = [each.get("Id") for each in ElementTree.parse(path).iter() if each.tag in things]
    imported = [name for kit in kits.values() for name in placed(kit) if name]
    assert Counter(imported) == Counter(written)


def test_game_data_without_spawns_is_told_just_that():
    with pytest.raises(FormatError, match="no file holds a Stationeers <StartCondition>") as caught:
        stationeers("<Recipe/>")
    assert "1 <Recipe> element" in str(caught.value)

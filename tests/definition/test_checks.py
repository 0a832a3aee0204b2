import pytest

from spawnworker.definition import (
    InvalidGame,
    check_rule,
    check_spawner,
    load,
    missing,
    parse_rule,
    parse_world,
)
from spawnworker.definition.places import SceneLand
from tests.definition.games import check, document, only_error, yaml

SPAWNER_ERRORS = {
    "scene: prak": "s.scene: unknown scene 'prak'; did you mean 'park'?",
    "scene: void": "which is a universe",
    "rules: []": "must not be empty",
    "rules: [{type: Coin}]": "rules[0].type: unknown type 'Coin'; did you mean 'coin'?",
    "rules: [{type: coin, contains: [{type: parcel}]}]": "is a payload",
    "rules: [{count: 2}]": "exactly one of type, kit and pick",
    "rules: [{pick: [{type: coin, nothing: true}]}]": "exactly one of type, kit, pick and nothing",
    "rules: [{kit: k}]": "unknown kit 'k'",
    "rules: [{type: coin, respawn: 0s}]": "respawn goes with keep",
    "rules: [{type: coin, keep: 2, count: 1}]": "count or keep, not both",
    "rules: [{type: coin, contains: [{type: coin, keep: 1}]}]": "a spawner's own",
    "rules: [{pick: [{type: coin, keep: 1}]}]": "a spawner's own",
    "rules: [{type: coin, keep: 300}, {type: wolf, keep: 201}]": "adds up to 501",
    "rules: [{keep: 1, pick: [{pick: [{nothing: true}]}]}]": "one object of a type",
    "rules: [{keep: 1, pick: [{type: coin, count: 2}]}]": "one object of a type",
    "rules: [{pick: [{type: coin, weight: 0}]}]": "every weight is 0",
    "rules: [{pick: [{type: coin, weight: -1}]}]": "0 or more",
    "rules: [{type: coin, id: a}, {type: wolf, id: a}]": "rules[1].id: another rule has the id",
    "rules: [{type: coin, keep: 3}], where: {spots: [well, lawn]}": "the number of spots is 2",
    "rules: [{type: coin, keep: 1}], where: player, when: {event: e}": "is not kept",
    "rules: [{keep: 1, pick: [{type: coin, where: player}]}], when: {event: e}": "is not kept",
    "rules: [{type: coin, only_if: [{species: elf}]}]": "species needs an event's player",
    "where: player": "where: player needs an event's player",
    "where: {place: wel}": "did you mean 'well'?",
    "where: {path: wet}": "unknown path 'wet'",
    "where: {spots: [lawn, pond]}": "spots[1]: unknown place 'pond'",
    "where: {origin: center}": "did you mean 'centre'?",
    "where: {at: {lat: 1, lon: 2}}": "in a flat world",
    "where: {at: [0, 0], except: [{at: {lat: 1, lon: 2}}]}": "except[0]: in a flat world",
    "where: {at: [0, 0], box: [[0, 0], [1, 1]]}": "exactly one of at, box",
    "where: {box: [[0, 0], [1, 1]], radius: 3}": "radius goes with at",
    "where: {polygon: [[0, 0], [1, 1]]}": "at least 3",
    "where: {polygon: [[0, 0], [9, 9], [9, 0], [0, 9]]}": "crosses itself",
    "when: repopulate": "needs a repopulate_every",
    "when: every 10m": "expected start, repopulate or a mapping such as {every: 10m}",
    "where: well": "expected player or a mapping such as {place: NAME}",
    "where: {at: [0, 0], lon: 3}": "unknown key 'lon'; expected at, ",
    "only_while: [night]": "other conditions are mappings, such as {period: night}",
    "when: strat": "did you mean 'start'?",
    "when: {every: 0s}": "1s or more",
    "when: {every: 1m, daily: 08:00}": "unknown key 'daily'",
    "only_while: {fact: storm}": "expected a list, not a mapping",
    "only_while: [{objects: coin}]": "needs fewer_than or at_least",
    "only_while: [{objects: coin, fewer_than: 2, at_least: 2}]": "never holds",
    "only_while: [{any: [{objects: cion, at_least: 1}]}]": "any[0].objects: unknown type",
    "only_while: [{difficulty: {above: esay}}]": "did you mean 'easy'?",
    "only_while: [{alive: boss}]": "unknown spawner 'boss'",
    "only_while: [{not: {alive: s}}]": "cycle: s -> s",
    "only_while: [{during: {from: 2027-02-02, until: 2027-02-01}}]": "wrong order",
    "only_while: [{during: {cron: 0 0 * * *}}]": "or cron and for",
    "only_while: [{not: {objects: coin, at_least: 3}}], otherwise: despawn": "its own type",
}

GAME_ERRORS = {
    "shards: 65": "from 1 to 64",
    "kits: {a: [{type: coin, contains: [{kit: b}]}], b: [{pick: [{kit: a}]}]}": "b -> a -> b",
    "kits: {a: [{type: coin, keep: 1}]}": "kits.a[0].keep",
    "{kits: {a: [{type: coin, where: {place: moat}}]}, spawners: {s: {rules: [{kit: a}]}}}": (
        "s.rules[0].kit: unknown place of kit 'a': 'moat'"
    ),
    "{kits: {a: [{type: coin, where: player}]}, spawners: {s: {rules: [{kit: a}]}}}": (
        "needs an event's player"
    ),
    "world: {difficulties: [a, a]}": "listed twice",
    "world: {scenes: {keep: {paths: {wet: [mote]}}}}": "did you mean 'moat'?",
    "world: {scenes: {void: {initial: [{type: coin}]}}}": "which is a universe",
    "world: {scenes: {park: {initial: [{type: coin, keep: 1}]}}}": "a spawner's own",
    "world: {types: {two words: {}}}": "is not a name",
    "spawners: {a/b: {scene: park, rules: [{type: coin}]}}": "is not a name",
    "spawners: {t: {scene: dot, rules: [{type: coin}], only_while: [{alive: s}]}}": "one scene",
    "spawners: {t: {rules: [{type: coin}]}}": "t.scene: this key is required",
    "spawners: {t: {scen: park, rules: [{type: coin}]}}": "did you mean 'scene'?",
}


@pytest.mark.parametrize(("keys", "cause"), SPAWNER_ERRORS.items(), ids=list(SPAWNER_ERRORS))
def test_a_spawner_with_one_mistake_gets_one_error(keys, cause):
    assert cause in only_error(check(keys))
    alone = check_spawner("s", document(keys)["spawners"]["s"], check().valid())
    assert alone.errors == check(keys).errors


@pytest.mark.parametrize(("rest", "cause"), GAME_ERRORS.items(), ids=list(GAME_ERRORS))
def test_a_game_with_one_mistake_gets_one_error(rest, cause):
    assert cause in only_error(check(rest=rest))


@pytest.mark.parametrize(
    "keys",
    [
        "rules: [{type: coin, keep: 500, respawn: 0s}]",
        "limits: , notes: , only_while: , enabled: no",
        "where: {polygon: [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]]}",
        "where: {polygon: [[0, 0], [1, 1], [3, 3], [2, 2]]}",
        "only_while: [{during: {from: 2027-02-01, until: 2027-02-01}}]",
        "only_while: [{objects: wolf, at_least: 1}], otherwise: despawn",
    ],
)
def test_near_misses_are_valid(keys):
    assert check(keys).errors == []


def test_a_geo_polygon_may_span_the_date_line():
    def errors(area):
        world = f"{{coordinates: geo, scenes: {{sea: {{area: {area}}}}}}}"
        return [error.text for error in load(f"game: g\nworld: {world}".encode(), "g").errors]

    corners = [(0, 170), (0, -170), (10, -170), (5, 179), (10, 170)]
    points = ", ".join(f"{{lat: {lat}, lon: {lon}}}" for lat, lon in corners)
    assert errors(f"{{polygon: [{points}]}}") == []
    assert "in a geo world" in errors("{at: [1, 2]}")[0]


def test_all_errors_come_at_once_in_order_and_none_follows_from_another():
    text = """game: test
world:
  types:
    coin: {kind: itme}
    gem: 5
  scens:
    park: {repopulate_every: 5}
spawners:
  a:
    scene: park
    when: repopulate
    rules:
      - {tpye: coim}
      - {type: gem, keep: many, respawn: 1m}
      - type: coin
        type: gem
  b:
    rules: [{type: cion}]
"""
    errors = load(text.encode(), "game.yaml").errors
    assert [(error.file, error.line, error.path[-1]) for error in errors] == [
        ("game.yaml", line, key)
        for line, key in [
            (4, "kind"),
            (5, "gem"),
            (6, "scens"),
            (7, "repopulate_every"),
            (13, "tpye"),
            (13, "tpye"),
            (14, "keep"),
            (16, "type"),
            (17, "scene"),
            (18, "type"),
        ]
    ]


def test_valid_raises_with_every_problem():
    checked = check("scene: nowhere, lifetime: 5")
    with pytest.raises(InvalidGame) as caught:
        checked.valid()
    assert len(caught.value.problems) == len(str(caught.value).splitlines()) == 2


def test_editing_one_spawner_minds_those_that_watch_it():
    helper = "spawners: {t: {scene: park, rules: [{type: wolf}], only_while: [{alive: s}]}}"
    game = check(rest=helper).valid()
    plain = {"scene": "park", "rules": [{"type": "wolf"}]}
    assert "one scene" in only_error(check_spawner("s", plain | {"scene": "dot"}, game))
    assert "cycle" in only_error(check_spawner("s", plain | {"only_while": [{"alive": "t"}]}, game))
    assert list(check_spawner("new", plain, game).valid().spawners) == ["s", "t", "new"]


@pytest.mark.parametrize(
    ("rule", "scene", "causes"),
    [
        ("{type: coin, where: {place: well}}", "park", []),
        ("{type: coin, where: player}", None, []),
        ("{type: coin, where: player}", "park", ["player"]),
        ("{type: coin, keep: 1}", "void", ["universe", "keep"]),
        ("{type: parcel, count: 10001}", "prak", ["unknown scene", "payload", "10,000"]),
    ],
)
def test_a_rule_loaded_by_hand(rule, scene, causes):
    problems = check_rule(parse_rule(yaml(rule)), check().valid().world, {}, scene)
    assert all(cause in each.text for cause, each in zip(causes, problems, strict=True))


def test_missing_lists_what_an_older_world_lacks():
    kits = "kits: {k: [{type: coin, where: {place: well}, contains: [{type: wolf}]}]}"
    game = check("rules: [{kit: k}]", kits).valid()

    def lacking(world):
        return missing(game.spawners["s"], game.kits, world)

    assert lacking(game.world) == []
    older = parse_world(yaml("{types: {coin: {}}, scenes: {park: {}}}"))
    assert lacking(older) == ["type 'wolf'", "place 'well'"]
    assert lacking(parse_world({})) == ["type 'coin'", "type 'wolf'", "scene 'park'"]


@pytest.mark.parametrize(
    ("mob", "path", "places"),
    [(True, None, ["open"]), (True, "all", ["open", "water"]), (False, "all", ["open", "no_roam"])],
)
def test_flags_decide_which_places_are_eligible(mob, path, places):
    flagged = {flag: {"flags": [flag]} for flag in ("no_load", "no_roam", "water")}
    scene = {"places": {"open": {}} | flagged, "paths": {"all": ["open", *flagged, "open"]}}
    land = SceneLand("s", parse_world({"scenes": {"s": scene}}).scenes["s"], mob)
    assert [site.place for site in (land.along(path) if path else land.sites(None))] == places


def test_a_broken_condition_hides_no_error_of_its_neighbours():
    errors = check("only_while: [{during: {from: soon}}, fact_chek a, {difficulty: hrad}]").errors
    assert sorted(error.path[3] for error in errors) == [0, 1, 2]

import json

import pytest

from spawnworker.definition import InvalidGame, load, read_document
from tests.definition.games import EXAMPLES, yaml

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "markers": lambda text: f"%YAML 1.2\n---\n{text}...\n".encode(),
    "trailing marker": lambda text: f"{text}---\n".encode(),
    "tab after colon": lambda text: text.replace("scene: ", "scene:\t").encode(),
    "json": lambda text: json.dumps(yaml(text), indent="\t").encode("utf-8-sig"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=list(SAVED_AS))
def test_a_file_reads_the_same_however_it_was_saved(save):
    text = EXAMPLES[0].read_text(encoding="utf-8")
    assert read_document(save(text), "game") == yaml(text)


def test_plain_words_follow_yaml_1_2():
    assert yaml("a: [12:30, no, on, 2027-10-24, 1_000, 0o17, 0x1f, 017, 1e3, ~, TRUE, '5']") == {
        "a": ["12:30", "no", "on", "2027-10-24", "1_000", 15, 31, 17, 1000.0, None, True, "5"]
    }


@pytest.mark.parametrize("name", ["20432", "0123", "1e3", "1.10", "0x1F", "no", "True", "9" * 19])
def test_a_name_keeps_its_spelling_as_key_and_as_value(name):
    text = """
game: X
world: {types: {X: {name: X}}, scenes: {X: {places: {X: {}}, paths: {X: [X]}}}}
spawners: {X: {scene: X, rules: [{type: X, where: {path: X}}]}}
"""
    game = load(text.replace("X", name).encode(), "game").valid()
    assert game.name == game.world.types[name].name == game.spawners[name].rules[0].type == name


def test_props_are_plain_yaml_whatever_their_keys():
    assert yaml("props: {type: 1.10, name: True}") == {"props": {"type": 1.1, "name": True}}


def test_aliases_and_merges():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: *a"
    assert yaml(text)["c"] == {"x": 3, "y": 1, "z": 2}
    assert yaml(text)["d"] == {"x": 1, "y": 1}


@pytest.mark.parametrize(
    ("source", "data", "line", "cause"),
    [
        ("g.yaml", b"a: 1\nb: 2\na: 3", 3, "'a' is given twice"),
        ("g.yaml", b"7: 1\n'7': 2", 2, "'7' is given twice"),
        ("g.json", b'{"a": "\\ud83d\\ude00",\n"b": {"c": 1,\n"c": 2}}', 3, "'c' is given twice"),
        ("g.json", b'{"a": 1,\n}', 2, "not valid JSON"),
        ("g.json", b"// note\n{}", 1, "not valid JSON"),
        ("g.yaml", b"a:\n\tb: 1", 2, "a tab cannot indent"),
        ("g.yaml", "a:\u00a01\nb: 2".encode(), 2, "line 1 has a no-break space"),
        ("g.yaml", b"a: 1\nnotes: this: that", 2, "in quotes"),
        ("g.yaml", b"```yaml\na: 1", 1, "at '```yaml'"),
        ("g.yaml", b"a: [1, 2\nb: 3", 2, "starts on line 1"),
        ("g.yaml", b"a: 1\nb: caf\xe9", 2, "not UTF-8"),
        ("g.yaml", b"a: 1\nb: \x01", 2, "control characters"),
        ("g.yaml", b"a: 1\n---\nb: 2", 3, "second document"),
        ("g.yaml", b"a: &a [*a]", 1, "no finished anchor"),
        ("g.yaml", b"a: !!python/name:os.getcwd ''", 1, "unknown tag"),
        ("g.yaml", b"a: {{b: 1}}", 1, "a key must be plain text"),
        ("g.yaml", b"a: {<<: 5}", 1, "takes a mapping"),
    ],
)
def test_an_unreadable_file_gets_its_line_and_cause(source, data, line, cause):
    with pytest.raises(InvalidGame) as caught:
        read_document(data, source)
    (problem,) = caught.value.problems
    assert (problem.file, problem.line) == (source, line)
    assert cause in problem.text


@pytest.mark.parametrize("data", [b"", b"# nothing yet\n", b"[]", b"hello"])
def test_a_file_that_is_no_game_is_one_error(data):
    assert [error.line for error in load(data, "game").errors] == [1]


@pytest.mark.parametrize("schema", ["\ud800", float("nan"), {"a": 1}])
def test_the_address_of_the_schema_is_text(schema):
    text = json.dumps({"$schema": schema, "game": "g"})
    assert [error.path for error in load(text.encode(), "g.json").errors] == [("$schema",)]


def test_errors_in_json_have_lines():
    game = {"$schema": "s.json", "game": "g", "world": {"types": {"a": {"name": "😀", "kin": 1}}}}
    text = json.dumps(game, indent="\t")
    unknown_key, _ = load(text.encode(), "g.json").errors
    assert '"kin"' in text.splitlines()[unknown_key.line - 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"game": "g",\n}', "comma"),
        ('// mine\n{"game": "g"}', "JSON has no comments"),
        ('```json\n{"game": "g"}', "at '```json'"),
        ('{"game": "g", "shards": ' + "9" * 5000 + "}", "shards: expected a number"),
    ],
    ids=["comma", "comment", "fence", "digits"],
)
def test_json_as_people_type_it(text, cause):
    (error,) = load(text.encode(), "game.json").errors
    assert cause in str(error)


def test_names_that_only_look_the_same_are_told_apart():
    text = "game: g\nworld: {types: {fontaine-bénie: }}\nkits: {k: [{type: fontaine-be\u0301nie}]}"
    assert "accents are encoded another way" in load(text.encode(), "game").errors[0].text


def test_a_scene_may_be_named_like_a_key():
    text = "game: g\nworld: {types: {007: }, scenes: {props: {initial: [{type: 007}]}}}"
    assert load(text.encode(), "game").valid().world.scenes["props"].initial[0].type == "007"

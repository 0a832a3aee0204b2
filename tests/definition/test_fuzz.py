"""Damaged games, from a fixed seed: each is refused with lines, or is valid through and through."""

import json
import os
from random import Random

import pytest

from spawnworker.definition import load, write_yaml
from spawnworker.definition.schema import json_schema
from tests.definition.games import EXAMPLES, yaml

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
SCRAPS = [*"[]{}:,-#&*!|>'\"%?\t\n \0é\x85", "<<: ", "&a ", "*a", "---\n", "1e999", "\\ud800"]
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, float("nan"), "", "x", "\0", "\ud800", "player", "1-2", "0s"),
    *([], {}, [None], [[]], [{}], {"": None}, {"[key]": 1}, {"\ud800": 1}, {"\0x": {}}, "not ("),
]


def assert_refused_or_sound(data):
    checked = load(data, "game")
    assert (checked.game is None) == bool(checked.errors)
    for error in checked.errors:
        assert error.line
        assert str(error).isprintable()
    if checked.game:
        assert load(write_yaml(checked.document).encode(), "again").valid() == checked.game


def slots(node):
    """Every container in a document, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_damaged_text(path):
    random, original = Random(path.stem), path.read_text(encoding="utf-8")
    for _ in range(ROUNDS):
        text = original
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(text))
            text = text[:at] + random.choice(["", *SCRAPS]) + text[at + random.randrange(4) :]
        assert_refused_or_sound(text.encode())


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_damaged_structure(path):
    random, original = Random(path.stem), json.dumps(yaml(path.read_text(encoding="utf-8")))
    for _ in range(ROUNDS):
        document = json.loads(original)
        places = list(slots(document))
        for _ in range(random.randint(1, 3)):
            (node, key), (other, other_key) = random.sample(places, 2)
            value = json.loads(json.dumps(random.choice([other[other_key]] * 20 + ODD_VALUES)))
            if isinstance(node, dict) and random.random() < 0.3:
                key = str(other_key)
            node[key] = value
        assert_refused_or_sound(json.dumps(document, indent=1).encode())


KEYS = [list(record["properties"]) for record in json_schema()["$defs"].values()]
NESTING_KEYS = ["rules", "where", "one_of", "except", "polygon", "contains", "pick", "only_if"]


def nonsense(random, depth):
    """Real keys, with values of any shape."""
    shape = random.randrange(5) if depth else 0
    if shape == 0:
        return random.choice(ODD_VALUES)
    if shape < 3:
        return [nonsense(random, depth - 1) for _ in range(random.randrange(4))]
    keys = random.choices(random.choice([random.choice(KEYS), NESTING_KEYS]), k=3)
    return {key: nonsense(random, depth - 1) for key in keys}


def test_nonsense():
    random = Random(0)
    for _ in range(ROUNDS * 2):
        rules = [nonsense(random, 5), nonsense(random, 5)]
        spawners = {"a": {"rules": rules}, "b": nonsense(random, 4), "c": None}
        game = {"game": "g", "world": nonsense(random, 4), "spawners": spawners}
        assert_refused_or_sound(json.dumps(game).encode())

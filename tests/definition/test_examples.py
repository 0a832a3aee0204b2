"""The examples, the starter game and the manual agree with the checks and with the schema."""

import re

import jsonschema_rs
import pytest

from spawnworker.definition import check_document, load
from spawnworker.definition.schema import json_schema
from tests.definition.games import EXAMPLES, ROOT, document, merged, yaml

MANUAL = (ROOT / "docs/game-file.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
STARTER = ROOT / "spawnworker/definition/starter.yaml"


@pytest.fixture(scope="module")
def validator():
    return jsonschema_rs.validator_for(json_schema())


def assert_clean(checked, validator):
    assert (checked.errors, checked.warnings) == ([], [])
    validator.validate(checked.document)


@pytest.mark.parametrize("path", [*EXAMPLES, STARTER], ids=lambda path: path.stem)
def test_our_examples(path, validator):
    assert_clean(load(path.read_bytes(), path.name), validator)


def test_shared_examples(shared, validator):
    paths = list(shared.glob("examples/*.yaml"))
    assert paths
    for path in paths:
        assert_clean(load(path.read_bytes(), path.name), validator)


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_examples_in_the_manual(block, validator):
    assert_clean(check_document(merged(yaml(BLOCKS[0]), yaml(block))), validator)


@pytest.mark.parametrize("page", ["recipes.md", "open-worlds.md"])
def test_examples_on_other_pages(page, validator):
    text = (ROOT / "docs" / page).read_text("utf-8")
    blocks = re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)
    for block in blocks:
        assert_clean(check_document(merged(yaml(blocks[0]), yaml(block))), validator)
    assert blocks


def test_the_readmes_game(validator):
    (block,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert_clean(load(block.encode(), "meadow.yaml"), validator)


def test_the_manual_names_every_key():
    schema = json_schema()
    keys = {key for each in [schema, *schema["$defs"].values()] for key in each["properties"]}
    assert [key for key in keys if not re.search(rf"[`{{ ]{re.escape(key)}[`:]", MANUAL)] == []


def test_the_schema_accepts_what_people_write(validator):
    keys = "enabled: no, limits: , notes: 5, lifetime: 1.5 hours, rules: [{type: 7, count: 2 – 4}]"
    assert_clean(check_document(document(keys, "world: {types: {7: }}")), validator)


@pytest.mark.parametrize(
    "keys",
    [
        "scen: park",
        "rules: [{count: 2}]",
        "lifetime: 30",
        "when: sometimes",
        "where: {at: [1]}",
        "only_while: [{not: {fact: storm, over: 3}}]",
    ],
)
def test_the_schema_refuses_mistakes(keys, validator):
    assert not validator.is_valid(document(keys))

"""A key is declared once, on its field."""

import pytest

from spawnworker.definition import parse_rule
from spawnworker.definition.model import passed_down
from spawnworker.definition.reading import read
from spawnworker.definition.schema import json_schema
from spawnworker.simulator.cues import Cue
from tests.definition.games import yaml


def test_every_key_has_a_description():
    schema = json_schema()
    records = {"Game": schema, **schema["$defs"]}
    undescribed = [
        f"{name}.{key}"
        for name, record in records.items()
        for key, entry in record["properties"].items()
        if not entry.get("description", "").endswith(".")
    ]
    assert undescribed == []


def test_a_kit_passes_down_what_its_rules_leave_open():
    outer = (
        "{kit: k, count: 3, heading: 90, scatter: 2, props: {a: 1, b: 1}, contains: [{type: x}]}"
    )
    inner = "{type: t, scatter: 0, props: {b: 2}, contains: [{type: y}]}"
    both = (
        "{type: t, heading: 90, scatter: 0, props: {a: 1, b: 2}, contains: [{type: x}, {type: y}]}"
    )
    outer, inner, both = (parse_rule(yaml(text)) for text in (outer, inner, both))
    assert passed_down(outer, inner) == both


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        ("run: 007", {"run": "007"}),
        ("load: {type: 1.10, count: 02}", {"load": {"type": "1.10", "count": 2}}),
        ("event: {player: {id: 007}}", {"event": {"player": {"id": "007"}}}),
        ("facts: {type: 1.10}", {"facts": {"type": 1.1}}),
    ],
)
def test_names_in_a_script_keep_their_spelling(step, meant):
    assert read(f"- {step}".encode(), "script.yaml", list[Cue]).document == [meant]

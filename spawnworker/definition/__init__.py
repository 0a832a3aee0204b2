"""What a game file means: its values, its model, and the checks on it."""

from spawnworker.definition.checking import (
    Checked,
    check_document,
    check_rule,
    check_spawner,
    load,
)
from spawnworker.definition.needs import missing
from spawnworker.definition.parsing import parse_kits, parse_rule, parse_spawner, parse_world
from spawnworker.definition.problems import Caution, InvalidGame, Problem
from spawnworker.definition.reading import read_document
from spawnworker.definition.values import Document
from spawnworker.definition.writing import write_yaml

__all__ = [
    "Caution",
    "Checked",
    "Document",
    "InvalidGame",
    "Problem",
    "check_document",
    "check_rule",
    "check_spawner",
    "load",
    "missing",
    "parse_kits",
    "parse_rule",
    "parse_spawner",
    "parse_world",
    "read_document",
    "write_yaml",
]

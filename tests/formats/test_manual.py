import re

import jsonschema_rs
import pytest

from spawnworker.definition import write_yaml
from spawnworker.definition.schema import json_schema
from spawnworker.formats import import_l2j, import_stationeers
from tests.definition.games import ROOT
from tests.formats.packs import named

MANUAL = (ROOT / "docs/importing.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"`(\w+\.xml)`\s+```xml\n(.*?)```.*?```yaml\n(.*?)```", MANUAL, re.DOTALL)


def test_every_example_is_found():
    assert len(EXAMPLES) == MANUAL.count("```yaml") > 0


@pytest.mark.parametrize(("name", "xml", "game"), EXAMPLES, ids=[each[0] for each in EXAMPLES])
def test_an_example_is_imported_as_shown(name, xml, game):
    importer = import_l2j if xml.startswith("<list") else import_stationeers
    document = importer(named({name: xml}), "demo").document
    assert write_yaml(document) == game
    jsonschema_rs.validate(json_schema(), document)

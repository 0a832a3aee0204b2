"""Small packs, written in the tests or kept in `samples`."""

import os
from functools import cache
from pathlib import Path

import pytest
from lxml import etree

from spawnworker.formats import FormatError, NamedFile, export_l2j, import_l2j, import_stationeers

SAMPLES = Path(__file__).parent / "samples"
TRIANGLE = '<node x="0" y="0"/><node x="90" y="0"/><node x="0" y="90"/>'


def named(files):
    return [
        NamedFile(name, data if isinstance(data, bytes) else data.encode())
        for name, data in files.items()
    ]


def l2j(blocks, more=None, **options):
    return import_l2j(named({"a.xml": f"<list>{blocks}</list>", **(more or {})}), "g", **options)


def stationeers(elements, more=None, **options):
    files = named({"a.xml": f"<GameData>{elements}</GameData>", **(more or {})})
    return import_stationeers(files, "g", **options)


def rules(imported):
    return [rule for each in imported.document["spawners"].values() for rule in each["rules"]]


def remarks(imported):
    return "\n".join(map(str, imported.remarks))


def problems(action, *arguments, **options):
    with pytest.raises(FormatError) as caught:
        action(*arguments, **options)
    return list(map(str, caught.value.problems))


@cache
def _schema(dialect):
    """What the dialect's server accepts. The schemas are other people's, and may be absent."""
    path = Path(os.environ.get("SPAWNWORKER_SHARED", ""), f"data/l2j-schemas/{dialect}.xsd")
    return etree.XMLSchema(etree.parse(path)) if path.exists() else None


def exported(document, dialect=None):
    """The files of an export, which L2J must accept and must not misread."""
    files = export_l2j(document, dialect)
    for root in map(etree.fromstring, files.values()):
        is_flat = "enabled" in root.attrib
        if schema := _schema("flat" if is_flat else "grouped"):
            schema.assertValid(root)
        assert not root.xpath("//npc[@zone or (@x and not(@z))]")
        assert not (is_flat and root.xpath("//spawn[territory]/npc[@x]"))
        assert not (is_flat and root.xpath("//spawn[count(territory) > 1]"))
    return files


def there_and_back(document, dialect=None):
    return import_l2j(named(exported(document, dialect)), document["game"]).document

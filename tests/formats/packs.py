"""Small packs, written in the tests or kept in `samples`."""

from pathlib import Path

import pytest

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


def there_and_back(document, dialect=None):
    return import_l2j(named(export_l2j(document, dialect)), document["game"]).document

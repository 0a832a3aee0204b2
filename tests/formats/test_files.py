"""Files as they lie on a disk: other encodings, other kinds, hostile ones and damaged ones."""

import os
from random import Random

import pytest
from lxml import etree

from spawnworker.definition import load, write_yaml
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.errors import Invalid
from spawnworker.formats import FormatError, gather, import_l2j, import_stationeers, write_files
from tests.formats.packs import SAMPLES, named, problems, remarks

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "200"))
each_sample = pytest.mark.parametrize(
    ("importer", "text"),
    [
        pytest.param(importer, path.read_text(encoding="utf-8"), id=path.stem)
        for importer, folder in [(import_l2j, "l2j"), (import_stationeers, "stationeers")]
        for path in sorted((SAMPLES / folder).iterdir())
    ],
)
each_importer = pytest.mark.parametrize("importer", [import_l2j, import_stationeers])


def declaring(encoding, text):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n' + text.partition("\n")[2]


@each_sample
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace('"', "'"),
        lambda text: text.partition("\n")[2],
        lambda text: text.encode("utf-16"),
        lambda text: declaring("UTF-16", text).encode("utf-16"),
        lambda text: declaring("windows-1252", text).encode("cp1252"),
    ],
)
def test_how_a_file_was_saved_makes_no_difference(importer, text, saved):
    assert (
        importer(named({"a.xml": saved(text)}), "g").document
        == importer(named({"a.xml": text}), "g").document
    )


@each_importer
def test_every_broken_file_is_named_with_its_line(importer):
    files = {"a.xml": "<list>\n<spawn>\n</list>", "b.xml": b"<list>\n\xe9</list>", "c.xml": ""}
    found = problems(importer, named(files), "g")
    assert [error.split(": ")[0] for error in found] == ["a.xml:3", "b.xml:2", "c.xml:1"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@each_importer
@pytest.mark.parametrize(
    "text",
    [
        f'<!DOCTYPE list [<!ENTITY e0 "ha">{LAUGHS}]><list note="&e12;">&e12;</list>',
        f'<!DOCTYPE list [<!ENTITY e SYSTEM "{SAMPLES.as_uri()}/l2j/flat.xml">]><list>&e;</list>',
        "<list>" * 100_000,
    ],
    ids=["entities that multiply", "an entity from a file", "deep"],
)
def test_hostile_xml_is_refused(importer, text):
    (error,) = problems(importer, named({"a.xml": text}), "g")
    assert error.startswith("a.xml:1: ")


@each_importer
def test_a_file_past_64_mb_is_refused(importer):
    found = problems(importer, named({"a.xml": bytes(MOST_FILE_BYTES + 1)}), "g")
    assert found == ["a.xml: the file is larger than 64 MB"]


def test_other_files_in_a_folder_are_listed_and_none_is_read_twice(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    (tmp_path / "deep/FLAT.XML").write_bytes((SAMPLES / "l2j/flat.xml").read_bytes())
    others = {"notes.txt": "<b>", "._FLAT.XML": "\0", "items.xml": "<list><item/></list>"}
    for name, text in others.items():
        (tmp_path / name).write_text(text)
    imported = import_l2j(gather([tmp_path, tmp_path / "deep"]), "g")
    assert "1 spawn list, 3 blocks" in imported.summary[0]
    assert all(f"{name}: passed over" in remarks(imported) for name in others)


@pytest.mark.parametrize("name", ["../out.xml", "link/out.xml", "taken"])
def test_writing_stays_in_its_folder_and_is_all_or_nothing(tmp_path, name):
    folder = tmp_path / "pack"
    (folder / "taken").mkdir(parents=True)
    (folder / "link").symlink_to(tmp_path)
    with pytest.raises(Invalid):
        write_files(folder, {"fine.xml": b"", name: b""})
    assert list(tmp_path.rglob("*.xml")) == []


ODD = ["", " ", "0", "-1", "1.5", "1e999", "nan", "9" * 30, "²", "true", "..", "a b", "é" * 300]


def damage(root, random):
    one, other = random.choices(list(root.iter(etree.Element)), k=2)
    key, value = random.choice(other.items() or [("id", "1")])
    match random.randrange(6):
        case 0:
            one.tag = other.tag
        case 1:
            one.set(key, value)
        case 2:
            other.set(key, random.choice(ODD))
        case 3:
            other.attrib.pop(key, None)
        case 4:
            one.append(etree.fromstring(etree.tostring(other, with_tail=False)))
        case 5 if one is not root:
            one.getparent().remove(one)


@each_sample
def test_a_damaged_file_is_refused_with_lines_or_makes_a_valid_game(importer, text):
    random = Random(text)
    for _ in range(ROUNDS):
        root = etree.fromstring(text.encode())
        for _ in range(random.randint(1, 4)):
            damage(root, random)
        try:
            document = importer(named({"a.xml": etree.tostring(root)}), "g").document
        except FormatError as error:
            assert all(each.file for each in error.problems)
            assert all(each.line for each in error.problems) or "because no file" in str(error)
        else:
            assert load(write_yaml(document).encode(), "g.yaml").errors == []

import json
from pathlib import Path

import pytest

from tests.formats.packs import SAMPLES


@pytest.mark.parametrize("kind", ["l2j", "stationeers"])
@pytest.mark.parametrize("output", ["g.yaml", "g.json"])
def test_what_is_imported_passes_check(run, kind, output):
    result = run("import", kind, SAMPLES / kind, "--game", "g", "-o", output)
    assert [line.split()[0] for line in result.stdout.splitlines()[:2]] == ["Read", "Made"]
    assert Path(output).read_text().startswith("{" if output == "g.json" else "game: g\n")
    assert run("check", "--strict", output).exit_code == 0


def test_an_error_leaves_the_output_as_it_was(run):
    Path("bad.xml").write_text('<list>\n<spawn><npc id="x"/></spawn></list>')
    Path("g.yaml").write_text("earlier")
    result = run("import", "l2j", SAMPLES / "l2j", "bad.xml", "--game", "g", "-o", "g.yaml")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "bad.xml:2: id must be a number" in result.stderr
    assert Path("g.yaml").read_text() == "earlier"


def test_an_input_is_never_overwritten(run):
    Path("a.xml").write_text("<list/>")
    assert run("import", "l2j", ".", "--game", "g", "-o", "a.xml").exit_code == 1
    assert Path("a.xml").read_text() == "<list/>"


@pytest.mark.parametrize(("exceptions", "scatter"), [("5,6", 50), ("5,100", None)])
def test_scatter(run, exceptions, scatter):
    Path("npcs.xml").write_text('<list><npc id="100" type="Monster"/></list>')
    words = ["import", "l2j", SAMPLES / "l2j", "--game", "g", "-o", "g.json", "--scatter", 50]
    assert "--scatter needs --npcs" in run(*words).stderr
    run(*words, "--npcs", "npcs.xml", "--scatter-except", exceptions)
    (rule,) = json.loads(Path("g.json").read_text())["spawners"]["harbour"]["rules"]
    assert rule.get("scatter") == scatter

import json
import os
import re

import pytest

from spawnworker.definition import read_document
from spawnworker.definition.limits import MOST_FILE_BYTES
from tests.servers import eventually


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def keep_hens(number):
    return lambda game: game["spawners"]["hens"]["rules"][0].update(keep=number)


def test_apply_says_what_it_changes(remote, farm_file):
    assert "nothing was saved" in remote("apply --dry-run", farm_file)
    assert remote.game not in [game["name"] for game in remote.json("games")["games"]]

    assert re.search(r"^added +spawner +hens +in yard$", remote("apply", farm_file), re.M)
    assert re.search(rf"^{remote.game} +4 +1 +1 ", remote("games"), re.M)
    assert remote("apply", farm_file).startswith("Nothing changed")


def test_apply_prunes_only_when_asked_and_counts_the_objects(running, farm_file):
    edit(farm_file, lambda game: game["spawners"].pop("rooster"))
    assert running.json("apply", farm_file)["changes"] == []
    assert "still in the game: rooster. Add --prune" in running.run("apply", farm_file).stderr
    assert "--prune" in running.error("apply --despawn", farm_file)

    output = running("apply --prune --despawn --dry-run", farm_file)
    assert "In 1 running instance, this removes 1 object and places 0." in output

    assert running.json("apply --prune --despawn", farm_file)["unpruned"] == []
    eventually(lambda: running.json("objects GAME one --type rooster")["objects"] == [])


def test_apply_warns_on_standard_error(remote, farm_file):
    edit(farm_file, lambda game: game["spawners"]["market"].pop("lifetime"))
    result = remote.run("apply", farm_file)
    assert re.fullmatch(r"Warning: market: .* \[piles_up\]\n", result.stderr)


@pytest.mark.parametrize("name_line", ["game: {game}", "game: two words", "# no name"])
def test_a_broken_file_gets_all_its_errors_with_their_lines(remote, tmp_path, name_line):
    path = tmp_path / "broken.yaml"
    path.write_text(name_line.format(game=remote.game) + "\nshards: many\nspawnrs: {}\n")
    errors = remote.error("apply", path)
    assert f"{path}:2: " in errors and f"{path}:3: " in errors


def test_a_file_that_is_too_large_is_refused(remote, tmp_path):
    path = tmp_path / "huge.yaml"
    path.write_text(f"game: {remote.game}\n")
    os.truncate(path, MOST_FILE_BYTES + 1)
    assert "64 MB" in remote.error("apply", path)


@pytest.mark.parametrize(
    "start",
    ["game: {}\r\n", "\ufeffgame: '{}'\n", '# game: other\ngame: "{}"  # ours\n', "game:\n  {}\n"],
)
def test_the_games_name_is_found_however_it_is_spelled(remote, tmp_path, start):
    path = tmp_path / "game.yaml"
    path.write_text(start.format(remote.game) + "world: {}\n", newline="")
    assert remote.json("apply", path)["game"] == remote.game


def test_export_gives_back_what_was_applied(running, farm_file, tmp_path):
    applied = json.loads(farm_file.read_text())
    assert read_document(running("export GAME").encode(), "exported") == applied

    running("export GAME -o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == applied
    assert "No such file" in running.error("export GAME -o", tmp_path / "nowhere" / "out.yaml")


def test_an_l2j_pack_goes_in_and_comes_out(remote, tmp_path):
    (tmp_path / "town.xml").write_text(
        '<list><spawn name="gate"><npc id="7" x="1" y="2" z="3" respawnDelay="60"/></spawn></list>'
    )
    remote("import l2j --game GAME", tmp_path / "town.xml", "-o", tmp_path / "pack.yaml")
    remote("apply", tmp_path / "pack.yaml")

    assert "-o" in remote.error("export GAME --format l2j")
    remote("export GAME --format l2j -o", tmp_path / "out")
    assert 'respawnDelay="60"' in (tmp_path / "out" / "town.xml").read_text()
    remote("export GAME --format l2j --dialect grouped -o", tmp_path / "grouped")
    assert "respawnTime=" in (tmp_path / "grouped" / "town.xml").read_text()


def test_spawners_are_found_by_type(running):
    rows = running("spawners GAME --type basket").splitlines()[1:]
    assert [row.split() for row in rows] == [
        ["market", "yard", "yes", "1", "every", "1h"],
        ["welcome", "yard", "yes", "1", "event", "new_player"],
    ]


def test_odds(remote, farm_file):
    table = {"pick": [{"type": "egg", "weight": 3}, {"type": "basket", "weight": 1}], "count": 2}
    edit(farm_file, lambda game: game["spawners"]["market"].update(rules=[table]))
    remote("apply", farm_file)

    output = remote("odds GAME market")
    assert re.search(r"egg +75%", output) and re.search(r"^egg +1\.5$", output, re.M)


def test_a_revision_is_listed_compared_and_restored(running, farm_file):
    edit(farm_file, keep_hens(5))
    running("apply", farm_file)

    assert [row.split()[0] for row in running("revisions GAME hens").splitlines()[1:]] == ["2", "1"]
    assert re.search(
        r"-.*keep: 3.*\n.*\+.*keep: 5", running("revisions GAME hens --diff --limit 1")
    )

    assert "Saved" in running("restore GAME hens 1")
    eventually(lambda: len(running.json("objects GAME one --type hen")["objects"]) == 3)
    assert "restore" in running("audit GAME --limit 1")

    assert "force" in running.error("apply", farm_file)
    assert "Saved" in running("apply --force", farm_file)


def test_instances_move_to_a_new_world_only_when_asked(running, farm_file):
    edit(farm_file, lambda game: game["world"]["scenes"]["yard"].update(initial=[{"type": "egg"}]))
    running("apply", farm_file)
    assert running.json("instance list GAME")["instances"][0]["version"] == 1

    assert "version 2, with 8 live objects" in running("instance upgrade GAME one")
    assert "version 1, with 7 live objects" in running("instance upgrade GAME one --version 1")

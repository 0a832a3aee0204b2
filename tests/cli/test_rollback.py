import json
import re

from tests.cli.test_editing import edit, keep_hens
from tests.servers import eventually


def test_a_save_is_listed_exported_and_rolled_back(running, farm_file):
    first = json.loads(running("export GAME --format json"))
    edit(farm_file, keep_hens(9))
    running("apply", farm_file)
    assert re.search(r"^ *2 .* apply: changed spawner hens$", running("revisions GAME"), re.M)
    assert re.search(r"^  \+.*keep: 9", running("revisions GAME --diff --limit 1"), re.M)
    assert json.loads(running("export GAME --format json --revision 1")) == first
    assert "nothing was saved" in running("rollback GAME 1 --dry-run")
    assert "as revision 3" in running("rollback GAME 1")
    assert "rolled back" in running.error("apply", farm_file)


def test_a_file_is_applied_as_another_game(remote, farm_file):
    assert f"Saved {remote.game}-b as" in remote(f"apply --as {remote.game}-b", farm_file)


def test_what_a_deleted_spawner_left_is_despawned_later(running):
    def roosters():
        return running.json("objects GAME one --type rooster")["objects"]

    running("delete GAME rooster")
    assert "removes 1 object" in running("delete GAME rooster --despawn --dry-run")
    assert roosters()
    running("delete GAME rooster --despawn")
    eventually(lambda: not roosters())


def test_a_rate_is_planned_for_a_type_and_ended(running):
    assert "from 2099" in running("rate GAME 2 --for 1h --type hen --from 2099-03-06T18:00Z")
    running("rate GAME off --type hen")
    details = [each["detail"] for each in running.json("audit GAME --limit 2")["entries"]]
    assert [each["type"] for each in details] == ["hen", "hen"]
    assert details[1]["from"] == "2099-03-06T18:00:00.000Z"

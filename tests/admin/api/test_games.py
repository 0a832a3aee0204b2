"""Games and spawners: saving, reading back and going back."""

import pytest

from spawnworker.definition import read_document, write_yaml
from tests.admin.api.harbour import harbour

CRABS = harbour("")["spawners"]["crabs"]


def crabs(keep):
    return CRABS | {"rules": [CRABS["rules"][0] | {"keep": keep}]}


def names(answer, key="spawners"):
    return [each["name"] for each in answer[key]]


def test_a_game_is_applied_as_yaml_or_json_and_exported(empty):
    game = harbour(empty.game)
    applied = empty("PUT G", write_yaml(game), content_type="application/yaml")

    assert {"cargo", "crabs"} <= set(names(applied, "changes"))
    assert "skips_approval" in [each["code"] for each in applied["warnings"]]
    assert empty("PUT G", game)["changes"] == []
    assert empty("GET G") == game
    assert read_document(empty.send("GET G?format=yaml").data, "exported") == game
    assert empty.game in names(empty("GET /games"), "games")


@pytest.mark.parametrize("flag", ["dry_run", "dry_run=", "dry_run=1", "dry_run=true"])
def test_a_dry_run_saves_nothing(empty, flag):
    assert empty(f"PUT G?{flag}", harbour(empty.game))["changes"]
    empty("GET G", expect=404)


@pytest.mark.parametrize("flag", ["dryrun", "dry-run=1", "dry_run=maybe", "dry_run=1&dry_run=0"])
def test_a_mistyped_flag_saves_nothing(empty, flag):
    assert "dry_run" in empty(f"PUT G?{flag}", harbour(empty.game), expect=422)["detail"]
    empty("GET G", expect=404)


def test_a_broken_file_gets_every_error_with_its_line(api):
    text = f"game: {api.game}\nshards: many\nspawnrs: {{}}\n"
    errors = api("PUT G?source=harbour.yaml", text, expect=422)["errors"]

    assert [(each["file"], each["line"]) for each in errors] == [
        ("harbour.yaml", 2),
        ("harbour.yaml", 3),
    ]
    assert "elsewhere" in api("PUT G", harbour("elsewhere"), expect=422)["detail"]
    assert api("GET G") == harbour(api.game)


def test_spawners_are_deleted_only_by_pruning_and_despawned_only_on_request(api):
    game = harbour(api.game)
    del game["spawners"]["crabs"]
    assert api("PUT G", game)["changes"] == []

    api("PUT G?prune", game)
    del game["spawners"]["sharks"]
    assert api("PUT G?prune&despawn&dry_run", game)["affected"]["removed"] == 2
    api("PUT G?prune&despawn", game)
    api.work()

    assert (len(api.ids("crab")), api.ids("shark")) == (3, [])


def test_a_file_undoes_an_edit_made_elsewhere_only_when_forced(api):
    api("PUT G/spawners/crabs", crabs(5))

    assert "crabs" in api("PUT G", harbour(api.game), expect=409)["detail"]
    api("PUT G?force", harbour(api.game))
    assert api("GET G/spawners/crabs") == CRABS


def test_instances_follow_a_new_world_only_when_asked(api):
    game = harbour(api.game)
    game["world"]["scenes"]["cove"] = {"area": {"at": [0, 0]}, "initial": [{"type": "pearl"}]}
    api("PUT G", game)
    api.work()
    assert api("GET I")["version"] == 1

    api("PUT G?upgrade", game)
    api.work()
    assert (api("GET I")["version"], len(api.ids("pearl"))) == (2, 1)

    assert api("POST I/upgrade", {"version": 1})["version"] == 1
    assert api.ids("pearl") == []


def test_spawners_are_found_by_type_and_scene_in_pages(api):
    assert names(api("GET G/spawners?type=pearl&scene=")) == ["cargo", "welcome"]
    assert names(api("GET G/spawners?type=pearl&scene=quay")) == ["welcome"]

    first = api("GET G/spawners?limit=3")
    rest = api(f"GET G/spawners?limit=3&after={first['next']}")
    assert (names(first) + names(rest), rest["next"]) == (sorted(harbour("")["spawners"]), None)


def test_if_match_lets_only_the_first_of_two_edits_through(api):
    read = {"If-Match": api.send("GET G/spawners/crabs").headers["ETag"]}

    saved = api.send("PUT G/spawners/crabs", crabs(4), headers=read)
    api("PUT G/spawners/crabs", crabs(5), headers=read, expect=412)
    api("DELETE G/spawners/crabs", headers=read, expect=412)
    api("PUT G/spawners/crabs", crabs(5), headers={"If-None-Match": "*"}, expect=412)
    api("PUT G/spawners/crabs", crabs(5), headers={"If-Match": '"other"'}, expect=412)

    assert api("GET G/spawners/crabs") == crabs(4)
    api("DELETE G/spawners/crabs?despawn", headers={"If-Match": saved.headers["ETag"]})
    api.work()
    assert api.ids("crab") == []


def test_a_spawner_that_was_read_can_be_saved_as_it_is(api):
    api("PUT G/spawners/more-crabs", api("GET G/spawners/crabs"), expect=201)
    api.work()

    assert len(api.ids("crab")) == 6


def test_a_revision_is_restored_once_and_audited(api):
    api("PUT G/spawners/crabs", crabs(5))
    newest, oldest = api("GET G/spawners/crabs/revisions")["revisions"]
    assert (newest["definition"], oldest["definition"]) == (crabs(5), CRABS)

    line, key = f"POST G/spawners/crabs/revisions/{oldest['revision']}/restore", "undo"
    restored = api(line, headers={"Idempotency-Key": key})
    api("PUT G/spawners/crabs", crabs(6))

    assert api(line, headers={"Idempotency-Key": key}) == restored
    assert api("GET G/spawners/crabs") == crabs(6)
    entry = api("GET G/audit")["entries"][1]
    assert (entry["actor"], entry["subject"]) == ("token tests", "crabs")
    assert "restore" in entry["action"]
    api("POST G/spawners/crabs/revisions/99/restore", expect=404)


def test_contents_and_odds(api):
    (crate,) = api("GET G/spawners/cargo/contents")["items"]
    assert [(each["type"], each["count"]) for each in crate["contents"]] == [("pearl", [2, 2])]
    assert api("GET G/spawners/cargo/odds")["expected"] == {"crate": 1, "pearl": 2}

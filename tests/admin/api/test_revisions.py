"""Conditional requests, and a game's revisions."""

import pytest

from tests.admin.api.harbour import Api
from tests.admin.api.test_games import crabs


@pytest.mark.parametrize(
    ("name", "header", "value", "status"),
    [
        ("crabs", "If-Match", "*", 200),
        ("crabs", "If-Match", '"7", "1"', 200),
        ("crabs", "If-Match", '"7", "8"', 412),
        ("crabs", "If-Match", 'W/"1"', 412),
        ("crabs", "If-Match", '"01"', 412),
        ("crabs", "If-None-Match", '"7"', 200),
        ("crabs", "If-None-Match", '"7", W/"1"', 412),
        ("absent", "If-Match", "*", 412),
        ("absent", "If-Match", '"0"', 412),
        ("absent", "If-None-Match", "*", 201),
        ("absent", "If-None-Match", '"0"', 201),
    ],
)
def test_a_save_follows_its_precondition(api, name, header, value, status):
    api(f"PUT G/spawners/{name}", crabs(4), headers={header: value}, expect=status)
    assert len(api("GET G/revisions")["revisions"]) == (1 if status == 412 else 2)


@pytest.mark.parametrize("path", ["G", "G?format=yaml", "G/spawners/crabs"])
def test_a_read_follows_its_precondition(api, path):
    tag = api.send(f"GET {path}").headers["ETag"]

    def statuses():
        headers = [{"If-None-Match": tag}, {"If-Match": tag}]
        return [api.send(f"GET {path}", headers=each).status_code for each in headers]

    assert statuses() == [304, 200]
    api("PUT G/spawners/crabs", crabs(4))
    assert statuses() == [200, 412]


def test_a_game_is_applied_only_over_the_revision_that_was_read(api):
    read = api.send("GET G")
    api("PUT G/rate", {"rate": 2, "for": "1h"})
    api("PUT G", read.json, headers={"If-Match": read.headers["ETag"]}, expect=412)
    api("PUT G", read.json, headers={"If-None-Match": "*"}, expect=412)


def test_a_rollback_is_previewed_and_made_once(api):
    first = api("GET G")
    api("PUT G/spawners/more", crabs(4), expect=201)
    api.work()
    assert api("POST G/revisions/1/restore?dry_run")["affected"]["removed"] == 4
    key = {"Idempotency-Key": "once"}
    answer = api("POST G/revisions/1/restore", headers=key)
    assert api("GET G")["spawners"] == first["spawners"]
    api("PUT G/spawners/later", crabs(1), expect=201)
    assert api("POST G/revisions/1/restore", headers=key) == answer
    assert [each["revision"] for each in api("GET G/revisions?after=4")["revisions"]] == [3, 2, 1]
    assert "more" in api("GET G?revision=2")["spawners"]
    for line in ("GET G?revision=9", "GET G/revisions/9", "POST G/revisions/9/restore"):
        api(line, expect=404)


def test_a_file_for_another_game_is_taken_only_when_asked(api):
    other = Api(api.app, f"{api.game}-copy")
    other("PUT G", api("GET G"), expect=422)
    assert other("PUT G?rename", api("GET G"))["game"] == other.game

from concurrent.futures import ThreadPoolExecutor

import pytest
from spawnworker_admin.api import ROUTES

from tests.servers import eventually

KEY = {"Idempotency-Key": "first"}
PEARL = {"type": "pearl", "scene": "reef"}


def test_every_post_that_changes_something_takes_a_key():
    without = [r.name for r in ROUTES if r.method == "POST" and "call" not in r.parameters]
    assert without == ["read_feeds"]


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST I/load", PEARL),
        ("POST I/events", {"name": "wreck"}),
        ("POST I/reports", {"added": [{"id": "g-1", **PEARL}]}),
        ("POST I/spawners/crabs/despawn", None),
    ],
)
def test_a_repeat_gets_the_first_answer_and_has_no_effect(api, another_process, line, body):
    first = api.send(line, body, headers=KEY)
    api("POST I/scenes/quay/repopulate")
    before = api("GET I/objects")

    again = another_process().send(line, body, headers=KEY)

    assert (again.status_code, again.data) == (200, first.data)
    assert api("GET I/objects") == before


def test_the_winner_of_a_removal_wins_again_however_the_repeat_is_spelled(api):
    crab = api.ids("crab")[0]
    for text in (f'{{"by":"Ada","removed":["{crab}"]}}', f'{{"removed": ["{crab}"], "by": "Ada"}}'):
        assert api("POST I/reports", text, headers=KEY) == {"removed": [crab], "gone": []}


def test_the_same_key_with_another_request_is_refused(api):
    api("POST I/load", PEARL, headers=KEY)

    api("POST I/load", PEARL | {"count": 2}, headers=KEY, expect=409)
    api("POST I/spawners/crabs/despawn", headers=KEY, expect=409)
    assert (len(api.ids("pearl")), len(api.ids("crab"))) == (1, 3)


def test_servers_of_different_instances_may_choose_the_same_key(api):
    api("PUT G/instances/two", expect=201)
    (here,) = api("POST I/load", PEARL, headers=KEY)["objects"]
    (there,) = api("POST G/instances/two/load", PEARL, headers=KEY)["objects"]
    assert here["id"] != there["id"]


def test_a_refused_request_does_not_use_up_its_key(api):
    api("POST I/load", PEARL | {"type": "whale"}, headers=KEY, expect=422)
    assert len(api("POST I/load", PEARL, headers=KEY)["objects"]) == 1


def test_a_repeat_that_races_its_original_waits_for_its_answer(api, another_process):
    callers = [api, api, another_process()]
    with ThreadPoolExecutor(3) as pool:
        with api.frozen():
            calls = [pool.submit(each, "POST I/load", PEARL, headers=KEY) for each in callers]
            eventually(lambda: api.blocked() == 2)
        ids = [call.result()["objects"][0]["id"] for call in calls]

    assert ids == api.ids("pearl") * 3


def test_keys_belong_to_one_run_of_an_instance(api):
    api("POST I/load", PEARL, headers=KEY)
    api("DELETE I", expect=204)
    api("PUT I", {"seed": 7}, expect=201)

    (new,) = api("POST I/load", PEARL, headers=KEY)["objects"]

    assert api.ids("pearl") == [new["id"]]
    assert api("POST I/load", PEARL, headers=KEY)["objects"] == [new]

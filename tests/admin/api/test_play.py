"""Instances, reports and commands."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from spawnworker.definition.times import HOUR, MINUTE
from tests.admin.api.harbour import kinds
from tests.servers import eventually

TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


@pytest.fixture
def later(api, monkeypatch):
    """Moves the clock on, and does the work that is then due."""

    def move_on(ms):
        now = round(time.time() * 1000) + ms
        monkeypatch.setattr(api.backend, "clock", lambda: now)
        api.work()

    return move_on


def test_starting_twice_is_fine_unless_it_asks_for_another_instance(api):
    before = api("GET I/objects")
    for same in (None, {}, {"seed": 7, "version": 1, "difficulty": "calm"}):
        assert api("PUT I", same)["live"] == 5
    for other in ({"seed": 8}, {"difficulty": "rough"}, {"version": 2}):
        api("PUT I", other, expect=409)
    assert api("GET I/objects") == before


def test_of_many_starts_at_once_one_starts_it(api):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(api.send, ["PUT G/instances/two"] * 4))

    assert sorted(each.status_code for each in answers) == [200, 200, 200, 201]
    assert len(api("GET G/instances/two/objects")["objects"]) == 5


def test_an_instance_starts_with_every_option_and_stops(api):
    shown = {
        "version": 1,
        "seed": 3,
        "difficulty": "rough",
        "facts": {"storm": True},
        "origin": {"at": [1, 2], "radius": 3},
        "time_zone": "Asia/Tokyo",
        "idle_timeout": "10m",
    }
    options = shown | {"players": {"reef": 2}, "scene_facts": {"reef": {"tide": "low"}}}
    started = api("PUT G/instances/two", options, expect=201)

    assert started == api("GET G/instances/two")
    assert started | shown == started
    assert started["scenes"]["reef"] == {
        "players": 2,
        "facts": {"tide": "low"},
        "objects": {"shark": 2},
    }

    api("DELETE I", expect=204)
    assert [each["name"] for each in api("GET G/instances")["instances"]] == ["two"]
    for line in ("GET I", "DELETE I", "GET I/objects", "GET I/spawners", "POST I/reports"):
        api(line, expect=404)


def test_objects_are_spelled_as_documented(api):
    api("POST I/events", {"name": "wreck"})
    (crate,) = api("GET I/objects?spawner=cargo&type=crate&scene=cove")["objects"]

    assert TIME.fullmatch(crate.pop("spawned_at")) and TIME.fullmatch(crate.pop("expires_at"))
    assert all(0 <= number <= 50 for number in crate.pop("at"))
    assert [each["parent"] for each in api("GET I/objects?type=pearl")["objects"]] == [
        crate.pop("id")
    ] * 2
    assert crate == {
        "type": "crate",
        "scene": "cove",
        "props": {},
        "created_by": "spawner",
        "spawner": "cargo",
        "approved": True,
    }


def test_a_report_applies_in_order_whatever_the_order_of_its_keys(api):
    cursor = api.cursor()
    receipt = api(
        "POST I/reports",
        """{"removed": ["g-1", "nobody"], "by": "Ada",
            "moved": [{"id": "g-1", "scene": "quay", "place": "gate"}],
            "updated": [{"id": "g-1", "props": {"size": 2}}],
            "added": [{"id": "g-1", "type": "pearl", "scene": "reef", "at": [1, 2]}]}""",
    )

    assert receipt == {"removed": ["g-1"], "gone": ["nobody"]}
    events = api.feed(cursor)["events"]
    assert [each["kind"] for each in events] == ["spawned", "updated", "moved", "removed"]
    assert all(TIME.fullmatch(each["time"]) for each in events)
    assert (events[0]["object"]["created_by"], events[1]["props"]) == ("game", {"size": 2})
    assert (events[2]["place"], events[3]["reason"]) == ("gate", "reported")
    assert api("GET I/objects/g-1/history")["history"][-1]["by"] == "Ada"


def test_facts_and_counts_that_a_report_does_not_name_stay(api):
    api("POST I/reports", {"facts": {"storm": True, "wind": 3}, "players": {"quay": 1, "reef": 2}})
    api("POST I/reports", {"facts": {"storm": None}, "players": {"quay": 5}})

    view = api("GET I")
    assert view["facts"] == {"wind": 3}
    assert [view["scenes"][name]["players"] for name in ("quay", "reef")] == [5, 2]


def test_a_rejected_object_is_placed_again(api):
    crab, cursor = api.ids("crab")[0], api.cursor()
    api("POST I/reports", {"rejected": [crab]})

    removed, spawned = api.feed(cursor)["events"]
    assert (removed["id"], removed["reason"]) == (crab, "rejected")
    assert (spawned["object"]["props"], spawned["on_spawn"]) == ({"legs": 8}, ["scuttle"])


def test_a_report_with_one_bad_entry_changes_nothing(api):
    crab, shark = api.ids("crab")[0], api.ids("shark")[0]
    good = {"removed": [crab], "facts": {"storm": True}, "players": {"quay": 2}}
    before = api("GET I/objects"), api("GET I")

    for bad in (
        {"added": [{"id": "g-1", "type": "whale", "scene": "reef"}]},
        {"added": [{"id": "mine", "type": "crab", "scene": "reef"}]},
        {"moved": [{"id": shark, "scene": "moon"}]},
        {"moved": [{"id": shark, "parent": shark}]},
        {"moved": [{"id": shark, "at": {"lat": 1, "lon": 2}}]},
        {"players": {"reef": -1}},
        {"remove": [shark]},
    ):
        api("POST I/reports", good | bad, expect=422)

    assert (api("GET I/objects"), api("GET I")) == before


def test_of_many_servers_that_report_one_removal_exactly_one_wins(api, another_process):
    ids, servers = api.ids("crab") + api.ids("shark"), [another_process() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        with api.frozen():
            calls = [
                pool.submit(servers[n], "POST I/reports", {"removed": ids[n:]}) for n in range(4)
            ]
            eventually(lambda: api.blocked() == 4)
        receipts = [call.result() for call in calls]

    assert sorted(id for each in receipts for id in each["removed"]) == sorted(ids)
    for n, receipt in enumerate(receipts):
        assert sorted(receipt["removed"] + receipt["gone"]) == sorted(ids[n:])


def test_a_death_is_announced_and_comes_back_after_its_delay(api, later):
    api("POST I/reports", {"removed": api.ids("shark")[:1]})
    cursor = api.cursor()
    assert api.states()["sharks"] == "respawning"

    later(2 * HOUR - 5 * MINUTE)
    (announced,) = api.feed(cursor)["events"]
    assert (announced["kind"], announced["spawner"]) == ("announced", "sharks")
    assert announced["due_at"] == api("GET I/spawners/sharks")["timers"][0]["due_at"]

    later(2 * HOUR + MINUTE)
    assert (len(api.ids("shark")), api.states()["sharks"]) == (2, "full")


def test_contents_expire_with_their_parent(api, later):
    (crate,) = api("POST I/events", {"name": "wreck", "scene": "cove"})["objects"]
    assert [each["type"] for each in crate["contents"]] == ["pearl", "pearl"]
    cursor = api.cursor()

    later(HOUR)
    assert [each["reason"] for each in api.feed(cursor)["events"]] == ["expired", *["parent"] * 2]


def test_a_gift_is_in_the_answer_and_the_feed_and_is_not_kept(api):
    cursor = api.cursor()
    event = {"name": "new_player", "player": {"id": "ada", "species": "human"}}
    (gift,) = api("POST I/events", event)["objects"]

    (given,) = api.feed(cursor)["events"]
    assert (given["kind"], given["player"], given["object"]) == ("given", "ada", gift)
    assert [each["type"] for each in gift["contents"]] == ["pearl"]
    assert api.ids("crate") == []


@pytest.mark.parametrize("refill", ["I/spawners/crabs/run", "I/scenes/quay/repopulate"])
def test_despawn_and_refill(api, refill):
    cursor = api.cursor()
    assert api("POST I/spawners/crabs/despawn") == {"despawned": 3, "spawners": ["crabs"]}

    assert [each["id"] for each in api(f"POST {refill}")["objects"]] == api.ids("crab")
    assert kinds(api.feed(cursor)) == {"removed": 3, "spawned": 3}


def test_pausing_one_some_or_all(api):
    def paused():
        return [name for name, code in api.states().items() if code == "paused"]

    api("POST I/spawners/sharks/pause")
    api("POST I/pause", {"scene": "quay", "type": "pearl"})
    assert paused() == ["sharks", "welcome"]
    api("POST I/pause")
    api("POST I/spawners/crabs/resume")
    assert paused() == ["cargo", "sharks", "welcome"]
    api("POST I/resume")
    assert paused() == []

    groups = api("GET G/spawners/crabs/instances")["groups"]
    assert [(each["code"], list(each["instances"])) for each in groups] == [("full", ["one"])]


def test_load_takes_a_rule_without_keep(api):
    rule = {"type": "pearl", "count": 2, "where": {"at": [1, 2]}}
    loaded = api("POST I/load", rule | {"scene": "reef"})["objects"]
    assert [(each["at"], each["created_by"]) for each in loaded] == [([1, 2], "manual")] * 2

    for player in ("ada", {"id": "ada"}):
        assert len(api("POST I/load", {"type": "pearl", "player": player})["objects"]) == 1
    for bad in ({"type": "crab", "keep": 1, "scene": "reef"}, {"type": "crab"}, {"scene": "reef"}):
        api("POST I/load", bad, expect=422)
    assert len(api.ids("pearl")) == 2


def test_a_timer_is_moved(api):
    api("POST I/reports", {"removed": api.ids("crab")[:1]})
    (timer,) = api("GET I/spawners/crabs")["timers"]
    line = f"PUT I/spawners/crabs/timers/{timer['id']}"

    assert api(line, {"due_at": "2100-01-01T01:00:00+01:00"})["due_at"] == (
        "2100-01-01T00:00:00.000Z"
    )
    api(line, {"due_at": "2000-01-01T00:00:00Z"})
    assert len(api.ids("crab")) == 3
    api(line, {"due_at": "2100-01-01T00:00:00Z"}, expect=404)


@pytest.mark.parametrize("scope", ["G", "I"])
def test_a_rate_holds_for_its_scene_until_it_is_deleted(api, scope):
    def rates():
        return [api(f"GET I/spawners/{name}")["rate"] for name in ("crabs", "sharks")]

    api(f"PUT {scope}/rate", {"rate": 2, "for": "2d", "scene": "quay"})
    assert rates() == [2, 1]

    assert api(f"DELETE {scope}/rate?scene=quay") == {"rates": []}
    assert rates() == [1, 1]


@pytest.mark.parametrize("scope", ["G", "I"])
def test_deleting_a_rate_without_a_scene_ends_those_of_scenes_too(api, scope):
    api(f"PUT {scope}/rate", {"rate": 2, "for": "2d", "scene": "quay"})
    api(f"PUT {scope}/rate", {"rate": 3, "for": "2d"})
    assert api(f"DELETE {scope}/rate") == {"rates": []}
    assert api("GET I")["rates"] == []


@pytest.mark.parametrize("scope", ["G", "I"])
def test_deleting_a_rate_takes_the_scene_from_a_body_too(api, scope):
    api(f"PUT {scope}/rate", {"rate": 2, "for": "2d", "scene": "quay"})
    api(f"PUT {scope}/rate", {"rate": 3, "for": "2d"})

    api.send(f"DELETE {scope}/rate", {"scene": "quay"})
    assert [(each["rate"], each["scene"]) for each in api("GET I")["rates"]] == [(3, None)]

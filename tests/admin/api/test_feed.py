"""A snapshot and the feed after it are exactly the live objects, or the cursor is refused."""

import random
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread

import pytest
from spawnworker_admin.api import fast_lane

from spawnworker.engine.model.state import shard_of_scene
from spawnworker.local.folder import free_port
from spawnworker.operations import people
from spawnworker.operations.feed import readers, reading, waiting
from spawnworker.operations.upkeep.housekeeping import keep_house
from tests.admin.api.harbour import SCENES, kinds
from tests.servers import eventually


def pearls(api, count, scene="reef"):
    return api("POST I/load", {"type": "pearl", "scene": scene, "count": count})["objects"]


def essence(found):
    return {key: found.get(key) for key in ("type", "scene", "at", "parent", "props")}


class Follower:
    """Keeps a copy as a game server would, and fails at any gap, double or orphan."""

    def __init__(self, api, **query):
        self.api, self.query = api, query
        self.objects, self.cursor = self.snapshot()

    def snapshot(self):
        taken = self.api(f"GET I/objects?scene={self.query.get('scene', '')}")
        return {each["id"]: essence(each) for each in taken["objects"]}, taken["cursor"]

    def read(self):
        page = self.api.feed(self.cursor, **self.query)
        assert len(page["events"]) <= self.query.get("limit", 1000)
        for event in page["events"]:
            getattr(self, event["kind"])(event)
        self.cursor = page["cursor"]
        return page["more"]

    def spawned(self, event):
        new = event["object"]
        assert new["id"] not in self.objects
        assert new.get("parent") is None or new["parent"] in self.objects
        self.objects[new["id"]] = essence(new)

    def removed(self, event):
        del self.objects[event["id"]]

    def updated(self, event):
        self.objects[event["id"]]["props"] = event["props"]

    def moved(self, event):
        scene = self.query.get("scene")
        if scene not in (None, event["scene"]):
            self.removed(event)
        elif scene is not None and "from_scene" in event:
            self.spawned(event)
        else:
            assert event["parent"] is None or event["parent"] in self.objects
            self.objects[event["id"]].update({key: event[key] for key in ("scene", "at", "parent")})

    def announced(self, event):
        pass


def play(api, seed, turns):
    rolls = random.Random(seed)
    for turn in range(turns):
        objects = api("GET I/objects")["objects"]
        one, other = (each["id"] for each in rolls.sample(objects * 2, 2))
        scene, new = rolls.choice(SCENES), f"g-{seed}-{turn}"
        line, body = rolls.choice(
            [
                ("events", {"name": "wreck"}),
                ("load", {"type": "crate", "scene": scene, "contains": [{"type": "pearl"}]}),
                ("scenes/quay/repopulate", None),
                ("reports", {"removed": [one]}),
                ("reports", {"updated": [{"id": one, "props": {"turn": turn}}]}),
                ("reports", {"moved": [{"id": one, "scene": scene, "at": [turn, 1]}]}),
                ("reports", {"moved": [{"id": one, "parent": other}]}),
                ("reports", {"added": [{"id": new, "type": "pearl", "parent": one}]}),
            ]
        )
        answer = api.send(f"POST I/{line}", body)
        assert answer.status_code == 200 or "inside itself" in answer.text


def test_snapshots_taken_amid_writes_to_several_shards_lead_to_the_live_objects(api):
    assert len({shard_of_scene(scene, 4) for scene in SCENES}) > 1
    pearls(api, 20)
    queries = [{}, {"limit": 1}, {"limit": 3}, *({"scene": scene} for scene in SCENES)]
    followers = []
    with ThreadPoolExecutor(3) as pool:
        players = [pool.submit(play, api, seed, 30) for seed in range(3)]
        while queries or not all(player.done() for player in players):
            if queries:
                followers.append(Follower(api, **queries.pop()))
            for follower in followers:
                follower.read()
    for player in players:
        player.result()

    for follower in followers:
        while follower.read():
            pass
        assert follower.objects == follower.snapshot()[0]


@pytest.mark.parametrize("limit", [1, 1000])
def test_contents_in_another_shard_follow_their_parent_into_a_scene(api, limit):
    scene = next(scene for scene in SCENES if shard_of_scene(scene, 4))
    goal = next(other for other in SCENES if other != scene)
    (holder,) = pearls(api, 1, scene)
    api("POST I/reports", {"added": [{"id": "g-1", "type": "pearl", "parent": holder["id"]}]})
    follower, cursor = Follower(api, scene=goal, limit=limit), api.cursor()

    api("POST I/reports", {"moved": [{"id": holder["id"], "scene": goal}]})
    api("POST I/reports", {"removed": [holder["id"]]})

    while follower.read():
        pass
    assert [each["id"] for each in api.feed(cursor)["events"]] == [holder["id"], "g-1"] * 2


def test_limit_cuts_a_large_write_into_pages_that_can_be_read_again(api):
    cursor = api.cursor()
    placed = [each["id"] for each in pearls(api, 1200)]

    first = api.feed(cursor, limit=700)
    second = api.feed(first["cursor"], limit=700)

    assert (len(first["events"]), first["more"], second["more"]) == (700, True, False)
    assert [each["object"]["id"] for each in first["events"] + second["events"]] == placed
    assert api.feed(cursor, limit=700) == first
    assert api.feed(second["cursor"]) == {"events": [], "cursor": second["cursor"], "more": False}


def test_the_fast_lane_answers_as_flask_does(api, monkeypatch):
    def answers():
        calls = [f"GET I/feed?cursor={cursor}", "POST I/reports", "GET I/feed", "POST G/feed"]
        return [(each.status, set(each.headers), each.data) for each in map(api.send, calls)]

    cursor = api.cursor()
    fast = answers()
    monkeypatch.setattr(fast_lane, "_ROUTES", [])
    assert answers() == fast


def test_a_scenes_page_skips_the_events_of_other_scenes(api):
    cursor = api.cursor()
    pearls(api, 30, "reef")
    pearls(api, 3, "quay")

    page = api.feed(cursor, scene="quay", limit=2)
    assert [each["object"]["scene"] for each in page["events"]] == ["quay", "quay"]
    assert page["more"]


def age_feed(api):
    with api.database() as connection:
        query = "UPDATE feed SET written_at = written_at - interval '25h' WHERE shard_id = ANY(%s)"
        connection.execute(query, [api.shard_ids()])


def test_a_cursor_is_refused_only_when_events_after_it_are_gone(api):
    behind = api.cursor()
    pearls(api, 1)
    level = api.cursor()
    age_feed(api)
    keep_house(api.backend)

    assert api.feed(behind, expect=410)["code"] == "stale"
    assert api.feed(level)["events"] == []
    pearls(api, 1)
    api.feed(behind, expect=410)
    assert kinds(api.feed(level)) == {"spawned": 1}


def test_a_cursor_of_an_earlier_or_another_instance_is_refused(api):
    earlier = api.cursor()
    api("PUT G/instances/two", {"seed": 7}, expect=201)
    api.feed(api("GET G/instances/two/objects")["cursor"], expect=410)

    api("DELETE I", expect=204)
    api.feed(earlier, expect=404)
    api("PUT I", {"seed": 7}, expect=201)
    api.feed(earlier, expect=410, wait=60)


def test_a_cursor_from_before_a_restore_is_refused_also_once_the_feed_is_as_long_again(
    api, servers, another_process
):
    before = api.cursor()
    api.backend.db.dispose()
    backup = servers.new_database(api.backend.settings.database_url.rpartition("/")[2])
    lost = pearls(api, 2)
    after = api.cursor()

    restored = another_process(database_url=backup)
    for _ in range(4):
        restored.feed(after, expect=410)
        assert pearls(restored, 1)[0]["id"] not in [each["id"] for each in lost]
    assert kinds(restored.feed(before)) == {"spawned": 4}


@pytest.mark.parametrize("text", ["", "nonsense", "é", "kgGQ" * 1000])
def test_what_is_not_a_cursor_is_named(api, text):
    assert "cursor" in api.feed(text, expect=422)["detail"]


def test_one_call_follows_many_instances_and_leaves_out_the_quiet(api):
    names = ["one", "quiet", "again", "gone"]
    for name in names[1:]:
        api(f"PUT G/instances/{name}", expect=201)
    cursors = {name: api(f"GET G/instances/{name}/objects")["cursor"] for name in names}
    assert api("POST G/feed", {"cursors": cursors, "wait": 0.05}) == {"feeds": {}}

    pearls(api, 2)
    api("DELETE G/instances/gone", expect=204)
    api("DELETE G/instances/again", expect=204)
    api("PUT G/instances/again", expect=201)

    assert api("POST G/feed", {"cursors": cursors, "wait": 60})["feeds"] == {
        "one": api.feed(cursors["one"]),
        "again": {"error": "stale"},
        "gone": {"error": "stopped"},
    }


def test_one_unreadable_cursor_does_not_hold_up_the_others(api):
    assert api("POST G/feed", {"cursors": {"one": "nonsense", "two": ""}, "wait": 60})["feeds"] == {
        "one": {"error": "stale"},
        "two": {"error": "stopped"},
    }


@pytest.fixture
def pool():
    with ThreadPoolExecutor(30) as pool:
        yield pool


def wait_for_news(api, pool, cursor, **query):
    already = api.waiting
    call = pool.submit(api.feed, cursor, wait=60, **query)
    eventually(lambda: api.waiting > already or call.done())
    return call


def test_a_hint_wakes_a_reader_in_another_process(api, another_process, pool, monkeypatch):
    pollers = set()  # the listener polls once, when it has subscribed
    monkeypatch.setattr(waiting.Waiters, "_poll", lambda _: pollers.add(current_thread().name))
    call = wait_for_news(another_process(), pool, api.cursor())
    eventually(lambda: "feed_listen" in pollers)

    pearls(api, 1)
    assert kinds(call.result(30)) == {"spawned": 1}


def test_a_reader_that_keeps_up_gets_its_events_without_a_read(api, another_process, monkeypatch):
    other, reads, read = another_process(), [], reading.read_pages
    pollers = set()  # a poll would race the news
    monkeypatch.setattr(waiting.Waiters, "_poll", lambda _: pollers.add(current_thread().name))
    cursor = start = api.cursor()
    other.feed(cursor, wait=0.01)
    eventually(lambda: "feed_listen" in pollers)
    other.feed(cursor, wait=0.01)
    monkeypatch.setattr(reading, "read_pages", lambda *a: reads.append(a) or read(*a))

    events = []
    for scene in SCENES * 2:
        pearls(api, 1, scene)
        page = other.feed(cursor, wait=60)
        cursor, events = page["cursor"], events + page["events"]

    assert not reads
    assert api.feed(start) == {"events": events, "cursor": cursor, "more": False}


def test_a_waiting_reader_gets_no_news_once_its_token_is_revoked(api, pool):
    call = wait_for_news(api.acting_as("viewer"), pool, api.cursor(), expect=401)
    people.revoke_token(api.backend, people.list_tokens(api.backend)[0].id)
    pearls(api, 1)
    assert call.result(30)["code"] == "unauthorized"


def test_a_cursor_opens_no_instance_under_another_name(api, pool):
    api("PUT G/instances/two", expect=201)
    cursor = api.cursor()
    call = wait_for_news(api, pool, cursor)
    pearls(api, 1)
    call.result(30)
    api(f"GET G/instances/two/feed?wait=60&cursor={cursor}", expect=410)


def test_a_scenes_reader_sleeps_through_other_scenes(api, pool):
    call = wait_for_news(api, pool, api.cursor(), scene="quay")
    pearls(api, 1, "reef")
    (wanted,) = pearls(api, 1, "quay")

    assert [each["object"]["id"] for each in call.result(30)["events"]] == [wanted["id"]]


def test_stopping_an_instance_answers_its_readers(api, pool):
    call = wait_for_news(api, pool, api.cursor(), expect=404)
    api("DELETE I", expect=204)
    assert "one" in call.result(30)["detail"]


def test_more_readers_wait_than_there_are_connections(api, another_process, pool):
    narrow, cursor = another_process(pool_size=1), api.cursor()
    calls = [pool.submit(narrow.feed, cursor, wait=60) for _ in range(25)]
    eventually(lambda: narrow.waiting == 25)

    pearls(narrow, 1)
    assert [kinds(call.result(30)) for call in calls] == [{"spawned": 1}] * 25


def test_readers_that_queue_share_a_query_and_each_gets_its_own_page(
    api, another_process, pool, monkeypatch
):
    api("PUT G/instances/two", expect=201)
    other, older = api("GET G/instances/two/objects")["cursor"], api.cursor()
    pearls(api, 1)
    newer = api.cursor()
    pearls(api, 1)
    narrow, rounds = another_process(pool_size=4), []
    narrow("GET I")
    read, has_room_for, asked = reading.read_pages, readers._Round.has_room_for, []
    monkeypatch.setattr(reading, "read_pages", lambda *a, **k: rounds.append(a) or read(*a, **k))
    monkeypatch.setattr(
        readers._Round, "has_room_for", lambda *a: (has_room_for(*a), asked.append(a))[0]
    )

    with api.database() as connection:
        connection.execute("LOCK instances")
        calls = [pool.submit(narrow.feed, older)]
        eventually(api.blocked)
        calls += [pool.submit(narrow.feed, newer) for _ in range(5)]
        calls.append(pool.submit(narrow, f"GET G/instances/two/feed?cursor={other}"))
        eventually(lambda: len(asked) == 5)
        calls.append(pool.submit(narrow.feed, older))
        eventually(lambda: len(asked) == 6)

    assert [len(call.result(30)["events"]) for call in calls] == [2, 1, 1, 1, 1, 1, 0, 2]
    assert len(rounds) == 3


def test_reports_and_feeds_go_on_without_redis(api, another_process, pool):
    alone = another_process(redis_url=f"redis://127.0.0.1:{free_port()}")
    crab = alone.ids("crab")[0]
    call = wait_for_news(alone, pool, alone.cursor())

    assert alone("POST I/reports", {"removed": [crab]})["removed"] == [crab]
    assert [each["id"] for each in call.result(30)["events"]] == [crab]


def test_waiting_on_an_instance_counts_as_calling_it(api, pool):
    def idle_at():
        with api.database() as connection:
            query = "SELECT max(idle_at) FROM instances WHERE name = %s"
            return connection.execute(query, [api.game]).fetchone()[0]

    path = f"G/instances/{api.game}"
    api(f"PUT {path}", {"idle_timeout": "1s"}, expect=201)
    cursors = {api.game: api(f"GET {path}/objects")["cursor"]}
    call = pool.submit(api, "POST G/feed", {"cursors": cursors, "wait": 60})
    eventually(lambda: api.waiting)
    first = idle_at()

    eventually(lambda: idle_at() > first + 500)
    api(f"DELETE {path}", expect=204)
    assert call.result(30)["feeds"] == {api.game: {"error": "stopped"}}

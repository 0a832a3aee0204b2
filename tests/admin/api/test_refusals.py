"""Bad input, too much input and too much load each get a problem, and never a failure."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from spawnworker_admin.api import ROUTES
from spawnworker_admin.api.routing import MOST_BODY_BYTES

from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.local.folder import free_port
from spawnworker.operations import write_queue
from tests.admin.api.harbour import Api, harbour
from tests.servers import eventually

# As JSON text. Each takes the place of every value in BODIES in turn.
ODD_VALUES = [
    *('"a\\u0000b"', '"\\ud800"', '""', '"' + "x" * 300 + '"', '"%s {0} \' \\" \\\\"'),
    *("NaN", "-Infinity", "1e400", "9" * 5000, str(2**63), "-1", "0.5"),
    *("null", "true", "[]", '{"\\ud800\\u0000": 1}', "[" * 200 + "]" * 200),
]
ORIGIN = {"at": [1, 2], "radius": 1}
BODIES = {
    "PUT G/instances/new": {
        "version": 1,
        "seed": 1,
        "difficulty": "calm",
        "time_zone": "UTC",
        "idle_timeout": "1h",
        "origin": ORIGIN,
    },
    "POST I/reports": {
        "added": [{"id": "g-1", "type": "pearl", "scene": "reef", "at": [1, 2], "props": {"a": 1}}],
        "moved": [{"id": "g-1", "place": None, "parent": None}],
        "removed": ["g-1"],
        "by": "Ada",
        "players": {"quay": 1},
        "scene_facts": {"quay": {"a": 1}},
    },
    "POST I/events": {"name": "new_player", "player": {"id": "a", "species": "b"}},
    "POST I/load": {"type": "pearl", "scene": "reef", "count": 1, "props": {"a": 1}},
    "POST I/pause": {"type": "shark", "spawners": ["sharks"]},
    "PUT I/rate": {"rate": 2, "for": "1h", "scene": "quay"},
    "POST G/feed": {"cursors": {"one": "a"}, "limit": 1, "scene": "quay"},
}


def variants(value):
    """The value as JSON text, with each of its parts, and each key, made odd in turn."""
    yield from ODD_VALUES
    if isinstance(value, list):
        rest = "".join(f",{json.dumps(each)}" for each in value[1:])
        yield from (f"[{odd}{rest}]" for odd in variants(value[0]))
    elif isinstance(value, dict):
        for key, part in value.items():
            rest = "".join(f',"{k}":{json.dumps(v)}' for k, v in value.items() if k != key)
            yield from (f'{{"{key}":{odd}{rest}}}' for odd in variants(part))
            yield from (f"{{{odd}:{json.dumps(part)}{rest}}}" for odd in ODD_VALUES[:3])


@pytest.mark.parametrize("line", BODIES)
def test_odd_values_are_taken_or_refused(api, line):
    assert api.send(line, BODIES[line]).status_code < 300
    api.send("DELETE G/instances/new")
    for text in variants(BODIES[line]):
        answer = api.send(line, text)
        assert answer.status_code < 500, text
        if answer.status_code == 201:
            api("GET G/instances/new")
            api("DELETE G/instances/new", expect=204)
    api("GET I/objects"), api("GET I"), api("GET G/audit")


@pytest.mark.parametrize("odd", ["%00", "%ED%A0%80", "%FF", "a%20b", "%27%22%5C", "9" * 300])
def test_odd_paths_and_queries_are_refused(api, odd):
    sound = {"game": api.game, "instance": "one", "spawner": "crabs", "scene": "quay"}
    for route in ROUTES:
        path = route.path.replace("path:", "")
        for name in [*route.in_path, *route.in_query]:
            spoilt = path.replace(f"<{name}>", odd) if name in route.in_path else path
            for part in route.in_path:
                spoilt = spoilt.replace(f"<{part}>", sound.get(part, "1"))
            query = "" if name in route.in_path else f"?{name}={odd}"
            assert api.send(f"{route.method} {spoilt}{query}").status_code < 500


def test_names_and_ids_in_any_script_work(empty):
    api = Api(empty.app, f"гавань-{empty.game}")
    api("PUT G", json.dumps(harbour(api.game), ensure_ascii=False).replace("crabs", "केकड़े"))
    api("PUT G/instances/東京.1", expect=201)
    added = {"id": "g-a/b c?é", "type": "pearl", "scene": "reef"}
    api("POST G/instances/東京.1/reports", {"added": [added]}, headers={"Idempotency-Key": "clé"})

    assert api("GET G/instances/東京.1/spawners/केकड़े")["live"] == 3
    assert api("GET G/instances/東京.1/objects/g-a%2Fb%20c%3F%C3%A9/history")["live"]


@pytest.mark.parametrize(
    "content_type",
    [None, "application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8"],
)
def test_a_body_is_read_whatever_its_content_type(api, content_type):
    body = '\ufeff{"facts": {"sum": "1+1=2&%41"}}\r\n'
    api("POST I/reports", body, content_type=content_type)

    assert api("GET I")["facts"] == {"sum": "1+1=2&%41"}
    assert api("PUT G", json.dumps(harbour(api.game)), content_type=content_type)["changes"] == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"removed": ["a"', "not valid JSON"),
        (b"removed=a", "not valid JSON"),
        (b'{"by": "\xff"}', "UTF-8"),
        (b'{"removed": ["a"], "removed": ["b"]}', "twice"),
        (b'{"remove": ["a"]}', "did you mean 'removed'"),
        (b'{"added": [{"id": "g-1", "typ": "a"}]}', "added[0].typ: unknown key 'typ'; did you"),
        (b'{"removed": "a"}', "removed: expected a list"),
        (b"[]", "expected a mapping"),
        (b"[" * 100_000, "deep"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_body_is_told_its_cause(api, body, cause):
    assert cause in api("POST I/reports", body, expect=422)["detail"]


def test_every_failure_is_a_problem(api):
    for line, status in {"GET /nowhere": 404, "PATCH G": 405, "GET I/spawners/crab": 404}.items():
        answer = api.send(line)
        assert (answer.status_code, answer.mimetype) == (status, "application/problem+json")
        assert answer.json["status"] == status and answer.json["title"] and answer.json["detail"]
    assert "PUT" in api.send("PATCH G").headers["Allow"]


def test_an_unexpected_error_is_a_problem_that_gives_nothing_away(api, monkeypatch):
    monkeypatch.setattr(api.app, "testing", False)
    monkeypatch.setattr(api.backend, "games", None)

    answer = api.app.test_client().get(
        f"/api/v1/games/{api.game}", headers={"Authorization": f"Bearer {api.token}"}
    )
    assert (answer.status_code, answer.json["code"]) == (500, "internal")
    assert "None" not in answer.text


class Unread(io.BytesIO):
    def readinto(self, _):
        raise AssertionError("the body was read")


@pytest.mark.parametrize(
    ("line", "most"), [("PUT G", MOST_FILE_BYTES), ("POST I/reports", MOST_BODY_BYTES)]
)
def test_a_body_that_is_too_long_is_refused_unread(api, line, most):
    said = {"CONTENT_LENGTH": str(most * 2), "wsgi.input": Unread()}
    assert "MB" in api(line, environ_overrides=said, expect=413)["detail"]


def test_a_chunked_body_that_is_too_long_is_not_cut_short(api):
    body = io.BytesIO(b"{}" + b" " * MOST_BODY_BYTES)
    chunked = {"wsgi.input": body, "wsgi.input_terminated": True}
    api("POST I/reports", environ_overrides=chunked, expect=413)


def test_size_limits(api):
    ids, crab = [str(number) for number in range(10_000)], api.ids("crab")[0]
    assert api("POST I/reports", {"removed": ids})["gone"] == ids
    before = api("GET I/objects")

    nested = {"type": "crate", "scene": "reef", "count": 101}
    for line, body, limit in [
        ("POST I/reports", {"removed": ids, "rejected": [crab]}, "10,000"),
        ("POST I/reports", {"updated": [{"id": crab, "props": {"a": "x" * 65_536}}]}, "64 KB"),
        ("POST I/load", nested | {"contains": [{"type": "pearl", "count": 100}]}, "10,000"),
        ("POST I/pause", {"spawners": [[]] * 400_002}, "400,000"),
        ("POST G/feed", {"cursors": dict.fromkeys([*ids, "one"], "")}, "10,000"),
    ]:
        answer = api.send(line, body)
        assert answer.status_code in (413, 422) and limit in answer.json["detail"]
    assert api("GET I/objects") == before


def asks_to_retry(answer, status):
    return answer.status_code == status and int(answer.headers["Retry-After"]) > 0


def test_a_locked_instance_gives_503_and_loses_nothing(api, another_process):
    hasty, report = another_process(lock_timeout_seconds=0.05), {"removed": api.ids("crab")}
    key = {"Idempotency-Key": "again"}
    with api.frozen():
        assert asks_to_retry(hasty.send("POST I/reports", report, headers=key), 503)
        assert len(hasty.ids("crab")) == 3
    assert hasty("POST I/reports", report, headers=key)["removed"] == report["removed"]


def test_a_database_that_is_away_gives_503_without_its_address(api, another_process):
    port = free_port()
    answer = another_process(database_url=f"postgresql://127.0.0.1:{port}/none").send("GET I")
    assert asks_to_retry(answer, 503) and str(port) not in answer.text


def test_a_game_with_too_many_calls_gets_429_and_starves_no_other(
    api, another_process, monkeypatch
):
    monkeypatch.setattr(write_queue, "MOST_OF_A_GAME", 1)
    busy = another_process(pool_size=4, lock_timeout_seconds=60)
    other = Api(busy.app, f"{api.game}-other", api.token)
    with ThreadPoolExecutor(2) as pool, api.frozen():
        call = pool.submit(busy, "POST I/reports", {"facts": {"n": 1}})
        eventually(api.blocked)

        assert asks_to_retry(busy.send("POST I/reports"), 429)
        other("PUT G", harbour(other.game))
    assert call.result() == {"removed": [], "gone": []}


@pytest.mark.parametrize("line", ["POST I/reports", "POST I/pause", "DELETE I"])
def test_callers_of_a_locked_instance_take_one_connection_and_hold_up_no_other(
    api, another_process, line
):
    busy = another_process(pool_size=4, lock_timeout_seconds=60, pool_timeout_seconds=60)
    api("PUT G/instances/two", expect=201)
    with ThreadPoolExecutor(30) as pool, api.frozen():
        calls = [pool.submit(busy.send, line) for _ in range(30)]
        eventually(lambda: api.blocked() and all(call.running() for call in calls))

        busy("POST G/instances/two/reports", {"facts": {"well": True}})
        assert busy("GET G/instances/two")["facts"] == {"well": True}
        assert api.blocked() == 1 and not any(call.done() for call in calls)
    assert {call.result().status_code for call in calls} in ({200}, {204, 404})


def test_more_locked_instances_than_threads_for_them_each_give_503(api, another_process):
    hasty = another_process(pool_size=4, lock_timeout_seconds=0.2)
    names = ["one", "two", "three"]
    for name in names[1:]:
        api(f"PUT G/instances/{name}", expect=201)
    with api.database() as connection:
        connection.execute("SELECT FROM shards FOR UPDATE")
        answer = hasty(
            "POST G/reports", {"reports": [{"instance": n, "report": {}} for n in names]}
        )
    assert [each["problem"]["status"] for each in answer["results"]] == [503] * 3


def test_too_many_waiting_readers_get_429_and_leave_room_for_other_games(api, another_process):
    busy, line = another_process(most_waiters=5), f"GET I/feed?wait=60&cursor={api.cursor()}"
    other = Api(busy.app, f"{api.game}-other", api.token)
    other("PUT G", harbour(other.game))
    other("PUT I", expect=201)
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(busy, line) for _ in range(4)]
        eventually(lambda: busy.waiting == 4)

        assert asks_to_retry(busy.send(line), 429)
        assert other.feed(other.cursor(), wait=0.01)["events"] == []
        busy("POST I/spawners/crabs/despawn")
    assert [len(call.result()["events"]) for call in calls] == [3] * 4

"""The stream, served by a real web process while the test's own process plays beside it."""

import json
import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
from flask import Request
from spawnworker_admin.api import websocket
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from spawnworker.local.folder import free_port
from spawnworker.operations import people
from tests.admin.api.harbour import SCENES
from tests.admin.api.test_feed import Follower, pearls, play
from tests.servers import SPAWNWORKER, eventually, program

PAGE = (Path(__file__).parents[3] / "docs" / "stream.md").read_text()


@contextmanager
def listening(command, port, **options):
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            eventually(answers)
            yield process
        finally:
            process.terminate()


def web_process(settings, port, **options):
    servers = {"DATABASE_URL": settings.database_url, "REDIS_URL": settings.redis_url}
    command = [SPAWNWORKER, "web", f"--port={port}", "--processes=1"]
    return listening(command, port, env=os.environ | servers, **options)


@pytest.fixture(scope="module")
def port(api_settings):
    with web_process(api_settings, port := free_port()):
        yield port


class Line:
    def __init__(self, socket):
        self.socket = socket

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def next(self):
        return json.loads(self.socket.recv(30))

    def ask(self, **message):
        self.send(**message)
        return self.next()

    def results(self, count):
        found = []
        while len(found) < count:
            found += self.next().get("results", [])
        return found

    def close_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            self.next()
        return closed.value.rcvd.code


@pytest.fixture
def open_stream(api, port):
    with ExitStack() as stack:

        def open_stream(query="", token=api.token, game=api.game, port=port):
            url = f"ws://127.0.0.1:{port}/api/v1/games/{game}/stream?{query}"
            headers = {"Authorization": f"Bearer {token}"}
            # The port listens before the process behind it has started.
            opened = connect(url, additional_headers=headers, proxy=None, open_timeout=60)
            return Line(stack.enter_context(opened))

        yield open_stream


def death(crab, key="k", instance="one"):
    return {"instance": instance, "key": key, "report": {"removed": [crab]}}


def test_a_report_gets_its_receipt_and_its_event(api, open_stream):
    line, cursor, crab = open_stream(), api.cursor(), api.ids("crab")[0]
    first = {"from": cursor, "events": [], "cursor": cursor, "more": False}
    assert line.ask(follow={"one": cursor}) == {"feeds": {"one": first}}

    told = line.ask(reports=[death(crab)])
    while len(told) < 2:
        told |= line.next()

    receipt = {"removed": [crab], "gone": []}
    assert told["results"] == [{"instance": "one", "key": "k", "receipt": receipt}]
    assert told["feeds"] == {"one": api.feed(cursor)}


def test_of_many_that_report_a_death_one_wins_and_wins_again(api, open_stream):
    crab, lines = api.ids("crab")[0], [open_stream() for _ in range(4)]
    for number, line in enumerate(lines):
        line.send(reports=[death(crab, str(number))])
    over_http = api("POST I/reports", {"removed": [crab]})
    receipts = [line.results(1)[0]["receipt"] for line in lines]

    assert sum(len(each["removed"]) for each in [*receipts, over_http]) == 1
    again = open_stream()
    again.send(reports=[death(crab, str(number)) for number in range(4)])
    assert [each["receipt"] for each in again.results(4)] == receipts


def test_streams_amid_writes_to_several_shards_lead_to_the_live_objects(api, open_stream):
    pearls(api, 20)
    queries = [{}, {"limit": 1}, *({"scene": scene} for scene in SCENES)]
    followers = [Follower(api, **query) for query in queries]
    lines = [open_stream("&".join(f"{k}={v}" for k, v in query.items())) for query in queries]
    for follower, line in zip(followers, lines, strict=True):
        line.send(follow={"one": follower.cursor})
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seed: play(api, seed, 20), range(3)))
    last = {scene: pearls(api, 1, scene)[0]["id"] for scene in SCENES}

    for follower, line in zip(followers, lines, strict=True):
        while last[follower.query.get("scene", SCENES[-1])] not in follower.objects:
            for event in line.next()["feeds"]["one"]["events"]:
                getattr(follower, event["kind"])(event)
        assert follower.objects == follower.snapshot()[0]


def test_following_ends_with_the_instance_or_on_request(api, open_stream):
    api("PUT G/instances/two", expect=201)
    line, other = open_stream(), api("GET G/instances/two/objects")["cursor"]
    feeds = line.ask(follow={"one": api.cursor(), "two": other, "none": other})["feeds"]
    assert feeds["none"] == {"from": other, "error": "stopped"}
    line.send(unfollow=["one"])
    assert line.ask(follow={"none": ""})["feeds"].keys() == {"none"}

    pearls(api, 1)
    api("DELETE G/instances/two", expect=204)

    assert line.next() == {"feeds": {"two": {"error": "stopped"}}}
    assert line.ask(follow={"one": other}) == {"feeds": {"one": {"from": other, "error": "stale"}}}


def test_a_locked_instance_holds_up_no_other_of_its_stream(api, open_stream):
    api("PUT G/instances/two", expect=201)
    line, crab = open_stream(), api.ids("crab")[0]
    with api.frozen():
        line.send(reports=[death(crab), death(crab, instance="two")])
        assert [each["instance"] for each in line.results(1)] == ["two"]
    assert line.results(1)[0]["receipt"]["removed"] == [crab]


def test_the_token_says_what_a_stream_may_do(api, open_stream):
    crab, cursor = api.ids("crab")[0], api.cursor()
    viewer = open_stream(token=api.acting_as("viewer").token)
    token = people.create_token(api.backend, api.game, "game_server", api.game, instances="t*")
    pod = open_stream(token=token)

    assert viewer.ask(reports=[death(crab)])["results"][0]["problem"]["status"] == 403
    assert pod.ask(reports=[death(crab)])["results"][0]["problem"]["status"] == 403
    assert pod.ask(follow={"one": cursor})["problem"]["status"] == 403
    assert crab in api.ids("crab")


def test_a_revoked_token_gets_no_more_news(api, open_stream):
    line = open_stream(token=api.acting_as("viewer").token)
    line.ask(follow={"one": api.cursor()})
    people.revoke_token(api.backend, people.list_tokens(api.backend)[0].id)
    pearls(api, 1)

    assert line.next()["problem"]["status"] == 401
    assert line.close_code() == 4401


@pytest.mark.parametrize(
    ("options", "status"),
    [({"token": "sw_wrong"}, 401), ({"game": "none"}, 404), ({"query": "sceen=quay"}, 422)],
)
def test_a_refused_handshake_is_a_problem(open_stream, options, status):
    with pytest.raises(InvalidStatus) as refused:
        open_stream(**options)
    assert json.loads(refused.value.response.body)["status"] == status


def test_a_call_that_asks_for_no_websocket_is_refused(api, port):
    url = f"http://127.0.0.1:{port}/api/v1/games/{api.game}/stream"
    for asks in ({}, {"Upgrade": "websocket", "Connection": "upgrade"}):
        headers = {"Authorization": f"Bearer {api.token}", **asks}
        assert httpx.get(url, headers=headers, trust_env=False).json()["status"] == 400


@pytest.mark.parametrize(
    ("spoilt", "status"),
    [
        ({"folow": {}}, 422),
        ({"reports": [{"instance": "one", "report": {}}]}, 422),
        ({"follow": {f"i{number}": "" for number in range(10_001)}}, 413),
    ],
)
def test_a_wrong_message_is_named_and_nothing_in_it_applies(api, open_stream, spoilt, status):
    line, reports = open_stream(), [death(api.ids("crab")[0]), *spoilt.get("reports", [])]

    assert line.ask(**spoilt | {"reports": reports})["problem"]["status"] == status
    assert line.close_code() == 4000 + status
    assert len(api.ids("crab")) == 3


def test_a_message_may_come_in_pieces_but_not_past_16_mb(api, open_stream):
    line = open_stream()
    line.socket.send(['{"follow": ', '{"none": ""}}'])
    assert line.next()["feeds"].keys() == {"none"}
    with pytest.raises(ConnectionClosed):
        line.socket.send(" " * (2**24 + 1))
        line.next()
    assert line.socket.close_code == 1009


def test_a_web_process_that_stops_says_so_and_logs_no_error(api, api_settings, open_stream):
    log = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        web_process(api_settings, port := free_port(), **log) as web,
        httpx.Client(trust_env=False) as idle,
    ):
        line = open_stream(port=port)
        line.ask(follow={"one": api.cursor()})
        idle.get(f"http://127.0.0.1:{port}/readyz")
        web.terminate()
        assert line.close_code() == 1001
        assert '"level": "error"' not in web.stdout.read()


def test_it_works_through_nginx_as_the_manual_sets_it_up(api, open_stream, port, tmp_path):
    outer, (location,) = free_port(), re.findall("```nginx\n(.*?)```", PAGE, re.DOTALL)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
        + "".join(f"{kind}_temp_path .;" for kind in kinds)
        + f"upstream spawnworker {{ server 127.0.0.1:{port}; }}"
        + f"server {{ listen 127.0.0.1:{outer}; {location} }} }}"
    )
    with listening([program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], outer):
        line, crab = open_stream(port=outer), api.ids("crab")[0]
        assert line.ask(reports=[death(crab)])["results"][0]["receipt"]["removed"] == [crab]
        line.ask(follow={"one": api.cursor()})
        (pearl,) = pearls(api, 1)
        assert line.next()["feeds"]["one"]["events"][0]["object"]["id"] == pearl["id"]


@pytest.fixture
def hasty_socket(monkeypatch):
    """A WebSocket with little patience, and the plain socket of its client."""
    monkeypatch.setattr(websocket, "QUIET_SECONDS", 0.02)
    ours, theirs = socket.socketpair()
    handshake = {
        "Upgrade": "websocket",
        "Connection": "upgrade",
        "Sec-WebSocket-Key": "A" * 22 + "==",
        "Sec-WebSocket-Version": "13",
    }
    with ours, theirs:
        environ = {"gunicorn.socket": ours}
        request = Request.from_values(headers=handshake, environ_overrides=environ)
        yield websocket.WebSocket(request, 100), theirs


def test_a_silent_client_is_pinged_and_then_dropped(hasty_socket):
    server, client = hasty_socket
    assert list(server.messages()) == []
    assert client.recv(1000).endswith(b"\x89\x00" * 2)


def test_a_client_that_takes_no_data_is_dropped(hasty_socket):
    server, _ = hasty_socket
    server.send(b" " * 2**24)
    assert not server.is_open

"""`spawnworker up` as a user runs it, with every process real."""

import json
import operator
import os
import re
import shutil
import signal
import stat
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from spawnworker.local import programs
from spawnworker.local.folder import free_port
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.health import health
from spawnworker.store.redis_keys import connect_redis
from tests.servers import Stack, all_ended, eventually, pgbouncer

GAME = """
game: meadow
world:
  types: {wolf: {kind: mob}, coin: {}}
  scenes: {field: {area: {at: [0, 0], radius: 50}}, cave: {}}
spawners:
  wolves: {scene: field, rules: [{type: wolf, keep: 3, respawn: 1s}]}
  boss: {scene: field, rules: [{type: coin, keep: 1, respawn: 1h}]}
"""
INSTANCE = "/games/meadow/instances/one"


@pytest.fixture(scope="module", params=["embedded", "pgbouncer+valkey"])
def up(request, tmp_path_factory):
    """Its data lies under a folder that only its owner may enter, and has a space in its name."""
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o700)
    with ExitStack() as running:
        environment = {}
        if request.param != "embedded":
            database = request.getfixturevalue("servers").new_database("template0")
            pooled = pgbouncer(database, tmp_path_factory.mktemp("pgbouncer"))
            valkey = programs.installed("valkey", "valkey-server") / "bin"
            environment = {"DATABASE_URL": running.enter_context(pooled), "PATH": str(valkey)}
        up = running.enter_context(
            Stack(home / "my data", "--workers", "2", environment=environment)
        )
        up.is_embedded = not environment
        assert ("valkey_version" in connect_redis(up.settings).info()) or up.is_embedded
        up.api.put("/games/meadow", content=GAME).raise_for_status()
        up.api.put(INSTANCE, json={}).raise_for_status()
        yield up


def snapshot(up):
    """None while the servers are down."""
    try:
        answer = up.api.get(f"{INSTANCE}/objects")
    except httpx.TransportError:
        return None
    return answer.json() if answer.is_success else None


def ids(taken, type):
    return {thing["id"] for thing in taken["objects"] if thing["type"] == type}


def kill_a_wolf(up):
    """Returns the snapshot from before."""
    before = eventually(lambda: (taken := snapshot(up)) and len(ids(taken, "wolf")) == 3 and taken)
    victim = min(ids(before, "wolf"))
    assert up.api.post(f"{INSTANCE}/reports", json={"removed": [victim]}).json()["removed"]
    return before


def assert_it_comes_back_once(up, before):
    """Reads only the feed, so that it takes a worker to bring the wolf back."""
    events = []

    def respawned():
        try:
            answer = up.api.get(f"{INSTANCE}/feed", params={"cursor": before["cursor"]})
        except httpx.TransportError:
            return False
        assert answer.status_code in (200, 503)
        events[:] = answer.json().get("events", ())
        return len(events) >= 2

    eventually(respawned)
    assert [event["kind"] for event in events] == ["removed", "spawned"]
    survivors = ids(before, "wolf") - {events[0]["id"]}
    assert ids(eventually(lambda: snapshot(up)), "wolf") == survivors | {events[1]["object"]["id"]}


def test_the_env_file_is_private_and_has_the_four_settings(up):
    assert list(up.env) == ["DATABASE_URL", "REDIS_URL", "SPAWNWORKER_URL", "SPAWNWORKER_TOKEN"]
    for private in ("env", "secrets.json", "redis.conf"):
        assert stat.S_IMODE((up.data / private).stat().st_mode) == 0o600
    assert health(Backend(up.settings)).workers == 2


def test_no_secret_is_printed_logged_or_on_a_command_line(up):
    commands = [" ".join(each.cmdline()) for each in psutil.Process(up.process.pid).children()]
    seen = " ".join([up.output, *commands, *(log.read_text() for log in up.data.glob("logs/*"))])
    passwords = re.findall(r":(\w+)@", f"{up.env['DATABASE_URL']} {up.env['REDIS_URL']}")
    assert [secret in seen for secret in (*passwords, up.token)] == [False] * 3


def test_the_printed_link_signs_in(up):
    link = re.search(r"http\S+/sign-in/\S+", up.output)[0]
    answer = httpx.post(link, headers={"Sec-Fetch-Site": "same-origin"}, trust_env=False)
    assert (answer.status_code, answer.headers["Location"]) == (303, "/")


def test_a_second_up_on_the_folder_or_the_port_is_refused(up, tmp_path):
    same_folder = up.run("up", "--data", up.data, "--port", free_port())
    assert same_folder.returncode == 1 and "already running" in same_folder.stderr
    same_port = up.run("up", "--data", tmp_path, "--port", up.port)
    assert same_port.returncode == 1 and f"Port {up.port} is already in use" in same_port.stderr
    assert (up.data / "env").exists() and snapshot(up)


def test_a_death_comes_back(up):
    assert_it_comes_back_once(up, kill_a_wolf(up))


def test_spawning_goes_on_when_redis_is_emptied(up):
    before = kill_a_wolf(up)
    connect_redis(up.settings).flushall()
    assert_it_comes_back_once(up, before)


def test_spawning_goes_on_beside_a_frozen_worker_process(up):
    frozen = up.child("worker").children()[0]
    frozen.suspend()
    try:
        assert_it_comes_back_once(up, kill_a_wolf(up))
    finally:
        frozen.resume()


def test_metrics_tell_of_all_processes(up):
    def counted():
        text = httpx.get(f"{up.url}/metrics", trust_env=False).text
        found = dict(re.findall(r"^spawnworker_(\w+) (\S+)$", text, re.MULTILINE))
        names = ("objects_spawned_total", "lateness_seconds_count", "feed_lag_seconds_count")
        return [float(found[name]) for name in names]

    before = counted()
    assert_it_comes_back_once(up, kill_a_wolf(up))
    eventually(lambda: all(map(operator.gt, counted(), before)))


def test_the_doctor_and_the_probe_find_nothing_wrong(up):
    doctor = up.run("doctor", "--json")
    results = {each["check"]: each["result"] for each in json.loads(doctor.stdout)["findings"]}
    assert [results[check] for check in ("postgres", "schema", "redis", "spawning")] == ["ok"] * 4
    assert (doctor.returncode, up.run("probe").returncode) == (0, 0)


@pytest.mark.parametrize("names", [("redis", "postgres"), ("beat", "worker", "web")], ids="+".join)
def test_whatever_is_killed_is_started_again(up, names):
    before = kill_a_wolf(up)
    names = [name for name in names if up.is_embedded or name != "postgres"]
    for name in names:
        up.child(name).kill()
    assert_it_comes_back_once(up, before)
    eventually(lambda: all(f"{name} ended" in up.output for name in names))
    eventually(lambda: snapshot(up) and not health(Backend(up.settings)).trouble)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_stopping_leaves_no_process_and_starting_again_loses_nothing(up, how, monkeypatch):
    coins = ids(snapshot(up), "coin")
    before, env = kill_a_wolf(up), up.env
    family = psutil.Process(up.process.pid).children(recursive=True)
    with closing(HTTPConnection("127.0.0.1", up.port)) as waiting:
        # Over a connection that has been accepted, for a scene in which nothing will happen.
        waiting.request("GET", "/healthz")
        waiting.getresponse().read()
        feed = f"/api/v1{INSTANCE}/feed?cursor={before['cursor']}&scene=cave&wait=60"
        waiting.request("GET", feed, headers=up.api.headers)
        os.kill(up.process.pid, how)
        assert json.load(waiting.getresponse())["events"] == []
    assert up.process.wait(90) == (0 if how == signal.SIGINT else -how)
    eventually(lambda: all_ended(family))
    assert "Traceback" not in up.output
    assert "graceful timeout" not in (up.data / "logs/web.log").read_text()

    for name, value in env.items():  # as in a terminal that had loaded the env file
        monkeypatch.setenv(name, value)
    up.data = shutil.copytree(up.data, up.data.with_name(f"copy after {how.name}"))  # a backup
    up.start()
    assert up.token == env["SPAWNWORKER_TOKEN"]
    assert_it_comes_back_once(up, before)
    assert ids(snapshot(up), "coin") == coins

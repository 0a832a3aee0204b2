"""Data outlives releases and servers: each release's sample opens whole, also from a backup."""

import subprocess
from importlib.metadata import version

import pytest

from spawnworker.local.programs import postgres_folder
from spawnworker.operations import people
from tests.store import frontier
from tests.store.sample import KEY, SAMPLES, USER, Player, load, read

RELEASES = sorted(path.name.removesuffix(".json.xz") for path in SAMPLES.glob("*.json.xz"))


@pytest.fixture
def empty(servers, settings):
    return lambda: settings.model_copy(update={"database_url": servers.new_database("template0")})


def opened(release, settings):
    sample = read(SAMPLES / f"{release}.json.xz")
    load(sample, settings)
    return sample, Player(settings, sample["now"], sample["token"])


def as_far_as(old, new):
    """`new` without the keys that a later release has added, and with the old sentences."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: old[key] if key == "text" else as_far_as(old[key], new[key]) for key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def assert_whole(sample, player):
    for path, answer in sample["answers"].items():
        assert as_far_as(answer, player.call(f"GET {path}")) == answer, path
    report = sample["report"]
    assert player.call(report["request"], report["body"], headers=KEY) == report["answer"]
    assert people.sign_in(player.backend, *USER, "192.0.2.1")


def assert_plays_on(sample, player):
    """Game servers follow on from cursors that they took before the sample was stored."""
    has_frontier = frontier.INSTANCE in sample["first_snapshots"]  # since 0.2.0
    player.wait(270, step=30)
    if has_frontier:
        frontier.assert_held(player)
    player.wait(90, step=30)
    if has_frontier:
        frontier.assert_played_on(player)
    for instance, first in sample["first_snapshots"].items():
        live = {each["id"] for each in first["objects"]}
        feed = player.call(f"GET {instance}/feed?cursor={first['cursor']}&limit=10000")
        for event in feed["events"]:
            if event["kind"] == "spawned":
                assert event["object"]["id"] not in live
                live.add(event["object"]["id"])
            elif event["kind"] == "removed":
                live.remove(event["id"])
        assert live == {each["id"] for each in player.call(f"GET {instance}/objects")["objects"]}
    # The boss was dead in the sample, with hours left on its timer.
    boss = "/games/kraken-season/instances/test-1/spawners/kraken"
    assert (sample["answers"][boss]["live"], player.call(f"GET {boss}")["live"]) == (0, 1)
    player.call("PUT /games/ice-station/instances/new", {})


def test_this_release_has_a_sample():
    assert version("spawnworker") in RELEASES, "Run `make sample`."


@pytest.mark.parametrize("release", RELEASES)
def test_a_sample_opens_whole_and_plays_on(empty, release):
    sample, player = opened(release, empty())
    assert_whole(sample, player)
    assert_plays_on(sample, player)


def test_a_backup_is_restored_as_the_manual_says(empty, tmp_path):
    sample, original = opened(version("spawnworker"), empty())
    programs, backup, settings = postgres_folder(None, {}), tmp_path / "backup", empty()
    source = original.backend.settings.database_url
    subprocess.run([programs / "pg_dump", "--format=custom", "--file", backup, source], check=True)
    instance = "/games/kraken-season/instances/test-1"
    original.wait(30, step=30)
    later = original.call(f"GET {instance}/objects")["cursor"]

    options = ["--single-transaction", "--no-owner", "--dbname", settings.database_url]
    subprocess.run([programs / "pg_restore", *options, backup], check=True)

    restored = Player(settings, sample["now"], sample["token"])
    assert_whole(sample, restored)
    assert_plays_on(sample, restored)
    answer = restored.call("POST /games/kraken-season/feed", {"cursors": {"test-1": later}})
    assert answer["feeds"] == {"test-1": {"error": "stale"}}

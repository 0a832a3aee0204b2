import json
import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from spawnworker_admin.app import create_app

from spawnworker.local.folder import free_port
from spawnworker.operations import people
from spawnworker.operations.running.due_work import Outcome
from spawnworker.operations.upkeep.meter import Meter
from spawnworker.store.redis_keys import COUNTS, connect_redis
from tests.servers import eventually

ROOT = Path(__file__).parents[2]
GAME = """
game: NAME
world: {types: {coin: {}}, scenes: {park: {area: {at: [0, 0]}}}}
spawners: {coins: {scene: park, rules: [{type: coin, keep: 3}]}}
"""


@pytest.fixture
def fleet(own_backend):
    """The settings of a fleet whose Redis no other test's web application counts in."""
    settings = own_backend.settings
    settings = settings.model_copy(update={"redis_url": settings.redis_url[:-1] + "9"})
    connect_redis(settings).flushdb()
    return settings


@pytest.fixture
def admin(own_backend, fleet):
    """A token, in a fleet where two games run."""
    token, client = (
        people.create_token(own_backend, "all", "admin"),
        create_app(fleet).test_client(),
    )
    for game in ("alpha", "beta"):
        path = f"/api/v1/games/{game}"
        client.put(path, data=GAME.replace("NAME", game), headers=bearing(token))
        client.put(f"{path}/instances/secret-shard", json={}, headers=bearing(token))
    return token


def bearing(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def scrape(settings, token=None):
    """Each sample by its name and its labels' values, from a web process of its own."""
    answer = create_app(settings).test_client().get("/metrics", headers=bearing(token))
    assert answer.status_code == 200
    return {
        " ".join([sample.name.removeprefix("spawnworker_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_the_counts_of_all_processes_add_up(fleet):
    for lateness in ([0, 100], [101, 500_000]):
        meter = Meter(connect_redis(fleet))
        meter.worked(Outcome(runs={"spawned": 2}, spawned=6, removed=1, lateness=lateness))
        meter.flush()
    wanted = {
        "runs_total spawned": 4,
        "runs_total error": 0,
        "objects_spawned_total": 12,
        "objects_removed_total": 2,
        "lateness_seconds_bucket 0.025": 1,
        "lateness_seconds_bucket 0.1": 2,
        "lateness_seconds_bucket 120.0": 3,
        "lateness_seconds_count": 4,
        "lateness_seconds_sum": 500.201,
    }
    assert wanted.items() <= scrape(fleet).items()


def test_counts_wait_for_redis_to_take_them(fleet):
    redis = connect_redis(fleet)
    meter = Meter(redis)
    redis.set(redis.key(COUNTS), "no hash")
    meter.worked(Outcome(spawned=5))
    meter.flush()
    redis.flushdb()
    meter.worked(Outcome(spawned=1))
    eventually(lambda: scrape(fleet)["objects_spawned_total"] == 6)


def test_responses_are_counted_but_not_those_to_probes(fleet):
    client = create_app(fleet).test_client()
    assert client.get("/metrics", headers=bearing("sw_wrong")).status_code == 401
    assert client.get("/api/v1/games").status_code == 401
    assert eventually(lambda: scrape(fleet).get("responses_total 401")) == 1


def test_games_are_told_only_to_a_token_that_sees_them(own_backend, fleet, admin):
    def of_games(token):
        found = scrape(fleet, token)
        assert "secret-shard" not in str(found)
        return {key: value for key, value in found.items() if re.search("alpha|beta", key)}

    alpha = {"objects alpha": 3, "instances alpha": 1, "troubled_instances alpha": 0}
    assert of_games(None) == {}
    assert of_games(people.create_token(own_backend, "one", "viewer", "alpha")) == alpha
    assert of_games(admin).items() > {**alpha, "objects beta": 3}.items()


@pytest.mark.parametrize(
    ("setting", "url", "up", "unknown"),
    [
        ("database_url", "postgresql://127.0.0.1:{}/none", (0, 1), "overdue_shards"),
        ("redis_url", "redis://127.0.0.1:{}", (1, 0), "beat_up"),
    ],
)
def test_a_server_that_is_down_is_reported(fleet, admin, setting, url, up, unknown):
    broken = fleet.model_copy(update={setting: url.format(free_port())})
    found = scrape(broken, admin)
    assert (found["postgres_up"], found["redis_up"]) == up
    assert unknown not in found and unknown in scrape(fleet)
    client = create_app(broken).test_client()
    assert client.get("/healthz").status_code == 200
    assert client.get("/readyz").status_code == (200 if up[0] else 503)


def test_queries_and_the_manual_name_the_metrics_that_are_served(fleet, admin):
    def named_in(text):
        return set(re.findall(r"\bspawnworker_(\w+?)(?:_bucket|_count|_sum)?\b", text))

    served = named_in(" ".join(f"spawnworker_{key}" for key in scrape(fleet, admin)))
    dashboard = json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    assert named_in(" ".join(queries)) == served
    assert named_in((ROOT / "docs/monitoring.md").read_text()) == served
    for file in ("monitoring/alerts.yaml", "helm/spawnworker/templates/autoscaling.yaml"):
        assert set() < named_in((ROOT / "deploy" / file).read_text()) <= served

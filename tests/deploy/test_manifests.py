"""Each file in deploy/ passes its own tool's validator, and runs commands that exist."""

import json
import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import click
import pytest
import yaml

from spawnworker.cli import main
from spawnworker.local.programs import installed
from spawnworker.settings import load_settings
from tests.servers import SPAWNWORKER, program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm/spawnworker"
REQUIRED = ["image.repository=example/spawnworker", "existingSecret=spawnworker"]
OPTIONAL = [
    "worker.autoscaling.enabled=true",
    "worker.autoscaling.prometheusUrl=http://prometheus",
    "serviceMonitor.enabled=true",
    "serviceMonitor.tokenKey=METRICS_TOKEN",
    "env.SPAWNWORKER_POOL_SIZE=5",
]


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def parsed(arguments):
    """The name of the `spawnworker` command. Raises if it would not take these arguments."""
    name, command, rest = main.resolve_command(click.Context(main), arguments)
    command.make_context(name, rest)
    return name


def helm(verb, values, *options):
    program = installed("helm", "kubernetes-helm") / "bin/helm"
    return output_of(
        program, *verb.split(), CHART, *options, *(f"--set={value}" for value in values)
    )


@pytest.mark.parametrize("values", [REQUIRED, REQUIRED + OPTIONAL], ids=["least", "most"])
def test_the_chart(values):
    helm("lint --strict", values)
    manifests = list(yaml.safe_load_all(helm("template game", values)))
    specs = {(each["kind"], each["metadata"]["name"]): each["spec"] for each in manifests}

    for role in ("migrate", "web", "worker", "beat"):
        pod = specs["Job" if role == "migrate" else "Deployment", f"game-{role}"]["template"]
        [container] = pod["spec"]["containers"]
        assert parsed(container["args"]) == role
        assert container["image"] == f"example/spawnworker:{version('spawnworker')}"
        if role != "migrate":
            budget = specs["PodDisruptionBudget", f"game-{role}"]
            assert budget["selector"]["matchLabels"] == pod["metadata"]["labels"]
        if role == "web":
            assert specs["Service", "game-web"]["selector"] == pod["metadata"]["labels"]
        if role == "worker":
            assert parsed(container["livenessProbe"]["exec"]["command"][1:]) == "probe"
    assert specs["Deployment", "game-beat"]["replicas"] == 2
    # An upgrade must not put back the number of workers that the autoscaler has chosen.
    scaled = ("ScaledObject", "game-worker") in specs
    assert scaled == (values != REQUIRED) != ("replicas" in specs["Deployment", "game-worker"])


def test_the_chart_writes_large_numbers_in_full(tmp_path):
    values = {
        "image": {"tag": 20270104},
        "env": {"LARGE": 1_000_000, "PART": 0.5, "ON": True, "TEXT": "1e+06"},
        "worker": {"autoscaling": {"overdueShardsPerPod": 2_000_000}},
    }
    (tmp_path / "values").write_text(json.dumps(values))
    rendered = helm("template game", REQUIRED + OPTIONAL, "--values", tmp_path / "values")
    for text in ("spawnworker:20270104", '"1000000"', '"0.5"', '"true"', '"1e+06"', '"2000000"'):
        assert text in rendered


def test_the_chart_names_a_missing_value():
    with pytest.raises(AssertionError, match="Set existingSecret"):
        helm("template game", REQUIRED[:1])


def test_compose(monkeypatch):
    compose = installed("compose", "docker-compose") / "bin/docker-compose"
    command = [compose, "--file", DEPLOY / "compose.yaml", "--env-file", os.devnull, "config"]
    with pytest.raises(AssertionError, match=r"set it in deploy/\.env"):
        output_of(*command, env={})
    secrets = {"POSTGRES_PASSWORD": "a", "SPAWNWORKER_SECRET_KEY": "s" * 32}
    services = json.loads(output_of(*command, "--format=json", env=secrets))["services"]

    for role in ("migrate", "web", "worker", "beat"):
        assert parsed(services[role]["command"]) == role
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    # Two that build one tag at once can collide, and a pull would fetch a stranger's image.
    own = {name: each for name, each in services.items() if each["image"] == "spawnworker"}
    assert [name for name, each in own.items() if "build" in each] == ["migrate"]
    assert {each["pull_policy"] for each in own.values()} == {"build", "never"}
    for name, value in services["web"]["environment"].items():
        monkeypatch.setenv(name, value)
    assert load_settings().secret_key


def test_the_systemd_units(tmp_path):
    for unit in (DEPLOY / "systemd").iterdir():
        here = unit.read_text().replace("/opt/spawnworker/bin/spawnworker", f'"{SPAWNWORKER}"')
        (tmp_path / unit.name).write_text(here)
    units = [tmp_path / "spawnworker-migrate.service", tmp_path / "spawnworker@worker.service"]
    verify = [program("systemd-analyze"), "verify", *units]
    result = subprocess.run(verify, capture_output=True, text=True)
    assert result.returncode == 0 and "spawnworker" not in result.stderr, result.stderr


def test_the_image_runs_the_web_server_as_no_root():
    instructions = dict(re.findall(r"^([A-Z]+) (.*)", (DEPLOY / "Dockerfile").read_text(), re.M))
    assert int(instructions["USER"].partition(":")[0]) > 0  # Kubernetes can check only a number
    assert parsed(json.loads(instructions["CMD"])) == "web"


def test_the_alerts():
    output_of(program("promtool"), "test", "rules", Path(__file__).with_name("alert_cases.yaml"))


def test_every_alert_has_a_case_and_a_remedy():
    def alerts_in(path):
        return set(re.findall(r"\bSpawnworker[A-Z]\w+", path.read_text()))

    cases, manual = Path(__file__).with_name("alert_cases.yaml"), ROOT / "docs/monitoring.md"
    assert alerts_in(DEPLOY / "monitoring/alerts.yaml") == alerts_in(cases) == alerts_in(manual)


def test_the_dashboards_queries_parse(tmp_path):
    dashboard = (DEPLOY / "monitoring/dashboard.json").read_text()
    panels = json.loads(dashboard.replace("$__rate_interval", "1m"))["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query_{number}", "expr": expr} for number, expr in enumerate(queries)]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    output_of(program("promtool"), "check", "rules", tmp_path / "rules")

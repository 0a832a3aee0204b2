import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from spawnworker.cli import main

ROOT = Path(__file__).parents[2]
COINS = "coins: {when: {every: 10m}, lifetime: 25m, rules: [{type: coin}]}"


def test_it_covers_from_its_start_up_to_but_not_including_its_end(simulator):
    simulator.game(COINS, "world: {scenes: {town: {initial: [{type: gem}]}}}")
    assert simulator.story("--for 30m") == (
        "08:00 +gem, 08:00 +coin, 08:10 +coin, 08:20 +coin, 08:25 -coin"
    )


@pytest.mark.parametrize(
    ("start", "first"),
    [
        ("2027-07-01", "2027-06-30T22:00"),
        ("2027-01-04T08:00", "2027-01-04T07:00"),
        ("2027-01-04t08:00:00z", "2027-01-04T08:00"),
        ("2027-01-04T08:00-05:00", "2027-01-04T13:00"),
    ],
)
def test_a_start_is_local_unless_it_has_an_offset(simulator, start, first):
    simulator.game(COINS, "time_zone: Europe/Vienna")
    assert simulator.events(f"--for 1s --start {start}")[0]["time"] == f"{first}:00.000Z"


def test_the_same_seed_gives_the_same_output_in_any_process(simulator):
    simulator.game("s: {when: {every: 1m-9m}, rules: [{pick: [{type: coin}, {type: gem}]}]}")
    command = "-m spawnworker simulate game.json --start 2027-01-04T08:00Z --seed 5 --events"
    elsewhere = subprocess.check_output([sys.executable, *command.split()], text=True)
    assert elsewhere == simulator.output("--seed 5 --events") != simulator.output("--events")


def test_the_summary_counts_by_spawner_and_by_type(simulator):
    simulator.game(
        COINS + "\nboss: {rules: [{type: wolf, keep: 1, respawn: 1h, contains: [{type: coin}]}]}"
    )
    summary = simulator.summary("--for 30m", "- {after: 5m, remove: {type: wolf}}")
    assert [[*each.values()][:5] for each in summary["spawners"]] == [
        ["boss", "park", 1, 1, 0],
        ["coins", "park", 3, 3, 2],
    ]
    assert summary["spawners"][0]["why"]["changes_at"] == "2027-01-04T09:05:00.000Z"
    counts = {"spawned": 4, "given": 0, "taken": 1, "expired": 1, "despawned": 0, "live": 2}
    assert summary["types"][0] == {"type": "coin", **counts, "peak": 3}


@pytest.mark.parametrize(
    ("keys", "option"),
    [
        ("only_while: [{difficulty: hard}]", "--difficulty hard"),
        ("only_while: [{players_at_least: 3}]", "--players 3"),
        ("only_while: [{fact: storm}]", "--fact storm=true"),
        ("only_while: [{scene_fact: bait, above: 1}]", "--scene-fact park:bait=2"),
        ("only_instances: [eu-*]", "--instance eu-1"),
    ],
)
def test_options_describe_the_instance(simulator, keys, option):
    simulator.game(f"s: {{when: {{once_after: 1h}}, {keys}, rules: [{{type: coin}}]}}")
    assert (simulator.story(), simulator.story(option)) == ("", "09:00 +coin")


def test_players_take_a_number_or_a_share_each_minute(simulator):
    simulator.game(
        "s: {rules: [{type: coin, keep: 9, respawn: 0s}, {type: gem, keep: 5, respawn: 0s}]}"
    )
    coin, gem = simulator.summary("--for 1001m --take coin=2 --take gem=5%")["types"]
    assert coin["taken"] == 2000
    assert gem["taken"] == pytest.approx(250, rel=0.2)


def test_a_long_simulation_forgets_none_of_its_living_objects(simulator):
    simulator.game("""
        busy: {when: {every: 1m}, lifetime: 1m, rules: [{type: coin, count: 50}]}
        old: {lifetime: 100m, rules: [{type: gem}]}
    """)
    coin, gem = simulator.summary("--for 2h")["types"]
    assert (coin["spawned"], coin["live"], gem["expired"]) == (6000, 50, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--for 24", "unit"),
        ("--for 0s", "--for"),
        ("--start noon", "such as 2027-01-04T08:00"),
        ("--start 0001-01-01", "year"),
        ("--difficulty hrad", "did you mean 'hard'"),
        ("--fact storm", "is not NAME=VALUE"),
        ("--fact storm=[1]", "facts.storm: expected text"),
        ("--scene-fact prak:a=1", "did you mean 'park'"),
        ("--take cion=3", "did you mean 'coin'"),
        ("--take coin=120%", "from 0% to 100%"),
        ("--take coin", "coin=3"),
        ("--script none.yaml", "none.yaml"),
        ("--report game.json", "must end in .html"),
        ("--report none/a.html", "no folder none"),
    ],
)
def test_a_wrong_option_is_named(simulator, options, cause):
    simulator.game(COINS)
    assert cause in simulator.error(options)


def test_a_wrong_game_file_gets_its_line(simulator):
    Path("game.json").write_text('{"game": "a",\n"spawner": {}}')
    assert "game.json:2" in simulator.error()


def test_a_game_without_spawners_is_no_error(simulator):
    Path("game.json").write_text('{"game": "bare"}')
    assert "0 events" in simulator.output("--report a.html")


def test_the_reference_games_run_as_they_are(shared):
    for path in sorted((shared / "examples").glob("*.yaml")):
        result = CliRunner().invoke(main, ["simulate", str(path), "--take", "1%", "--json"])
        codes = {each["why"]["code"] for each in json.loads(result.stdout)["spawners"]}
        assert codes
        assert not codes & {"error", "missing", "late", "no_location"}


def test_the_manual_shows_what_the_commands_print(simulator):
    page = (ROOT / "docs" / "simulating.md").read_text()
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", page, re.S):
        Path(name).write_text(text)
    sessions = re.findall(r"```console\n\$ spawnworker (.*?)\n(.*?)```", page, re.S)
    assert len(sessions) >= 3
    for command, shown in sessions:
        result = CliRunner().invoke(main, shlex.split(command))
        assert result.exit_code == 0
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        assert re.fullmatch(pattern, result.output.strip(), re.S), result.output

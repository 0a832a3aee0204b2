import json
import re
from datetime import datetime

import pytest


def states(terminal, *options):
    spawners = terminal.json("status GAME one", *options)["spawners"]
    return {each["name"]: each["why"]["code"] for each in spawners}


def ids(terminal, type):
    return [each["id"] for each in terminal.json("objects GAME one --type", type)["objects"]]


def test_an_instance_starts_with_every_option(remote, farm_file):
    remote("apply", farm_file)
    view = remote.json(
        "instance start GAME 7 --version 1 --seed 5 --fact rain=true --fact wind=north "
        "--scene-fact yard:mud=2 --players yard=6 --origin 1,2 --radius 3 "
        "--time-zone Asia/Tokyo --idle-timeout 1h"
    )
    assert (view["seed"], view["time_zone"], view["idle_timeout"]) == (5, "Asia/Tokyo", "1h")
    assert view["origin"] == {"at": [1, 2], "radius": 3}

    shown = remote("instance show GAME 7")
    assert "Facts: rain=true, wind=north\n" in shown
    assert re.search(r"^yard +6 +5 +mud=2$", shown, re.M)
    assert re.search(r"^7 +8 +1 ", remote("status GAME"), re.M)

    assert "seed 5" in remote.error("instance start GAME 7 --seed 6")
    remote("instance stop GAME 7")
    assert remote.json("instance list GAME") == {"instances": []}


def test_status_and_its_filters(running):
    output = running("status GAME one")
    assert re.search(r"^hens +yard +3 +3 +- +full ", output, re.M)
    assert "4 spawners with 4 live objects: 2 full, " in output

    assert states(running, "--reason", "condition") == {"market": "condition"}
    assert list(states(running, "--type", "basket")) == ["market", "welcome"]
    assert states(running, "--scene", "barn") == {}


def test_why_shows_the_condition_and_the_value_found(running):
    running("report GAME one --players yard=2")
    output = running("why GAME one market")
    assert output.startswith("condition: ")
    assert re.search(r"5 players.* +no +.*2", output)


def test_a_boss_is_found_by_the_name_that_players_see(remote, farm_file):
    game = json.loads(farm_file.read_text())
    game["world"]["types"]["rooster"]["name"] = "Old Chanticleer"
    game["spawners"]["hens"]["rules"] += [{"type": "hen", "keep": 1}] * 2
    farm_file.write_text(json.dumps(game))
    remote("apply", farm_file)
    remote("instance start GAME one")

    assert states(remote, "--search", "old CHANTICLEER") == {"rooster": "full"}
    assert remote("spawners GAME --search chanticleer").splitlines()[1].startswith("rooster ")
    assert "--search" in remote.run("status GAME one --type", "Old Chanticleer").stderr
    assert remote.error("why GAME one", "Old Chanticleer").endswith("Ask about: rooster\n")
    assert remote.error("why GAME one basket").endswith("Ask about: market, welcome\n")
    assert "'two'" in remote.error("why GAME two rooster")
    assert re.findall(r"^hen +(\d+) +(\d+)", remote("why GAME one hens"), re.M) == [("5", "5")]


def test_pause_and_resume_one_some_or_all(running):
    assert running("pause GAME one hens") == "Paused hens.\n"
    assert running("pause GAME one --type basket") == "Paused 2 spawners.\n"
    assert list(states(running, "--reason", "paused")) == ["hens", "market", "welcome"]

    assert running("resume GAME one --scene barn") == "Resumed 0 spawners.\n"
    assert running("resume GAME one") == "Resumed 3 spawners.\n"
    assert "not both" in running.error("pause GAME one hens --scene yard")


@pytest.mark.parametrize(
    "refill", ["run GAME one hens", "repopulate GAME one yard", "repop GAME one yard"]
)
def test_despawn_and_refill(running, refill):
    assert running("despawn GAME one hens") == "Removed 3 objects.\n"
    assert ids(running, "hen") == []

    output = running(refill)
    assert output.count(" hen ") == output.count("   egg ") == 3
    assert running(refill).startswith("Placed nothing. ")


def test_load(running):
    placed = running.json("load GAME one egg --scene barn --count 2 --at 1,2 --prop size=3")
    assert [(each["at"], each["props"]) for each in placed["objects"]] == [
        ([1, 2], {"size": 3})
    ] * 2

    rule = "{type: basket, contains: [{type: egg}]}"
    (gift,) = running.json("load GAME one --player ada", rule)["objects"]
    assert [each["type"] for each in gift["contents"]] == ["egg"]


def test_a_timer_is_moved(running):
    hen = ids(running, "hen")[0]
    running("report GAME one --removed", hen)
    running("timer GAME one hens --at 2100-01-01T00:00Z")
    (timer,) = running.json("why GAME one hens")["timers"]
    assert (timer["due_at"], timer["lost"]) == ("2100-01-01T00:00:00.000Z", hen)

    running("timer GAME one hens --in 0s", timer["id"])
    assert len(ids(running, "hen")) == 3


def test_rates_for_a_game_and_for_an_instance(running):
    running("rate GAME 2 --for 1h")
    running("rate GAME one 3x --for 1h --scene barn")
    rates = running.json("instance show GAME one")["rates"]
    assert {(each["rate"], each["scene"]) for each in rates} == {(2, None), (3, "barn")}
    assert "2 times its usual rate" in running("why GAME one hens")

    running("rate GAME off")
    running("rate GAME one off --scene barn")
    assert running.json("instance show GAME one")["rates"] == []


def test_a_removal_is_won_once_and_is_in_the_history(running):
    hen = ids(running, "hen")[0]
    assert running("report GAME one --by Ada --removed", hen) == "Removed 1 object.\n"
    assert f"unknown: {hen}" in running("report GAME one --removed", hen)

    output = running("history GAME one", hen)
    assert output.startswith(f"hen {hen} is gone.")
    assert re.search(r"spawned +spawner hens, run \d.*\n.*removed +reported, by Ada", output)


def test_props_are_updated(running):
    (rooster,) = ids(running, "rooster")
    running(f"report GAME one --prop {rooster}:health=40 --prop {rooster}:mood=cross")
    props = running.json("history GAME one", rooster)["object"]["props"]
    assert props == {"health": 40, "mood": "cross"}


def test_an_event_shows_what_it_gave(running):
    output = running("event GAME one new_player --player ada --species human")
    assert [row.split()[1] for row in output.splitlines()[1:-1]] == ["basket", "egg", "egg"]


def test_watch_filters_and_prints_json_lines(running):
    lines = running("watch GAME one --existing --type hen --count 3 --json").splitlines()
    events = [json.loads(line) for line in lines]
    assert {event["object"]["id"] for event in events} == set(ids(running, "hen"))
    assert all(datetime.fromisoformat(event["time"]) for event in events)

    line = running("watch GAME one --existing --spawner rooster --count 1")
    assert re.fullmatch(r"\d\d:\d\d:\d\d  spawned +rooster \S+  yard \([\d.]+, [\d.]+\)\n", line)


def test_facts_stay_text_in_a_terminal(running):
    running("report GAME one --fact", "motto=[red]\x1b[2J")
    assert r"motto=[red]\x1b[2J" in running("instance show GAME one")


def test_mistakes_name_their_cause(running):
    for command, cause in {
        "status nowhere": "nowhere",
        "status GAME two": "two",
        "watch GAME two": "two",
        "why GAME one hans": "hans",
        "instance stop GAME ..": "not a name",
        "instance start GAME two --fact rain": "NAME=VALUE",
        "instance start GAME two --fact a=1 --fact a=2": "twice",
        "instance start GAME two --scene-fact mud=1": "SCENE:NAME=VALUE",
        "instance start GAME two --players yard=many": "many",
        "instance start GAME two --radius 3": "--radius",
        "instance start GAME two --idle-timeout 5": "no unit",
        "load GAME one egg": "--scene or --player",
        "load GAME one egs --scene yard": "egs",
        "load GAME one {type: --scene yard": "RULE",
        "load GAME one egg --scene yard --at 1,2 --radius nan": "JSON",
        "timer GAME one hens --in 5": "no unit",
        "timer GAME one hens --in 5m": "no running timer",
        "timer GAME one market --at 0001-01-01": "--at",
        "rate GAME 2": "--for",
        "rate GAME one": "a number or `off`",
        "report GAME one": "nothing to report",
    }.items():
        assert cause in running.error(command), command

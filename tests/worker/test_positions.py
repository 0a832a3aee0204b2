"""Players' positions through outages, stops and races."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from spawnworker.definition import check_document
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.operations import games
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import instances
from spawnworker.operations.running.write_instance import Call, perform
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.store.bulk import run
from spawnworker.store.database import NOW, ask, transaction
from spawnworker.store.idleness import attend
from spawnworker.store.positions import positions
from tests.servers import eventually

SCENES = ("north", "east", "west")  # each in a shard of its own
HERE = ("isle", "one")


@pytest.fixture
def isle(fleet):
    scenes = {scene: {"area": {"at": [0, 0], "radius": 50}} for scene in SCENES}
    document = {"game": "isle", "shards": 3, "world": {"types": {"coin": {}}, "scenes": scenes}}
    games.apply(fleet.backend, "isle", check_document(document), "tester")
    instances.start(fleet.backend, *HERE, Start(), "tester")
    return fleet


def report(backend, left=(), **scenes):
    standing = [{"id": id, "scene": scene, "at": [0, 0]} for id, scene in scenes.items()]
    body = Report.model_validate({"positions": standing, "left": list(left)})
    perform(backend, *HERE, TakeReport(body), Call("tester"))


def players(isle):
    scenes = instances.describe(isle.backend, *HERE).scenes
    return {name: scene.players for name, scene in scenes.items() if scene.players}


def minutes_pass(isle, minutes, *, answering):
    isle.change(f"UPDATE positions SET seen_at = seen_at - {minutes} * 60000")
    attended_at = NOW if answering else f"attended_at - {minutes} * 60000"
    isle.change(f"UPDATE deployment SET attended_at = {attended_at}")
    keep_house(isle.backend)


def test_an_outage_lapses_no_position(isle):
    report(isle.backend, ann="north")
    minutes_pass(isle, 3, answering=True)
    minutes_pass(isle, 600, answering=False)
    attend(isle.backend.db)
    minutes_pass(isle, 2, answering=True)
    assert players(isle) == {"north": 1}
    minutes_pass(isle, 1, answering=True)
    assert players(isle) == {}


def test_players_have_time_to_come_back_to_a_revived_instance(isle):
    report(isle.backend, ann="north")
    instances.stop(isle.backend, *HERE, "tester")
    minutes_pass(isle, 60, answering=True)
    instances.revive(isle.backend, *HERE, "tester")
    minutes_pass(isle, 4, answering=True)
    assert players(isle) == {"north": 1}


def test_positions_go_with_an_instance_that_is_forgotten(isle):
    report(isle.backend, ann="north")
    instances.stop(isle.backend, *HERE, "tester")
    isle.change("UPDATE stopped_instances SET stopped_at = 0")
    keep_house(isle.backend)
    assert isle.ask(select(func.count()).select_from(positions)) == 0


def test_servers_that_report_the_same_players_keep_the_counts_true(isle):
    servers = [Backend(isle.backend.settings) for _ in range(3)]

    def move(server, seed):
        dice = random.Random(seed)
        ids = dice.sample([f"p{n}" for n in range(3)] + [f"new{seed // 3}"], 3)
        report(server, left=ids[:1], **{id: dice.choice(SCENES) for id in ids[1:]})

    def arrive(server, scene, id):
        """Nothing is stored of this player yet, and the three hold no shard in common."""
        report(server, **{id: scene})

    with ThreadPoolExecutor(3) as pool:
        for turn in range(15):
            list(pool.map(arrive, servers, SCENES, [f"first{turn}"] * 3))
            list(pool.map(move, servers, range(3 * turn, 3 * turn + 3)))
            stored = ask(isle.backend.db, "SELECT scene, count(*) FROM positions GROUP BY scene")
            assert players(isle) == dict(stored)
    for server in servers:
        server.db.dispose()


def test_giving_time_back_holds_no_position_while_it_waits_for_a_report(isle):
    """A report locks its instance and then its players, so the other order is a deadlock."""
    report(isle.backend, ann="north")
    isle.change("UPDATE instances SET idle_timeout = 60000, idle_at = 0")
    isle.change("UPDATE deployment SET attended_at = attended_at - 60000")
    waiting = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query ~ 'absence'"
    with ThreadPoolExecutor() as threads, transaction(isle.backend.db) as reporting:
        run(reporting, "SELECT FROM instances FOR NO KEY UPDATE", [])
        attending = threads.submit(attend, isle.backend.db)
        eventually(lambda: ask(isle.backend.db, waiting))
        free = run(reporting, "SELECT player FROM positions FOR NO KEY UPDATE SKIP LOCKED", [])
    attending.result()
    assert free == [("ann",)]

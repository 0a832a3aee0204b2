"""Every call of the HTTP API."""

from functools import partial

from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.rounds import small_and_large

_FAR_OFF = "2100-01-01T00:00:00Z"


@benchmark
def calls(lab):
    """On the C4 pack, against a game of 30 NPCs."""
    yield from small_and_large(lab, partial(_round, Caller(lab.product.api)), lab.trials)


def _round(caller, subject):
    scene, type, spawner = subject.scene, subject.type, subject.spawner
    blanks = {"G": subject.game.path, "I": subject.path, "S": spawner, "SCENE": scene}

    def call(name, body=None, query="", remark=""):
        method, path = name.split()
        path = "/".join(blanks.get(part, part) for part in path.split("/"))
        return f"`{name}`{remark}", caller.timed(method, path + query, body)

    yield call("GET /api/v1/games")
    yield call("GET G")
    yield call("PUT G", caller.answer, remark=", unchanged")
    yield call("GET G/spawners", query=f"?type={type}")
    for path in ("", "/contents", "/odds", "/instances"):
        yield call(f"GET G/spawners/S{path}")

    blanks["NEW"] = "gift"
    gift = {"scene": scene, "when": {"event": "gift"}, "where": "player", "rules": [{"type": type}]}
    yield call("PUT G/spawners/NEW", gift)
    yield call("POST I/events", {"name": "gift", "player": {"id": "p1"}})
    yield call("GET G/spawners/NEW/revisions")
    blanks["N"] = str(caller.answer["revisions"][0]["revision"])
    yield call("DELETE G/spawners/NEW")
    yield call("POST G/spawners/NEW/revisions/N/restore")
    call("DELETE G/spawners/NEW")
    for owner in "GI":
        yield call(f"PUT {owner}/rate", {"rate": 2, "for": "1h"})
        yield call(f"DELETE {owner}/rate")
    for path in (
        "G/rate",
        "G/audit",
        "G/instances",
        "I",
        "I/spawners",
        "I/spawners/S",
        "I/objects",
    ):
        yield call(f"GET {path}")

    yield call("GET I/objects", query=f"?spawner={spawner}", remark=" of one spawner")
    cursor, blanks["ID"] = caller.answer["cursor"], caller.answer["objects"][0]["id"]
    update = {"updated": [{"id": blanks["ID"], "props": {"health": 1}}]}
    yield call("POST I/reports", update, remark=" of new props")
    yield call("POST I/reports", {"players": {scene: 3}}, remark=" of players")
    yield call("POST I/reports", {"removed": [blanks["ID"]]}, remark=" of a death")
    yield call("GET I/objects/ID/history")
    yield call("GET I/feed", query=f"?cursor={cursor}")
    yield call("POST G/feed", {"cursors": {subject.instance: cursor}})
    call("GET I/spawners/S")
    blanks["TIMER"] = caller.answer["timers"][0]["id"]
    yield call("PUT I/spawners/S/timers/TIMER", {"due_at": _FAR_OFF})
    for command in ("despawn", "pause", "resume", "run"):
        yield call(f"POST I/spawners/S/{command}")
    for command in ("pause", "resume"):
        yield call(f"POST I/{command}", {"scene": scene}, remark=" of a scene")
    yield call("POST I/scenes/SCENE/repopulate")
    yield call("POST I/load", {"scene": scene, "type": type, "where": {"at": [0, 0]}})
    yield call("POST I/upgrade", {})
    yield call("DELETE I")
    yield call("PUT I", {})

"""`stats` and `webhook`, against a whole `up` with no set-up of their own."""

import csv

import pytest
from standardwebhooks import Webhook

from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.bookkeeping import settle
from tests.liveops.mine import mine_document
from tests.liveops.receiver import receiving
from tests.servers import eventually


@pytest.fixture
def mine(remote, stack):
    stack.api.put(f"/games/{remote.game}", json=mine_document(remote.game)).raise_for_status()
    yield remote
    for hook in remote.json("webhook list GAME")["webhooks"]:
        remote("webhook delete GAME", hook["id"])


def test_stats_as_a_table_json_and_csv(mine, stack):
    for name in ("007", "eu-1"):
        mine("instance start GAME", name)
    backend = Backend(stack.settings)
    settle(backend)
    backend.db.dispose()

    assert mine("stats GAME --type troll").splitlines()[1].split()[:2] == ["troll", "4"]
    [row] = mine.json("stats GAME --from 2d --spawner trolls --instance eu-* --by place")["rows"]
    assert (row["place"], row["spawned"]) == ("north", 2)
    rows = csv.DictReader(mine("stats GAME --type troll --by instance,day --csv").splitlines())
    assert [(row["instance"], row["spawned"]) for row in rows] == [("'007", "2"), ("eu-1", "2")]
    assert "25.00" in mine("stats GAME --tables")
    assert "did you mean" in mine.error("stats GAME --by typ").lower()


def test_a_worker_delivers_while_another_receiver_hangs(mine):
    with receiving() as hanging, receiving() as sound:
        hanging.usual = "hang"
        mine("webhook create GAME --on spawned", hanging.url)
        made = mine.json(
            "webhook create GAME --on spawned,removed --tagged rare,x --type troll", sound.url
        )
        mine("instance start GAME one")
        eventually(lambda: hanging.got and len(sound.got) == 2)
        assert Webhook(made["secret"]).verify(sound.got[0].body, sound.got[0].headers)

        assert "Delivered" in mine("webhook test GAME", made["id"])
        sound.usual = 500
        assert "answered 500" in mine.error("webhook test GAME", made["id"])
        listed = mine("webhook list GAME") + mine("webhook deliveries GAME", made["id"])
        assert "failing since" in listed and "delivered" in listed and "hunter2" not in listed

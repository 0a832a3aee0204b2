"""Races that random faults would seldom bring about, staged against a whole running stack."""

from contextlib import contextmanager

import psycopg
import pytest

from tests.chaos import game
from tests.servers import eventually

HERE, THERE = game.SCENES[:2]  # in different shards
_ITS_SHARDS = """
    instance_id IN (SELECT instances.id FROM instances JOIN games ON games.id = game_id
                    WHERE games.name = %s AND instances.name = 'one')
"""


class Staged:
    """A game of several shards, with the instances `one` and `two`."""

    def __init__(self, stack, name):
        self.stack, self.name = stack, name

    def call(self, method, path="", body=None):
        reply = self.stack.api.request(method, f"/games/{self.name}{path}", json=body)
        return reply.raise_for_status().json() if method != "DELETE" else None

    def save(self, **spawners):
        self.call("PUT", "", {**game.document(), "game": self.name, "spawners": spawners})

    def start(self, **spawners):
        self.save(**spawners)
        for instance in ("one", "two"):
            self.call("PUT", f"/instances/{instance}", {})

    def objects(self, instance="one"):
        return self.call("GET", f"/instances/{instance}/objects")["objects"]

    @contextmanager
    def holding(self, statement):
        """Runs it on the shards of `one`, and commits after the block."""
        with psycopg.connect(self.stack.settings.database_url) as connection:
            done = connection.execute(statement.format(_ITS_SHARDS), [self.name])
            assert done.rowcount == game.SHARDS
            yield


@pytest.fixture
def staged(stack, game_name):
    staged = Staged(stack, game_name)
    yield staged
    for instance in ("one", "two"):
        staged.call("DELETE", f"/instances/{instance}")


def test_a_save_waits_for_no_batch_and_a_lagging_shard_misses_none(staged):
    once = {"scene": HERE, "rules": [{"type": "chest"}]}
    staged.start(once=once)
    with staged.holding("SELECT FROM shards WHERE {} FOR NO KEY UPDATE"):
        staged.save(once={**once, "enabled": False})
        staged.save(once=once)
        eventually(lambda: len(staged.objects("two")) == 2)
        assert len(staged.objects()) == 1
    eventually(lambda: len(staged.objects()) == 2)


def test_room_that_one_shard_frees_wakes_another(staged):
    def keeper(scene):
        rules = [{"type": "gem", "keep": 1}]
        return {"scene": scene, "rules": rules, "limits": {"in_instance": 1}}

    staged.start(first=keeper(HERE), second=keeper(THERE))
    (gem,) = staged.objects()
    assert gem["spawner"] == "first"
    staged.call("POST", "/instances/one/reports", {"removed": [gem["id"]]})
    eventually(lambda: [each["spawner"] for each in staged.objects()] == ["second"])


def test_workers_leave_the_shards_of_a_newer_release_alone(staged):
    staged.start()
    with staged.holding("UPDATE shards SET format = format + 1 WHERE {}"):
        pass
    staged.save(once={"scene": HERE, "rules": [{"type": "chest"}]})
    eventually(lambda: staged.objects("two"))
    untouched = "live = 0 AND error IS NULL"
    with staged.holding(f"UPDATE shards SET format = format - 1 WHERE {untouched} AND {{}}"):
        pass
    eventually(staged.objects)

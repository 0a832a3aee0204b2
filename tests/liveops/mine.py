"""A game in which everything that is counted happens."""

import json
import time

from spawnworker.definition.times import HOUR
from spawnworker.operations.running import due_work
from spawnworker.operations.upkeep.bookkeeping import settle
from spawnworker.operations.webhooks import delivering
from spawnworker.store.bodies import expand
from tests.admin.api.harbour import Api


def mine_document(name):
    box = {"box": [[0, 0], [100, 100]]}
    places = {"north": {"area": {"at": [20, 80], "radius": 5}}, "south": {"area": {"at": [70, 15]}}}
    ores = [{"type": "coal", "weight": 3}, {"type": "gold", "weight": 1}]
    return {
        "game": name,
        "shards": 2,
        "world": {
            "types": {
                "coal": {},
                "gold": {"tags": ["rare", "ore"]},
                "cart": {},
                "troll": {"name": "Cave Troll", "kind": "mob", "tags": ["rare"]},
            },
            "scenes": {"pit": {"area": box, "places": places}, "camp": {"area": box}},
        },
        "spawners": {
            "veins": {"scene": "pit", "rules": [{"pick": ores, "keep": 6, "respawn": "10m"}]},
            "trolls": {
                "scene": "pit",
                "announce": "5m",
                "where": {"place": "north"},
                "rules": [{"type": "troll", "keep": 2, "respawn": "30m"}],
            },
            "carts": {
                "scene": "camp",
                "when": {"every": "20m"},
                "lifetime": "45m",
                "rules": [{"type": "cart", "contains": [{"type": "coal", "count": 2}]}],
            },
            "wages": {
                "scene": "camp",
                "when": {"event": "payday"},
                "where": "player",
                "rules": [{"type": "cart", "contains": [{"type": "gold"}]}],
            },
        },
    }


class Mine(Api):
    def __init__(self, app, game):
        super().__init__(app, game)
        self.now = time.time_ns() // 10**6 // HOUR * HOUR

    def document(self):
        return mine_document(self.game)

    def start(self, name="one", seed=1):
        self(f"PUT G/instances/{name}", {"seed": seed}, expect=201)

    def wait(self, length):
        self.now += length
        with self.database() as connection:
            query = "SELECT s.id FROM shards s JOIN games g ON g.id = game_id WHERE g.name = %s"
            ids = [id for (id,) in connection.execute(query, [self.game])]
        while due_work.work(self.backend, ids).unfinished:
            pass

    def take(self, type, most=None, **report):
        self("POST I/reports", {"removed": self.ids(type)[:most], **report})

    def stats(self, query=""):
        settle(self.backend)
        return self(f"GET G/stats?{query}")["rows"]

    def whole_feed(self, instance):
        """Since its start, which no cursor reaches back to."""
        query = """
            SELECT body FROM feed, instances i JOIN games g ON g.id = i.game_id
            WHERE shard_id / 64 = i.id AND g.name = %s AND i.name = %s ORDER BY shard_id, first
        """
        with self.database() as connection:
            bodies = connection.execute(query, [self.game, instance]).fetchall()
        return [json.loads(line) for (body,) in bodies for line in expand(body).splitlines()]

    def hook(self, receiver, on="spawned", **options):
        body = {"url": receiver.url, "on": on.split(), **options}
        return self("POST G/webhooks", body, expect=201)

    def deliver(self, *, skip_pauses=False):
        """Does one round of what a worker's courier does."""
        settle(self.backend)
        if skip_pauses:
            with self.database() as connection:
                connection.execute("UPDATE webhooks SET free_at = 0")
        for webhook_id, lease in delivering.lease_due(self.backend):
            delivering.deliver(self.backend, webhook_id, lease)

    def webhook(self):
        [only] = self("GET G/webhooks")["webhooks"]
        return only

"""Reads what no client can: each instance's whole feed, as the restores have left it."""

import json
from datetime import datetime

from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.bookkeeping import settle
from spawnworker.store.bodies import expand
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE
from tests.chaos import game
from tests.chaos.journal import Count
from tests.liveops.recount import counted, recount

# Between them, these read every table of the statistics.
_GROUPINGS = (("instance", "spawner", "type"), ("type", "spawner", "day"), ("type", "scene", "day"))


def close_books(cluster, bots, *, from_the_start):
    """Stops the instances, and puts into the journal what their feeds add up to.

    Statistics and kills are counted only from the release that has them, so not after an upgrade.
    """
    journal = bots.journal
    with cluster.connect(cluster.database) as connection:
        query = "SELECT i.name, i.id FROM instances i, games g WHERE g.id = game_id AND g.name = %s"
        ids = dict(connection.execute(query, [game.GAME]).fetchall())
        gauges = {name: bots.caps_and_objects(name) for name in ids}
        for name in ids:
            bots.stop(name)
        feeds = [(name, _whole_feed(connection, id)) for name, id in ids.items()]
    for type in ("prize", "medal", "ribbon"):
        spawns = (event for _, events in feeds for event in _spawns(events, type))
        journal.spawned[type] = [datetime.fromisoformat(event["time"]) for event in spawns]
    for name, events in feeds:
        found, objects = gauges[name]
        keys = sum(thing.type == "key" for thing in objects)
        journal.counts += [
            Count(f"the keys of {name}", found["keys"], keys),
            Count(f"the prizes, told by {name}", found["prizes"], len(journal.spawned["prize"])),
        ]
        if from_the_start:
            alphas = len(_spawns(events, "alpha"))
            kills = sum((e.get("reason"), e.get("type")) == ("reported", "boar") for e in events)
            earned = kills // game.BOARS_FOR_AN_ALPHA
            journal.counts.append(Count(f"the alphas of {name}", alphas, earned))
    if from_the_start:
        journal.counts += _statistics(cluster, feeds)


def _spawns(events, type):
    return [e for e in events if e["kind"] == "spawned" and e["object"]["type"] == type]


def _statistics(cluster, feeds):
    backend = Backend(cluster.settings)
    settle(backend)
    for by in _GROUPINGS:
        told, in_feed = counted(backend, game.GAME, by)[0], recount(feeds, by)[0]
        yield from (Count(str(of), told[of], in_feed[of]) for of in {*told, *in_feed})
    backend.db.dispose()


def _whole_feed(connection, instance_id):
    query = "SELECT body FROM feed WHERE shard_id / %s = %s ORDER BY written_at, shard_id, first"
    rows = connection.execute(query, [SHARD_IDS_PER_INSTANCE, instance_id])
    return [json.loads(line) for (body,) in rows for line in expand(body).splitlines()]

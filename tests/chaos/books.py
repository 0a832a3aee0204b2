"""Reads what no client can: each instance's whole feed, as the restores have left it."""

import json

from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.bookkeeping import settle
from spawnworker.store.bodies import expand
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE
from tests.chaos import game
from tests.chaos.journal import Count
from tests.liveops.recount import counted, recount

# Between them, these read every table of the statistics.
_GROUPINGS = (("instance", "spawner", "type"), ("type", "spawner", "day"), ("type", "scene", "day"))


def close_books(cluster, bots):
    """Stops the instances, and puts the statistics and a count of the feed into the journal."""
    with cluster.connect(cluster.database) as connection:
        query = "SELECT i.name, i.id FROM instances i, games g WHERE g.id = game_id AND g.name = %s"
        ids = dict(connection.execute(query, [game.GAME]).fetchall())
        for name in ids:
            bots.stop(name)
        feeds = [(name, _whole_feed(connection, id)) for name, id in ids.items()]
    backend = Backend(cluster.settings)
    settle(backend)
    for by in _GROUPINGS:
        told, in_feed = counted(backend, game.GAME, by)[0], recount(feeds, by)[0]
        bots.journal.counts += [Count(str(of), told[of], in_feed[of]) for of in {*told, *in_feed}]
    backend.db.dispose()


def _whole_feed(connection, instance_id):
    query = "SELECT body FROM feed WHERE shard_id / %s = %s ORDER BY written_at, shard_id, first"
    rows = connection.execute(query, [SHARD_IDS_PER_INSTANCE, instance_id])
    return [json.loads(line) for (body,) in rows for line in expand(body).splitlines()]

import pytest
from sqlalchemy import func, select, text

from spawnworker.definition import check_document
from spawnworker.engine.model.inputs import Start
from spawnworker.operations import games
from spawnworker.operations.running import instances
from spawnworker.settings import HOUR
from spawnworker.store.database import now, transaction
from spawnworker.store.tables import shards


class Fleet:
    """Instances of games that place coins every hour, in a database of their own."""

    def __init__(self, backend):
        self.backend = backend

    def start(self, game, count, *, spawners=1, coins=1, hours_ago=1.5, **options):
        """Starts them in the past, so that by default each has one run overdue."""
        spawner = {
            "scene": "park",
            "when": {"every": "1h"},
        }
        document = {
            "game": game,
            "world": {
                "types": {f"coin{n}": {} for n in range(spawners)},
                "scenes": {"park": {"area": {"at": [0, 0], "radius": 50}}},
            },
            "spawners": {
                f"coins{n}": {**spawner, "rules": [{"type": f"coin{n}", "count": coins}]}
                for n in range(spawners)
            },
        }
        with transaction(self.backend.db) as connection:
            started_at = now(connection) - round(hours_ago * HOUR)
        self.backend.clock = lambda: started_at
        games.apply(self.backend, game, check_document(document), "tester")
        for number in range(count):
            instances.start(self.backend, game, f"i{number}", Start(**options), "tester")
        self.backend.clock = None

    def ask(self, query):
        with transaction(self.backend.db) as connection:
            return connection.scalar(query)

    def change(self, statement):
        with transaction(self.backend.db) as connection:
            connection.execute(text(statement))

    def rows(self, table):
        return self.ask(select(func.count()).select_from(table))

    def live(self):
        return self.ask(select(func.sum(shards.c.live)))


@pytest.fixture
def fleet(own_backend):
    return Fleet(own_backend)

"""The engine tests' instance, played through PostgreSQL, with the test as its only worker."""

import itertools
from contextlib import suppress

import sqlalchemy as sa

from spawnworker.engine.model.inputs import (
    Start,
)
from spawnworker.errors import NotFound
from spawnworker.operations import feed, games
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed import Cursor
from spawnworker.operations.running import due_work, instances, status
from spawnworker.operations.running.write_instance import Call, perform
from spawnworker.store import tables
from tests.engine.harness import START, Played, as_json, checked, ms

CALL = Call("gm")

_numbers = itertools.count(1)


class Stored(Played):
    """Give `game` to start one more instance of a game that is saved already."""

    def __init__(self, backend, document, at=START, name="one", seed=1, game=None, **options):
        super().__init__(document, at)
        self.backend, self.name = backend, name
        self.game = game or f"stored-{next(_numbers)}"
        backend.clock = lambda: self.now
        if game is None:
            self.apply(document, work=False)
        instances.start(*self.address, Start(seed=seed, **options), "gm")
        marks = Cursor.parse(feed.snapshot(*self.address).cursor)
        self.id = marks.instance_id
        self.cursor = Cursor(self.id, tuple(map(self._first_mark, range(len(marks.marks)))))
        self.read_feed()

    @property
    def address(self):
        return self.backend, self.game, self.name

    def restart(self):
        """As a new process would, know nothing but the database."""
        database, self.backend = self.backend.db, Backend(self.backend.settings)
        self.backend.db, self.backend.clock = database, lambda: self.now

    def stop(self):
        with suppress(NotFound):
            instances.stop(*self.address, "gm")

    def wait(self, duration):
        end = self.now + ms(duration)
        while (due := self.next_due()) is not None and due <= end:
            self.now = max(self.now, due)
            self.work()
        self.now = end

    def stall(self, duration):
        self.now += ms(duration)

    def work(self):
        for _ in range(100):
            if not (due := self.due()):
                return self.read_feed()
            due_work.work(self.backend, due)
        raise AssertionError("The work never ends.")

    def due(self):
        return [
            shard.id for shard in due_work.due(self.backend, 10_000) if shard.id in self.shard_ids
        ]

    @property
    def shard_ids(self):
        return [tables.shard_id(self.id, number) for number in range(len(self.cursor.marks))]

    def next_due(self):
        shards = tables.shards.c
        return self.query(
            sa.select(sa.func.min(shards.due_at)).where(shards.id.in_(self.shard_ids))
        )

    def query(self, statement):
        with self.backend.db.connect() as connection:
            return connection.scalar(statement)

    def read_feed(self):
        while page := feed.read(self.backend, self.game, {self.name: self.cursor}).get(self.name):
            self.cursor = page.cursor
            self.follow([as_json(line) for line in page.lines.splitlines()])

    def snapshot(self, **filters):
        return as_json(feed.snapshot(*self.address, **filters)).objects

    def apply(self, document, *, work=True, **flags):
        file = checked(document | {"game": self.game})
        applied = games.apply(self.backend, self.game, file, "designer", **flags)
        if not applied.dry_run:
            self.document = document
        if work:
            self.work()
        return applied

    def detail(self, spawner, copy=None):
        return as_json(status.spawner(*self.address, spawner, copy))

    def describe(self):
        return as_json(instances.describe(*self.address))

    def history(self, id):
        return as_json(status.object_history(*self.address, id))

    def perform(self, command):
        answer = as_json(perform(*self.address, command, CALL))
        self.work()
        return answer

    def _first_mark(self, number):
        """Clients begin with a snapshot. Tests want the first population as events too."""
        shard, rows, shards = tables.shard_id(self.id, number), tables.feed.c, tables.shards.c
        first = sa.select(rows.previous_tag).where(rows.shard_id == shard, rows.first == 0)
        tag = sa.select(sa.func.coalesce(first.scalar_subquery(), shards.feed_tag))
        return 0, self.query(tag.where(shards.id == shard))

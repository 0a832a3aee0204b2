"""From shard rows to a step of the engine: what workers, reports and questions have in common."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.model.state import SALT_LENGTH
from spawnworker.engine.prefetch import pages_for_work
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning.failures import SpawnerFailed
from spawnworker.engine.step import Step
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.store import failures, games, shards
from spawnworker.store.changes import Changes
from spawnworker.store.counts import Locks, StoredCounts
from spawnworker.store.positions import StoredPlayers
from spawnworker.store.shards import ShardRow, StoredShard

# A step is taken again for each spawner that raises in it, up to a point.
MOST_TRIES = 20

log = logging.getLogger(__name__)


def new_salt() -> str:
    return secrets.token_hex(SALT_LENGTH // 2)


def log_failure(error: Exception, game: str, instance: str) -> None:
    about = {"game": game, "instance": instance}
    if isinstance(error, SpawnerFailed):
        about["spawner"] = error.spawner
    log.error("Work failed, and is put off", exc_info=error, extra=about)


def note_failure(failed: dict[int, str], error: SpawnerFailed, game: str, instance: str) -> None:
    """Before a caller's step is taken again without that spawner."""
    log_failure(error, game, instance)
    failed[error.spawner_id] = str(error)
    if len(failed) >= MOST_TRIES:
        raise Unavailable(f"Too many spawners of {instance} are failing: {error}")


def seconds_to_work(backend: Backend) -> float:
    """A step's `Deadline`. With its last piece of work, it takes under half of the stall limit."""
    return backend.settings.stalled_seconds / 7


def time_of(backend: Backend, rows: Sequence[ShardRow]) -> int:
    """The database's time once the last of the rows was locked."""
    return backend.clock() if backend.clock else max(row.now for row in rows)


@dataclass
class LoadedInstance:
    """Some shards of one instance."""

    rulebook: Rulebook
    shards: list[StoredShard]
    seconds_to_work: float
    # Set by those that will write. Others read shared counts without locking them.
    locks: Locks | None = None
    _latest: tuple[Step, StoredCounts, StoredPlayers] | None = None

    @classmethod
    def of(
        cls, backend: Backend, connection: Connection, rows: Sequence[ShardRow]
    ) -> "LoadedInstance":
        row = rows[0]
        # A save, and a catching up with it, may both have happened while the lock was awaited.
        revision = max(row.game_revision, *(each.revision for each in rows))
        rulebook = backend.rulebook(connection, row.game_id, revision, row.game_tag)
        loaded = cls(
            rulebook, [shards.opened(connection, each) for each in rows], seconds_to_work(backend)
        )
        # A save that was made after the rows and the time were read is for the next step.
        loaded.rulebook = loaded._as_of(min(revision, rulebook.revision.number))
        return loaded

    def foresee(self, now: int) -> list[tuple[StoredShard, set[str]]]:
        return [(shard, pages_for_work(self.rulebook, shard, now)) for shard in self.shards]

    def step(self, now: int, failed: Mapping[int, str] | None = None) -> Step:
        for shard in self.shards:
            shard.check()
        if failed:
            first, spawners = self.shards[0], self.rulebook.revision.spawners
            errors = {spawners[id].name: error for id, error in failed.items()}
            failures.record(first.connection, first.row.instance_id, errors, now)
        step = Step(self.rulebook, self.shards, now, new_salt(), failed, self._as_of)
        step.context.deadline = Deadline(self.seconds_to_work)
        step.context.shared = counts = StoredCounts(self.shards, self.locks)
        first = self.shards[0]
        players = StoredPlayers(
            first.connection, first.row.instance_id, may_lock=self.locks is not None
        )
        step.context.players = players
        self._latest = step, counts, players
        return step

    def _as_of(self, number: int) -> Rulebook:
        shard = self.shards[0]
        read = partial(games.rewind, shard.connection, shard.row.game_id, self.rulebook.revision)
        return self.rulebook.as_of(number, read)

    def changes(self) -> Changes:
        """Those of the latest step."""
        changes = Changes()
        if self._latest:
            step, counts, players = self._latest
            players.write()
            counts.write(step.now, changes)
        for shard in self.shards:
            changes.add(shard)
        return changes


def shards_of(all_loaded: Sequence[LoadedInstance]) -> list[StoredShard]:
    return [shard for loaded in all_loaded for shard in loaded.shards]

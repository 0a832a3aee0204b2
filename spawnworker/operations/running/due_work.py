"""A worker's job: find the shards that are due, and work a batch of them in one transaction."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from spawnworker.engine.context import ShardNeeded
from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.model.counts import CountsHeld
from spawnworker.engine.model.state import FORMAT
from spawnworker.engine.spawning.failures import RETRY_AFTER, SpawnerFailed
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.steps import (
    MOST_TRIES,
    LoadedInstance,
    log,
    log_failure,
    seconds_to_work,
    shards_of,
    time_of,
)
from spawnworker.store import shards
from spawnworker.store.changes import Changes
from spawnworker.store.counts import Locks
from spawnworker.store.database import transaction
from spawnworker.store.games import NewerFormat
from spawnworker.store.shards import Due, ShardRow
from spawnworker.store.tables import shard_id

# In events and runs. One instance gets a part of the batch's, and a little once that is spent.
BATCH_BUDGET = 12_000
INSTANCE_BUDGET = 3_000
LEAST_BUDGET = 200
MOST_DUE_PAGES = 128


@dataclass
class Outcome:
    # The shards that were worked or put off, and those of them that have more due.
    worked: set[int] = field(default_factory=set)
    unfinished: set[int] = field(default_factory=set)
    # By how they went: spawned, held_back, skipped, waiting or error.
    runs: Counter[str] = field(default_factory=Counter)
    spawned: int = 0
    removed: int = 0
    failed_shards: int = 0
    # How long each shard had been due, in milliseconds.
    lateness: list[int] = field(default_factory=list)


def due(
    backend: Backend, limit: int, *, skip: Collection[int] = (), skip_games: Collection[int] = ()
) -> list[Due]:
    """The shards that have work, the oldest first. Their games are parsed before any is locked."""
    with transaction(backend.db) as connection:
        now = backend.clock() if backend.clock else None
        found = shards.find_due(connection, now, limit, skip, skip_games)
        newer = []
        for game_id, revision, tag in {(s.game_id, s.game_revision, s.game_tag) for s in found}:
            try:
                backend.rulebook(connection, game_id, revision, tag)
            except NewerFormat:
                newer.append(game_id)
            except ValueError:
                continue  # `work` records it on each shard
    return due(backend, limit, skip=skip, skip_games=[*skip_games, *newer]) if newer else found


def work(backend: Backend, shard_ids: Collection[int]) -> Outcome:
    """Do what is due in these shards, but for those that another transaction holds."""
    batch = _Batch(backend)
    for tries_left in reversed(range(MOST_TRIES)):
        if not shard_ids:
            break
        shard_ids = batch.attempt(shard_ids, may_retry=tries_left > 0)
    return batch.outcome


class _Batch:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.outcome = Outcome()
        self.budget = BATCH_BUDGET
        # By instance: its spawners that have raised, and whether it needs more shards, or all.
        self.failed: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self.widened: set[int] = set()
        self.whole: set[int] = set()

    def attempt(self, shard_ids: Collection[int], *, may_retry: bool) -> list[int]:
        """One transaction. Returns the shards to take up again in another."""
        changes, errors, again = Changes(), dict[int, str](), list[int]()
        with transaction(self.backend.db, by_key=True) as connection:
            rows = shards.select(connection, shard_ids, shards.SKIP)
            if not rows:
                return []
            now = time_of(self.backend, rows)
            deadline, locks = Deadline(seconds_to_work(self.backend)), Locks(may_wait=False)
            waiting = deque(self._load(connection, rows, now, errors))
            while waiting:
                loaded = waiting.popleft()  # so the next step uses this one's memory again
                loaded.locks = locks
                if loaded.shards[0].row.game_id in locks.busy_games:
                    continue
                if deadline.passed:
                    again += [shard.row.id for shard in loaded.shards]
                    continue
                try:
                    changes.extend(self._step(loaded, now, deadline))
                except Unavailable:
                    raise
                except CountsHeld:
                    continue  # it stays due, as if its own row were held
                except ShardNeeded as needed:
                    again += self._widen(loaded, needed.lacking)
                except Exception as error:
                    log_failure(
                        error, loaded.rulebook.revision.name, loaded.shards[0].head.instance
                    )
                    ids = [shard.row.id for shard in loaded.shards]
                    if isinstance(error, SpawnerFailed) and may_retry:
                        self.failed[loaded.shards[0].row.instance_id][error.spawner_id] = str(error)
                        again += ids
                    else:
                        errors |= dict.fromkeys(ids, f"{type(error).__name__}: {error}")
            changes.write(connection)
            shards.put_off(connection, errors, now + RETRY_AFTER)
        self.backend.hints.tell(changes.news)
        self.outcome.worked.update(errors)
        self.outcome.failed_shards += len(errors)
        return again

    def _load(
        self, connection: Connection, rows: list[ShardRow], now: int, errors: dict[int, str]
    ) -> list[LoadedInstance]:
        """The instances that have something to do, with their pages read."""
        by_instance = defaultdict(list)
        for row in rows:
            if row.format <= FORMAT:
                by_instance[row.instance_id].append(row)
        all_loaded = []
        for own in by_instance.values():
            if any(r.revision < r.game_revision or (r.due_at or now + 1) <= now for r in own):
                try:
                    with suppress(NewerFormat):
                        all_loaded.append(LoadedInstance.of(self.backend, connection, own))
                except ValueError as error:
                    log.exception("A shard cannot be read, and is put off")
                    errors |= {row.id: f"It cannot be read: {error}" for row in own}
        shards.read_due(connection, shards_of(all_loaded), now, MOST_DUE_PAGES)
        shards.read_pages(connection, [want for each in all_loaded for want in each.foresee(now)])
        return all_loaded

    def _step(self, loaded: LoadedInstance, now: int, deadline: Deadline) -> Changes:
        step = loaded.step(now, self.failed.get(loaded.shards[0].row.instance_id))
        step.context.deadline = deadline
        finished = step.work(budget=max(LEAST_BUDGET, min(INSTANCE_BUDGET, self.budget)))
        changes, outcome = loaded.changes(), self.outcome
        outcome.runs.update(step.agenda.outcomes)
        for shard in loaded.shards:
            row = shard.row
            self.budget -= len(shard.events)
            outcome.worked.add(row.id)
            outcome.spawned += shard.spawned
            outcome.removed += row.live + shard.spawned - shard.live
            if row.due_at is not None and row.due_at <= now:
                outcome.lateness.append(now - row.due_at)
            if not finished or shard.horizon is not None:
                outcome.unfinished.add(row.id)
        return changes

    def _widen(self, loaded: LoadedInstance, lacking: Collection[int]) -> list[int]:
        """With those that it lacked, and then all. If some of those are held, it stays due."""
        first = loaded.shards[0]
        instance_id = first.row.instance_id
        if instance_id in self.whole:
            return []
        if lacking and instance_id not in self.widened:
            self.widened.add(instance_id)
            return [
                shard_id(instance_id, n) for n in {*lacking, *(s.number for s in loaded.shards)}
            ]
        self.whole.add(instance_id)
        return [shard_id(instance_id, number) for number in range(first.head.shards)]

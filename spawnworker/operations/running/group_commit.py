"""One transaction for the commands of many instances: lock, load, apply each, write, commit.

Each command succeeds or fails alone, and nobody hears of either before the commit.
"""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from spawnworker.definition.times import SECOND
from spawnworker.engine.commands.base import Command
from spawnworker.engine.context import ShardNeeded
from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.model.counts import CountsHeld
from spawnworker.engine.model.events import encode
from spawnworker.engine.model.state import FORMAT, Thing, shard_of_scene
from spawnworker.engine.prefetch import objects_among, pages_for_objects, pages_holding
from spawnworker.engine.spawning.failures import SpawnerFailed
from spawnworker.engine.step import StillBehind
from spawnworker.errors import SpawnworkerError, Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.idempotency import require_same_request
from spawnworker.operations.running.steps import LoadedInstance, note_failure, shards_of, time_of
from spawnworker.operations.write_queue import Turn, Write
from spawnworker.store import audit, idempotency, instances, shards
from spawnworker.store.changes import Changes
from spawnworker.store.counts import Locks
from spawnworker.store.database import transaction
from spawnworker.store.idempotency import KeyRow, KeyTaken
from spawnworker.store.instances import Found, Instance
from spawnworker.store.shards import NewerShard, ShardRow, StoredShard
from spawnworker.store.tables import shard_id

MOST_ADDRESSES = 50_000
# After this, the commands that are left wait for the next group, so that locks are held briefly.
LONGEST_GROUP_SECONDS = 0.1
# An instance that the workers have fallen behind on may have all of its pages to read and work.
BEHIND_AFTER = 5 * SECOND
MOST_BEHIND_TOGETHER = 8


class Call(NamedTuple):
    """Who asks. With an idempotency key comes a digest of what is asked."""

    actor: str
    key: str | None = None
    fingerprint: bytes = b""


@dataclass(slots=True)
class Order:
    command: Command[Any]
    call: Call
    # It has reached into these shards, which it did not ask for; and then into others.
    more_shards: Collection[int] = ()
    needs_all_shards: bool = False


def commit_group(backend: Backend, game: str, turns: Sequence[Turn[Order]], wait: bool) -> None:
    group = _Group(backend, game, wait)
    try:
        with transaction(backend.db, by_key=True) as connection:
            group.write(connection, turns)
    except KeyTaken:
        return  # the next try finds the request that took it
    except Unavailable:
        raise
    except Exception:
        if sum(len(turn.writes) for turn in turns) == 1:
            raise
        for turn in turns:
            _commit_one_by_one(backend, game, turn, wait)
        return
    for answer in group.answers:
        answer()
    backend.hints.tell_soon(group.changes.news)


def _commit_one_by_one(backend: Backend, game: str, turn: Turn[Order], wait: bool) -> None:
    """So that a command which breaks its transaction fails alone."""
    for write in turn.writes:
        alone = Turn(turn.instance, [write])
        try:
            commit_group(backend, game, [alone], wait)
        except Exception as error:
            alone.fail(error)
        turn.held = alone.held
        if not write.outcome.done():
            return


@dataclass(slots=True)
class _Visit:
    """One instance's part in a group."""

    turn: Turn[Order]
    found: Found
    remembered: bool  # it was found in an earlier transaction
    instance: Instance
    writes: list[Write[Order]]
    shard_ids: set[int]
    rows: list[ShardRow] = field(default_factory=list)

    def object_ids(self) -> list[str]:
        return [id for write in self.writes for id in write.request.command.object_ids()]


class _Group:
    def __init__(self, backend: Backend, game: str, wait: bool) -> None:
        self.backend, self.game, self.wait = backend, game, wait
        self.changes = Changes()
        self.locks = Locks(may_wait=wait)
        self._deadline = Deadline()
        # Each gives a command its outcome. Those that get none are taken again in the next group.
        self.answers: list[Callable[[], None]] = []

    def write(self, connection: Connection, turns: Sequence[Turn[Order]]) -> None:
        visits = [visit for turn in turns if (visit := self._find(connection, turn))]
        visits = self._lock(connection, visits)
        self._answer_repeats(connection, visits)
        opened = deque(
            (visit, LoadedInstance.of(self.backend, connection, visit.rows))
            for visit in _few_behind([visit for visit in visits if visit.writes])
        )
        if not opened:
            return
        now = time_of(self.backend, [row for visit, _ in opened for row in visit.rows])
        self._read_ahead(connection, opened, now)
        self._deadline = Deadline(LONGEST_GROUP_SECONDS)
        while opened:
            self._apply(connection, *opened.popleft(), now)
            if self._deadline.passed:
                break
        self.changes.write(connection)

    def _fail(self, writes: Sequence[Write[Order]], error: Exception) -> None:
        self.answers += [partial(write.outcome.set_exception, error) for write in writes]

    def _find(self, connection: Connection, turn: Turn[Order]) -> _Visit | None:
        backend, address = self.backend, (self.game, turn.instance)
        found = remembered = backend.addresses.get(address)
        if found is None:
            found = instances.find(connection, *address)
            # Parsed before anything is locked.
            backend.rulebook(connection, found.game_id, found.revision, found.tag)
        if (instance := found.instance) is None:
            self._fail(turn.writes, instances.not_running(*address))
            return None
        if len(backend.addresses) >= MOST_ADDRESSES:
            backend.addresses.clear()
        backend.addresses[address] = found
        writes = _until_a_key_repeats(turn.writes)
        return _Visit(turn, found, bool(remembered), instance, writes, _shard_ids(instance, writes))

    def _lock(self, connection: Connection, visits: list[_Visit]) -> list[_Visit]:
        """Returns those that have all the shards that they asked for."""
        if not visits:
            return []
        if may_idle := [v.instance.id for v in visits if v.instance.idle_timeout is not None]:
            instances.touch(connection, may_idle)
        ids = {id for visit in visits for id in visit.shard_ids}
        how = shards.WAIT if self.wait else shards.SKIP
        rows = {row.id: row for row in shards.select(connection, ids, how)}
        missing = ids - rows.keys()
        held = shards.existing(connection, missing) if missing and not self.wait else set()
        locked = []
        for visit in visits:
            visit.rows = [rows[id] for id in sorted(visit.shard_ids) if id in rows]
            address, whole = (self.game, visit.turn.instance), missing.isdisjoint(visit.shard_ids)
            try:
                for row in visit.rows:
                    row.check_format()
            except NewerShard as error:
                self._fail(visit.turn.writes, error)
                continue
            if whole and (not visit.remembered or visit.found.leads_to(visit.rows[0])):
                locked.append(visit)
            elif held & visit.shard_ids:
                visit.turn.held = True
            else:  # since it was found, it has been stopped, or its game saved or restored
                self.backend.addresses.pop(address, None)
                if not visit.remembered:
                    self._fail(visit.turn.writes, instances.not_running(*address))
        return locked

    def _answer_repeats(self, connection: Connection, visits: list[_Visit]) -> None:
        """A repeat asks for the same shards as its original, so it comes after that one's end."""
        keys = {
            key: visit.instance.id
            for visit in visits
            for write in visit.writes
            if (key := write.request.call.key) is not None
        }
        if not keys:
            return
        firsts = idempotency.used_in(connection, visits[0].found.game_id, keys)
        for visit in visits if firsts else ():
            for write in list(visit.writes):
                order = write.request
                if first := firsts.get(order.call.key or ""):
                    visit.writes.remove(write)
                    try:
                        require_same_request(first.fingerprint, order.call.fingerprint)
                    except SpawnworkerError as error:
                        self._fail([write], error)
                    else:
                        kind = order.command.result_type
                        result: object = msgspec.json.decode(first.answer, type=kind)
                        self.answers.append(partial(write.outcome.set_result, result))

    def _read_ahead(
        self, connection: Connection, opened: Sequence[tuple[_Visit, LoadedInstance]], now: int
    ) -> None:
        """Reads what the steps are likely to touch, in as few statements as may be."""
        named = [(loaded, visit.object_ids()) for visit, loaded in opened]
        homes = [(shard, pages_holding(shard, ids)) for each, ids in named for shard in each.shards]
        shards.read_pages(connection, homes)
        wanted: list[tuple[StoredShard, set[str]]] = []
        for loaded, ids in named:
            things = [thing for shard in loaded.shards for thing in objects_among(shard, ids)]
            self._lock_scenes_of(things, connection, loaded)
            wanted += [(shard, pages_for_objects(things)) for shard in loaded.shards]
        shards.read_due(connection, shards_of([loaded for loaded, _ in named]), now)
        wanted += [each for loaded, _ in named for each in loaded.foresee(now)]
        shards.read_pages(connection, wanted)

    def _lock_scenes_of(
        self, things: list[Thing], connection: Connection, loaded: LoadedInstance
    ) -> None:
        """An object that has moved, or that the game added, lies in another shard than its scene.

        This comes out of order, so it must not wait. A step that lacks the shard asks for all.
        """
        first = loaded.shards[0]
        numbers = {
            shard_of_scene(thing.scene, first.head.shards) for thing in things if not thing.copy
        }
        if lacking := numbers - {shard.number for shard in loaded.shards}:
            ids = [shard_id(first.row.instance_id, number) for number in lacking]
            rows = shards.select(connection, ids, shards.SKIP)
            known = loaded.rulebook.revision.number
            usable = [row for row in rows if row.revision <= known and row.format <= FORMAT]
            loaded.shards += [shards.opened(connection, row) for row in usable]
            loaded.shards.sort(key=attrgetter("number"))

    def _apply(
        self, connection: Connection, visit: _Visit, loaded: LoadedInstance, now: int
    ) -> None:
        """A command that raises leaves the shards half changed, so those before it are redone."""
        writes, failed = visit.writes, dict[int, str]()
        loaded.locks = self.locks
        while writes:
            results: list[Any] = []
            try:
                step = loaded.step(now, failed)
                for write in writes:
                    result = step.act(write.request.command.apply)
                    step.work()
                    results.append(result)
                    if self._deadline.passed:
                        break
            except StillBehind as error:
                self._fail(writes[len(results) :], error)
            except Unavailable:
                raise
            except Exception as error:
                writes = self._after_failure(visit, writes, len(results), error, failed)
                loaded = replace(loaded, shards=[shard.as_read() for shard in loaded.shards])
                continue
            self.changes.extend(loaded.changes())
            for write, result in zip(writes, results, strict=False):
                self._record(connection, visit, write, result)
            return

    def _after_failure(
        self,
        visit: _Visit,
        writes: list[Write[Order]],
        done: int,
        error: Exception,
        failed: dict[int, str],
    ) -> list[Write[Order]]:
        """Returns the writes to try again in this transaction."""
        if isinstance(error, ShardNeeded) and len(visit.rows) < visit.instance.shards:
            order = writes[done].request
            order.needs_all_shards = bool(order.more_shards) or not error.lacking
            order.more_shards = error.lacking
            return writes[:done]
        if isinstance(error, CountsHeld):
            visit.turn.held = True
            return writes[:done]
        if isinstance(error, SpawnerFailed):
            try:
                note_failure(failed, error, self.game, visit.instance.name)
            except Unavailable as too_many:
                self._fail(writes, too_many)
                return []
            return writes
        if done:
            return writes[:done]  # it fails again when it comes first
        self._fail(writes[:1], error)
        return writes[1:]

    def _record(
        self, connection: Connection, visit: _Visit, write: Write[Order], result: object
    ) -> None:
        call, game_id, instance = write.request.call, visit.found.game_id, visit.instance
        if note := write.request.command.audit(result):
            audit.record(connection, game_id, call.actor, note.action, instance.name, note.detail)
        if call.key is not None:
            row = KeyRow(game_id, call.key, instance.id, call.fingerprint, encode(result))
            self.changes.use_key(row)
        self.answers.append(partial(write.outcome.set_result, result))


def _few_behind(visits: list[_Visit]) -> list[_Visit]:
    """The others that are behind wait for the next groups."""
    chosen, room = [], MOST_BEHIND_TOGETHER
    for visit in visits:
        behind = any(r.due_at is not None and r.due_at < r.now - BEHIND_AFTER for r in visit.rows)
        room -= behind
        if room >= 0 or not behind:
            chosen.append(visit)
    return chosen


def _until_a_key_repeats(writes: list[Write[Order]]) -> list[Write[Order]]:
    """The repeat waits for the next transaction, where it finds the first answer."""
    keys = set()
    for index, write in enumerate(writes):
        if (key := write.request.call.key) is not None and key in keys:
            return writes[:index]
        keys.add(key)
    return list(writes)


def _shard_ids(instance: Instance, writes: list[Write[Order]]) -> set[int]:
    if instance.shards == 1 or any(write.request.needs_all_shards for write in writes):
        return set(instance.shard_ids())
    wanted = (
        {*write.request.command.shards(instance.shards), *write.request.more_shards} or {0}
        for write in writes
    )
    return {shard_id(instance.id, number) for numbers in wanted for number in numbers}

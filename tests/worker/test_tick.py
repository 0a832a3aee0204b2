"""A worker process's tick, called directly, against real PostgreSQL and Redis."""

from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import func, select, text, update

from spawnworker.operations.running.due_work import due, work
from spawnworker.operations.upkeep.health import health
from spawnworker.store import redis_keys as keys
from spawnworker.store.database import transaction
from spawnworker.store.pulse import Pulse
from spawnworker.store.tables import feed, shards
from spawnworker.worker import tick
from spawnworker.worker.app import TICK, create_app, send
from spawnworker.worker.beat import Ticker
from spawnworker.worker.leases import Leases
from spawnworker.worker.tick import TickRunner, Worker, batch_size


@pytest.fixture(autouse=True)
def small_batches_and_long_turns(monkeypatch):
    monkeypatch.setattr(tick, "LARGEST_BATCH", 4)
    monkeypatch.setattr(tick, "SMALLEST_SHARE", 2)
    monkeypatch.setattr(tick, "LONGEST_TICK_SECONDS", 600)


@pytest.fixture
def batches(monkeypatch):
    """The ids of the shards in each batch that is worked."""
    seen = []

    def watched(backend, shard_ids):
        seen.append(shard_ids)
        return work(backend, shard_ids)

    monkeypatch.setattr(tick, "work", watched)
    return seen


def check(fleet, processes=1, stopping=lambda: False):
    queue = fleet.backend.redis.key(keys.QUEUE)
    send_tick = partial(send, create_app(fleet.backend.settings), TICK, queue)
    TickRunner(fleet.backend, Worker("tester", processes, send_tick, stopping)).run_once()


def ticks_waiting(fleet):
    return fleet.backend.redis.llen(fleet.backend.redis.key(keys.QUEUE))


def last_shard(fleet):
    return fleet.ask(select(func.max(shards.c.id)))


def test_one_tick_works_a_whole_backlog_oldest_first(fleet, batches):
    fleet.start("park", 6)
    with transaction(fleet.backend.db) as connection:  # the last to start has waited longest
        connection.execute(update(shards).values(due_at=shards.c.due_at - shards.c.id))
    before = fleet.live()
    check(fleet)
    assert fleet.live() == before + 6
    first, second = batches
    assert (len(first), len(second)) == (4, 2) and min(first) > max(second)
    assert Leases(fleet.backend.redis).release() == []


def test_a_backlog_wakes_the_other_processes_once(fleet):
    fleet.start("park", 20)
    check(fleet, processes=3)
    assert ticks_waiting(fleet) == 2


def test_batches_shrink_so_that_processes_finish_together(monkeypatch):
    monkeypatch.undo()
    assert [batch_size(waiting, 2) for waiting in (1000, 150, 60, 3)] == [100, 75, 30, 25]
    assert [batch_size(waiting, 2, large=True) for waiting in (100, 2)] == [4, 1]


def test_leased_shards_are_left_to_their_owner(fleet, batches):
    fleet.start("park", 3)
    Leases(fleet.backend.redis, life=60_000).take([last_shard(fleet)], most=1)
    check(fleet)
    assert len(batches[0]) == 2 and last_shard(fleet) not in batches[0]


def test_locked_shards_do_not_hold_up_those_behind_them(fleet):
    fleet.start("park", 10)
    before = fleet.live()
    with transaction(fleet.backend.db) as connection:
        oldest = select(shards.c.id).order_by(shards.c.due_at, shards.c.id).limit(7)
        connection.execute(oldest.with_for_update())
        check(fleet)
        assert fleet.live() == before + 3
    check(fleet)
    assert fleet.live() == before + 10


def test_a_shard_that_postgresql_refuses_is_put_off_and_its_batch_goes_through(fleet):
    fleet.start("park", 4)
    spoiled, before = last_shard(fleet), fleet.live()
    with transaction(fleet.backend.db) as connection:
        connection.execute(text(f"ALTER TABLE feed ADD CHECK (shard_id <> {spoiled}) NOT VALID"))
    check(fleet)
    assert fleet.live() == before + 3
    assert "CheckViolation" in fleet.ask(select(shards.c.error).where(shards.c.id == spoiled))
    assert due(fleet.backend, 10) == []


def test_one_games_backlog_does_not_starve_another(fleet, batches):
    fleet.start("busy", 20, hours_ago=1.9)
    fleet.start("quiet", 1, hours_ago=1.1)
    check(fleet)
    assert last_shard(fleet) in batches[0]


def test_a_huge_shard_takes_turns_with_the_small_ones(fleet, batches):
    fleet.start("huge", 1, spawners=50, coins=200, hours_ago=1.9)
    huge = last_shard(fleet)
    fleet.start("small", 11)
    before = fleet.live()
    check(fleet)
    assert [batch == [huge] for batch in batches[:5]] == [False, True, False, True, False]
    assert fleet.live() == before + 50 * 200 + 11


def test_a_stopping_process_finishes_its_batch_and_takes_no_other(fleet, batches):
    fleet.start("park", 10)
    before = fleet.live()
    check(fleet, stopping=lambda: bool(batches))
    assert fleet.live() == before + 4


def test_a_turn_that_ends_with_work_left_sends_a_tick(fleet, monkeypatch):
    monkeypatch.setattr(tick, "LONGEST_TICK_SECONDS", 0)
    fleet.start("park", 10)
    check(fleet)
    assert ticks_waiting(fleet) == 1


def test_an_idle_tick_writes_nothing(fleet):
    fleet.start("park", 2, hours_ago=0, idle_timeout="1h")
    # Whatever writes or locks a row uses up a transaction id. So may a passing ANALYZE: try again.
    used = []
    while len(used) < 5 and 1 not in used:
        fleet.backend.redis.delete(fleet.backend.redis.key(keys.HOUSEKEEPING))
        first = fleet.ask(select(func.txid_current()))
        check(fleet)
        used.append(fleet.ask(select(func.txid_current())) - first)
    assert 1 in used


def test_beats_send_one_tick_while_work_is_due_and_none_at_rest(fleet):
    app, redis = create_app(fleet.backend.settings), fleet.backend.redis
    app.conf.spawnworker_settings = fleet.backend.settings

    def after_many_beats():
        for beat in [Ticker(app=app), Ticker(app=app)] * 5:
            beat.tick()
        return ticks_waiting(fleet), redis.llen(keys.COMMON_QUEUE)

    fleet.start("resting", 1, hours_ago=0)
    assert after_many_beats() == (0, 0)
    assert health(fleet.backend).beating
    fleet.start("park", 1)
    assert after_many_beats() == (0, 1)  # it knows of no worker
    Pulse(redis).tick("1@here", 1)
    assert after_many_beats() == (1, 1)


def test_two_fleets_on_one_redis_database_keep_apart(fleet, backend):
    """Even a copy of the database is another fleet."""
    fleet.start("park", 1)
    Leases(backend.redis, life=60_000).take([last_shard(fleet)], most=1)
    Pulse(backend.redis).tick("1@elsewhere", 5)
    before = fleet.live()
    check(fleet)
    assert (fleet.live(), health(fleet.backend).workers) == (before + 1, 1)
    assert backend.redis.key(keys.NEWS) != fleet.backend.redis.key(keys.NEWS)
    fleet.backend.redis.flushdb()


def test_pruning_takes_a_turn_after_every_batch_until_it_has_caught_up(fleet, monkeypatch):
    fleet.start("park", 12)
    with transaction(fleet.backend.db) as connection:
        connection.execute(update(feed).values(written_at=func.now() - timedelta(days=2)))
    monkeypatch.setattr(tick, "BATCH_BUDGET", 2)
    monkeypatch.setattr(tick, "LONGEST_TICK_SECONDS", 0)
    left = []
    for _ in range(7):  # each time in another process
        check(fleet)
        left.append(fleet.ask(select(func.count()).where(feed.c.first == 0)))
    assert left == [10, 8, 6, 4, 2, 0, 0]
    assert fleet.rows(feed) == 12


def test_health_means_ticks_completed(fleet):
    fleet.start("park", 3)
    assert "Beat has stopped" in health(fleet.backend).trouble
    Pulse(fleet.backend.redis).beat()
    stalled = health(fleet.backend)
    assert "workers have stopped" in stalled.trouble
    assert (stalled.workers, stalled.overdue) == (0, 3) and stalled.lateness >= 1_800_000

    Pulse(fleet.backend.redis).tick("another", 5)
    assert "seconds behind" in health(fleet.backend).trouble
    check(fleet, processes=2)
    Pulse(fleet.backend.redis).beat()
    well = health(fleet.backend)
    assert (well.trouble, well.workers, well.overdue, well.lateness) == (None, 7, 0, 0)

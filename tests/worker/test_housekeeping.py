from datetime import timedelta

import psycopg
import pytest
from sqlalchemy import func, insert, select, text

from spawnworker.engine.commands.spawners import SetPaused, just
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import instances
from spawnworker.operations.running.due_work import due, work
from spawnworker.operations.running.write_instance import Call, perform
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.store.audit import audit
from spawnworker.store.database import transaction
from spawnworker.store.idempotency import idempotency_keys
from spawnworker.store.stalls import end_stalled
from spawnworker.store.tables import feed, history, pages, shards, stopped_shards
from tests.servers import eventually

ROWS = {
    feed: lambda n, at: {
        "shard_id": 1,
        "first": n,
        "count": 1,
        "tag": 0,
        "previous_tag": 0,
        "body": b"",
        "written_at": at,
    },
    history: lambda n, at: {"shard_id": 1, "key": str(n), "body": b"", "written_at": at},
    idempotency_keys: lambda n, at: {
        "game_id": 1,
        "key": str(n),
        "fingerprint": b"",
        "answer": b"",
        "created_at": at,
    },
}


@pytest.mark.parametrize("table", ROWS, ids=str)
def test_rows_past_their_time_go_in_bounded_batches(fleet, table):
    with transaction(fleet.backend.db) as connection:
        for n, hours in enumerate([30, 0, 25, 23.9, 24.1]):
            connection.execute(
                insert(table).values(ROWS[table](n, func.now() - timedelta(hours=hours)))
            )
    rounds = [(keep_house(fleet.backend, rows=2), fleet.rows(table)) for _ in range(3)]
    assert rounds == [(True, 3), (False, 2), (False, 2)]


def test_a_stopped_instances_rows_go_in_time_and_its_neighbours_stay(fleet):
    fleet.start("park", 2, spawners=3, coins=100)
    work(fleet.backend, [shard.id for shard in due(fleet.backend, 10)])
    before = fleet.rows(pages), fleet.rows(feed)
    assert min(before) >= 2
    instances.stop(fleet.backend, "park", "i0", "tester")
    assert not keep_house(fleet.backend, rows=1)
    assert (fleet.rows(pages), fleet.rows(feed)) == before
    fleet.change("UPDATE stopped_instances SET stopped_at = stopped_at - 24 * 3600 * 1000")
    assert instances.list_stopped(fleet.backend, "park") == []
    assert keep_house(fleet.backend, rows=1)
    assert fleet.rows(pages) == before[0] - 1
    eventually(lambda: not keep_house(fleet.backend, rows=1))
    assert (fleet.rows(pages) * 2, fleet.rows(feed) * 2) == before
    assert fleet.rows(stopped_shards) == 0


def test_of_the_audit_log_only_old_starts_and_stops_go(fleet):
    fleet.start("park", 2)
    instances.stop(fleet.backend, "park", "i0", "tester")
    instances.revive(fleet.backend, "park", "i0", "tester")
    fleet.change("UPDATE audit SET time = time - interval '31 days' WHERE subject <> 'i1'")
    before = fleet.ask(select(func.array_agg(audit.c.action)))
    keep_house(fleet.backend)
    left = fleet.ask(select(func.array_agg(audit.c.action)))
    assert sorted([*left, "start", "stop"]) == sorted(before) and "revive" in left


def end_stalled_after(fleet, seconds):
    with transaction(fleet.backend.db) as connection:
        return end_stalled(connection, seconds)


@pytest.mark.parametrize("in_copy", [False, True])
def test_a_stalled_transaction_loses_its_shards(fleet, in_copy):
    fleet.start("park", 1)
    with pytest.raises(Unavailable), transaction(fleet.backend.db) as frozen:
        frozen.execute(select(shards.c.id).with_for_update(key_share=True))
        if in_copy:
            frozen.connection.driver_connection.pgconn.exec_(b"COPY stopped_shards FROM STDIN")
        assert end_stalled_after(fleet, 600) == []
        eventually(lambda: end_stalled_after(fleet, 0.01))
        assert fleet.ask(select(shards.c.id).with_for_update())


def test_a_call_that_waited_in_vain_ends_the_stalled_holder_without_any_tick(fleet):
    fleet.start("park", 1)
    impatient = {"lock_timeout_seconds": 0.05, "stalled_seconds": 0.01}
    web = Backend(fleet.backend.settings.model_copy(update=impatient))
    with pytest.raises(Unavailable), transaction(fleet.backend.db) as frozen:
        frozen.execute(select(shards.c.id).with_for_update())
        with pytest.raises(Unavailable, match="holds the same rows"):
            perform(web, "park", "i0", SetPaused(just("coins0"), True), Call("tester"))
        assert fleet.ask(select(shards.c.id).with_for_update())
    assert perform(
        fleet.backend, "park", "i0", SetPaused(just("coins0"), True), Call("tester")
    ).spawners == ["coins0"]
    web.db.dispose()


def test_other_slow_transactions_are_spared(fleet):
    fleet.start("park", 1)
    with (
        psycopg.connect(fleet.backend.settings.database_url) as operator,
        transaction(fleet.backend.db, snapshot=True) as reader,
    ):
        operator.execute("SELECT FROM shards FOR UPDATE")
        reader.execute(text("SELECT FROM shards"))
        assert end_stalled_after(fleet, 0) == []

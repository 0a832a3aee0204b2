"""A worker's turn at the shards that are due."""

import pytest
import sqlalchemy as sa

from spawnworker.engine.spawning import runs
from spawnworker.errors import Damaged
from spawnworker.operations.running import due_work, status
from spawnworker.store import tables
from tests.engine.harness import moments, ms

COINS = "coins: {when: {every: 10m}, rules: [{type: coin}]}"


def change(game, statement):
    with game.backend.db.begin() as connection:
        connection.execute(statement)


def test_a_restart_keeps_counts_and_timers(start):
    game = start("""
        boss: {rules: [{type: wolf, keep: 1, respawn: 6h-8h}]}
        bats: {when: {every: 1h}, limits: {in_scene: 5}, rules: [{type: bat, count: 5}]}
        gems: {when: {every: 1h}, limits: {per_day: 2}, lifetime: 1m, rules: [{type: gem}]}
    """)
    game.kill("wolf")
    (rolled,) = game.timers("boss")
    for _ in range(3):
        game.restart()
        game.wait("3h")
    assert game.births("wolf") == [0, rolled]
    assert (game.births("bat"), game.births("gem")) == ([0] * 5, moments("0s 1h"))


def test_props_that_the_game_updated_are_there_after_a_restart(start):
    game = start("boss: {rules: [{type: wolf, props: {hp: 100, name: Fang}}]}")
    game.report(updated=[{"id": game.live()[0].id, "props": {"hp": 40}}])
    game.restart()
    assert [each.props for each in game.snapshot()] == [{"hp": 40, "name": "Fang"}]


def test_after_downtime_runs_become_one_and_expiries_and_respawns_all_happen(start):
    game = start(f"""
        {COINS}
        gems: {{lifetime: 1m-1h, rules: [{{type: gem, count: 200}}]}}
        wolves: {{rules: [{{type: wolf, keep: 200, respawn: 1m-1h}}]}}
    """)
    game.kill("wolf")
    game.stall("1d5m")
    game.work()
    game.wait("5m")
    assert game.census() == {"coin": 3, "wolf": 200}
    assert game.births("coin") == moments("0s 1d5m 1d10m")


def test_a_report_does_the_earlier_work_first(start):
    game = start("gems: {lifetime: 1m, rules: [{type: gem}]}")
    (id,) = game.objects
    game.stall("61s")
    assert game.report(removed=[id]) == {"removed": [], "gone": [id]}
    assert game.removals() == [(ms("1m"), "expired")]


def test_time_never_runs_backwards_in_a_feed(start):
    game = start(COINS)
    game.wait("10m")
    game.now -= ms("3m")
    game.kill()
    assert game.removals() == [(ms("10m"), "reported")] * 2


def test_nothing_is_written_while_nothing_is_due(start):
    game = start(f"""
        {COINS}
        waits: {{only_while: [{{fact: never}}], rules: [{{type: bat, keep: 1}}]}}
        capped: {{limits: {{in_scene: 1}}, rules: [{{type: wolf, keep: 2}}]}}
        enough: {{when: {{fewer_than: 1}}, rules: [{{type: wolf}}]}}
    """)
    game.wait("1m")
    assert game.next_due() == game.started_at + ms("10m")
    versions = sa.text("""
        SELECT array_agg(version ORDER BY version) FROM (
            SELECT xmin::text AS version FROM shards UNION ALL SELECT xmin::text FROM pages
            UNION ALL SELECT xmin::text FROM feed
        ) rows
    """)
    before = game.query(versions)
    game.stall("8m")
    assert game.due() == []
    assert due_work.work(game.backend, game.shard_ids).worked == set()
    game.detail("coins"), game.describe(), game.snapshot()
    assert game.query(versions) == before


def test_a_batch_takes_as_many_statements_for_ten_instances_as_for_one(start):
    first = start(COINS)
    others = [start(game=first.game, name=f"n{number}") for number in range(10)]
    first.backend.clock = lambda: first.now + ms("10m")

    def statements(games):
        executed = []

        def trace(connection, record, proxy):
            class Counting(connection.cursor_factory):
                def execute(self, query, *args, **kwargs):
                    executed.append(query)
                    return super().execute(query, *args, **kwargs)

            connection.cursor_factory = Counting

        sa.event.listen(first.backend.db, "checkout", trace)
        outcome = due_work.work(first.backend, [id for game in games for id in game.shard_ids])
        sa.event.remove(first.backend.db, "checkout", trace)
        first.backend.db.dispose()
        assert outcome.spawned == len(games)
        return len(executed)

    assert 0 < statements(others) == statements([first])


def test_a_turn_stops_at_its_budget_and_leaves_the_rest_due(start):
    rule = "{type: coin, count: 250}"
    game = start(
        "\n".join(f"s{n}: {{when: {{once_after: 1m}}, rules: [{rule}]}}" for n in range(40))
    )
    game.stall("1m")
    outcome = due_work.work(game.backend, game.due())
    assert 0 < outcome.spawned < 10_000
    assert outcome.unfinished == set(game.due()) == set(game.shard_ids)
    assert game.describe().live == outcome.spawned
    while due := game.due():
        due_work.work(game.backend, due)
    assert game.describe().scenes.park.objects == {"coin": 10_000}


def test_a_backlog_over_more_pages_than_one_turn_reads_is_done_in_order(start, monkeypatch):
    monkeypatch.setattr(due_work, "MOST_DUE_PAGES", 2)
    game = start("s: {lifetime: 1000ms-1020ms, rules: [{type: coin, count: 200}]}")
    expiries = sorted(game.since_start(each.expires_at) for each in game.live())
    game.stall("5s")
    game.work()
    assert [time for time, _ in game.removals()] == expiries


def test_a_shard_that_another_transaction_holds_is_passed_over(start):
    game = start(COINS)
    game.stall("10m")
    with game.backend.db.begin() as other:
        other.execute(
            sa.select(tables.shards).where(tables.shards.c.id.in_(game.shard_ids)).with_for_update()
        )
        assert due_work.work(game.backend, game.shard_ids).worked == set()
    game.work()
    assert game.births() == moments("0s 10m")


@pytest.fixture
def broken(monkeypatch):
    """Spawners with these names raise when their run is all but done."""
    names, run = {"bad"}, runs.run_scheduled

    def run_and_raise(turn, copy):
        outcome = run(turn, copy)
        if copy.blueprint.name in names:
            raise ZeroDivisionError("no luck")
        return outcome

    monkeypatch.setattr(runs, "run_scheduled", run_and_raise)
    return names


@pytest.mark.parametrize("taken_up_by", ["a worker", "a report"])
def test_a_spawner_that_raises_is_put_off_and_the_rest_goes_through(start, broken, taken_up_by):
    game = start(COINS + "\nbad: {when: {once_after: 10m}, rules: [{type: gem, count: 2}]}")
    game.stall("10m1s")
    game.work() if taken_up_by == "a worker" else game.report()
    assert game.census() == {"coin": 2}
    code, text, retry = game.why("bad")
    assert (code, text) == ("error", "Its last run failed: ZeroDivisionError: no luck")
    assert retry == ms("11m")
    broken.clear()
    game.wait("5m")
    assert (game.births("gem"), game.why("bad")[0]) == (moments("11m 11m"), "finished")


def test_a_spawner_that_raises_does_not_keep_an_instance_from_starting(start, broken):
    game = start(COINS + "\nbad: {rules: [{type: gem}]}")
    assert (game.census(), game.why("bad")[0]) == ({"coin": 1}, "error")


def test_a_shard_that_cannot_be_read_is_put_off_and_the_rest_of_its_batch_goes_through(start):
    sick = start(COINS)
    well = start(game=sick.game, name="two")
    shards = tables.shards.c
    head = sick.query(sa.select(shards.head).where(shards.id.in_(sick.shard_ids)))
    its_row = sa.update(tables.shards).where(shards.id.in_(sick.shard_ids))
    change(sick, its_row.values(head=b"\xc1"))
    well.stall("10m")
    outcome = due_work.work(well.backend, sick.shard_ids + well.shard_ids)
    assert (outcome.failed_shards, outcome.spawned, sick.due()) == (1, 1, [])
    change(sick, its_row.values(head=head))
    assert sick.why("coins")[0] == "error"
    well.stall("1m")
    sick.work()
    assert (sick.births(), sick.why("coins")[0]) == (moments("0s 11m"), "scheduled")


def test_a_shard_with_a_damaged_page_does_not_hold_up_its_batch(start):
    sick = start(COINS)
    well = start(game=sick.game, name="two")
    pages = tables.pages.c
    change(
        sick, sa.update(tables.pages).where(pages.shard_id.in_(sick.shard_ids)).values(body=b"\xc1")
    )
    well.stall("10m")
    outcome = due_work.work(well.backend, sick.shard_ids + well.shard_ids)
    assert (outcome.failed_shards, outcome.spawned, sick.due()) == (1, 1, [])
    with pytest.raises(Damaged, match="stored state of one cannot be read"):
        status.spawners(sick.backend, sick.game, "one")

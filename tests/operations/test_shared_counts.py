"""Caps over shards and over instances, through PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from spawnworker.engine.commands.playing import SendEvent, TakeReport
from spawnworker.engine.model.inputs import GameEvent, Report
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import due_work
from spawnworker.operations.running.write_instance import perform
from spawnworker.store import tables
from spawnworker.store.counts import game_counts
from tests.engine.harness import game_file
from tests.operations.harness import CALL, Stored

PACKS = """
bats: {scene: town, rules: [{type: bat, keep: 5, respawn: 1h}]}
wolves: {rules: [{type: wolf, keep: 5, respawn: 1m}]}
"""
CAPPED = game_file(PACKS, "shards: 3\ncaps: {few: {of: [wolf, bat], in_instance: 6}}")
LIMITED = game_file(
    PACKS.replace("bat,", "wolf,").replace("rules:", "limits: {in_instance: 6}, rules:"),
    "shards: 3",
)
PRIZES = game_file(
    """
    placed: {when: {every: 1m}, rules: [{type: gem}]}
    given: {when: {event: win}, where: player, rules: [{type: gem}]}
    """,
    "caps: {prizes: {of: gem, in_game: {per_day: 40}}}",
)


def hold(connection, table, which):
    connection.execute(sa.select(table).where(which).with_for_update())


def town_and_park(game):
    (town, park) = (game.live(scene=scene)[0].id for scene in ("town", "park"))
    return [tables.shard_id(game.id, int(id[12:14], 16)) for id in (town, park)]


@pytest.mark.parametrize("document", [CAPPED, LIMITED])
def test_room_in_one_shard_wakes_another_and_neither_needs_the_rest(own_backend, document):
    game = Stored(own_backend, document)
    (third,) = set(game.shard_ids) - set(town_and_park(game))
    with own_backend.db.begin() as connection:
        hold(connection, tables.shards, tables.shards.c.id == third)
        game.kill(number=2, scene="town")
        assert (game.count(scene="town"), game.count(scene="park")) == (3, 3)


def test_a_shard_that_is_held_when_room_is_made_is_woken_afterwards(own_backend):
    game = Stored(own_backend, CAPPED)
    _, park = town_and_park(game)
    with own_backend.db.begin() as connection:
        hold(connection, tables.shards, tables.shards.c.id == park)
        game.kill("bat", 2)
        game.wait("250ms")
        assert game.count("wolf") == 1
    game.wait("1s")
    assert game.count("wolf") == 3
    game.kill("bat", 2)
    assert game.count("wolf") == 5
    assert game.next_due() - game.now > 60_000


def test_counts_follow_a_save_that_caps_other_types(own_backend):
    game = Stored(own_backend, game_file(PACKS, "shards: 3"))
    game.edit(rest="caps: {few: {of: [wolf, bat], in_instance: 6}}")
    game.kill("wolf")
    game.wait("2m")
    assert game.census() == {"bat": 5, "wolf": 1}


def test_racing_workers_and_calls_hand_out_exactly_the_day_s_prizes(own_backend):
    first = Stored(own_backend, PRIZES)
    games = [first, *(Stored(own_backend, PRIZES, name=f"i{n}", game=first.game) for n in range(7))]
    others = [Backend(own_backend.settings) for _ in range(2)]
    for backend in others:
        backend.clock = lambda: games[-1].now
    win = SendEvent(GameEvent(name="win", player={"id": "ann"}))

    def play(number):
        game, backend = games[number], others[number % 2]
        due_work.work(backend, game.shard_ids)
        perform(backend, game.game, game.name, win, CALL)

    with ThreadPoolExecutor(8) as pool:
        for _ in range(4):
            games[-1].stall("1m")
            list(pool.map(play, range(8)))
    for backend in others:
        backend.db.dispose()
    for game in games:
        game.read_feed()
    assert sum(game.count() + len(game.feed("given")) for game in games) == 40
    assert min(game.count() for game in games) >= 2
    (gauge,) = first.describe().caps
    assert (gauge.cap, gauge.limit, gauge.found) == ("prizes", "per_day", 40)


def test_held_game_counts_stop_only_the_work_that_needs_them(own_backend):
    other = Stored(own_backend, game_file("s: {when: {every: 1m}, rules: [{type: gem}]}"))
    game = Stored(own_backend, PRIZES)
    with own_backend.db.begin() as connection:
        hold(connection, game_counts, sa.true())
        perform(*game.address, TakeReport(Report(removed=list(game.objects))), CALL)
        game.stall("1m")
        worked = due_work.work(own_backend, game.shard_ids + other.shard_ids).worked
        assert worked == set(other.shard_ids)
    game.work()
    assert len(game.spawned()) == 2

"""Work that was due before a save is done under the revision before it."""

import pytest

from spawnworker.operations.backend import Backend
from spawnworker.operations.running import due_work, steps
from tests.engine.harness import moments, ms
from tests.engine.test_promises_of_saves import check_that_edits_change_nothing_else
from tests.operations.harness import Stored

CATCH_UP = {"a worker": lambda game: game.work(), "a call": lambda game: game.report()}
each_way = pytest.mark.parametrize("catch_up", CATCH_UP.values(), ids=CATCH_UP)


@each_way
@pytest.mark.parametrize("shards", [1, 2])
def test_an_edit_to_one_spawner_loses_no_run_of_another(start, catch_up, shards):
    game = start(
        """
        beat: {when: {every: 1s}, rules: [{type: coin}]}
        other: {scene: town, rules: [{type: gem}]}
        """,
        f"shards: {shards}",
    )
    game.stall("3.5s")
    game.edit("other: {notes: hello}", work=False)
    game.stall("0.5s")
    catch_up(game)
    assert game.births("coin") == moments("0s 1s 2s 3s 4s")


@each_way
@pytest.mark.parametrize("behind", ["4s", "1h"])
def test_what_was_due_before_a_prune_happens(start, catch_up, behind):
    game = start("""
        coins: {lifetime: 2s, rules: [{type: coin}]}
        prize: {when: {once_after: 3s}, rules: [{type: gem}]}
    """)
    game.stall(behind)
    game.edit("{coins: null, prize: null}", prune=True, work=False)
    catch_up(game)
    assert game.census() == {"gem": 1}


@each_way
def test_each_missed_revision_holds_for_its_own_time_also_in_a_new_process(start, catch_up):
    game = start("s: {when: {every: 1s}, rules: [{kit: k}]}", "kits: {k: [{type: coin}]}")
    game.stall("0.5s")
    for type in ("gem", "bat", "wolf"):
        game.edit(rest=f"kits: {{k: [{{type: {type}}}]}}", work=False)
        game.stall("1s")
    game.restart()
    catch_up(game)
    assert [each.type for each in game.live()] == ["coin", "gem", "bat", "wolf"]


def test_many_missed_saves_are_taken_in_over_several_turns(start, monkeypatch):
    monkeypatch.setattr(due_work, "INSTANCE_BUDGET", due_work.LEAST_BUDGET)
    game = start("s: {rules: [{type: wolf, keep: 1}]}")
    for keep in range(2, 12):
        game.edit(f"s: {{rules: [{{type: wolf, keep: {keep}}}]}}", work=False)
    assert due_work.work(game.backend, game.shard_ids).unfinished
    game.work()
    assert game.count() == 11


def test_a_save_that_commits_during_a_step_is_left_to_the_next(start, monkeypatch):
    game = start("s: {when: {every: 1s}, rules: [{type: coin}]}")
    game.stall("1.5s")
    load = steps.LoadedInstance.of

    def save_first(*arguments):
        monkeypatch.undo()
        game.stall("2s")
        game.edit("s: {rules: [{type: gem}]}", work=False)
        game.now -= ms("2s")
        return load(*arguments)

    monkeypatch.setattr(steps.LoadedInstance, "of", save_first)
    due_work.work(game.backend, game.shard_ids)
    game.stall("3s")
    game.work()
    assert (game.births("coin"), game.births("gem")) == (moments("0s 1s 2s 3s"), moments("4s"))


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_changes_only_what_it_names(timeless_backend, seed):
    started = []

    def start(document):
        started.append(
            game := Stored(Backend(timeless_backend.settings), document)
        )  # its own clock
        return game

    check_that_edits_change_nothing_else(seed, start, 8)
    for game in started:
        game.stop()
        game.backend.db.dispose()

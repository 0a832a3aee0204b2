"""Shards, workers and game servers at once. The park and the town are in different shards."""

from functools import partial

import pytest

from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Report
from spawnworker.errors import Invalid
from spawnworker.operations.running import due_work
from spawnworker.operations.running.write_instance import perform
from tests.engine.harness import as_json, moments
from tests.operations.harness import CALL
from tests.operations.threads import together

SHARDS = "shards: 2"


def reporting(game, **parts):
    return lambda: as_json(perform(*game.address, TakeReport(Report(**parts)), CALL))


def test_an_instance_s_limit_holds_while_its_shards_are_worked_side_by_side(start):
    keys = "when: {every: 1m}, limits: {in_instance: 30}, rules: [{type: coin, count: 20}]"
    game = start(f"a: {{{keys}}}\nb: {{scene: town, {keys}}}", SHARDS)
    for _ in range(8):
        game.kill(number=7)
        game.stall("1m")
        together([partial(due_work.work, game.backend, [id]) for id in game.shard_ids * 2])
        game.work()
        assert game.count() == 30


def test_room_freed_in_one_shard_wakes_a_seat_in_another(start):
    game = start(
        """
        a: {lifetime: 5m, rules: [{type: coin, count: 2}]}
        b: {scene: town, limits: {in_instance: 2}, rules: [{type: coin, keep: 2}]}
        """,
        SHARDS,
    )
    game.wait("1m")
    game.kill(number=1)
    game.wait("10m")
    assert game.births()[2:] == moments("1m 5m")


def test_of_servers_that_report_the_same_removals_exactly_one_wins_each(start):
    rules = "rules: [{type: wolf, keep: 10, respawn: 0s}]"
    game = start(f"a: {{{rules}}}\nb: {{scene: town, {rules}}}", SHARDS)
    for _ in range(5):
        ids = list(game.objects)
        claims = [ids, ids[::-1], ids[:10], ids[10:]]
        receipts = together([reporting(game, removed=claim) for claim in claims])
        assert sorted(id for receipt in receipts for id in receipt.removed) == sorted(ids)
        for claim, receipt in zip(claims, receipts, strict=True):
            assert sorted(receipt.removed + receipt.gone) == sorted(claim)
        game.work()
        assert game.count() == 20


def test_objects_that_cross_between_shards_at_once_are_counted_where_they_are(start):
    rules = "rules: [{type: wolf, keep: 3, respawn: 1m, contains: [{type: gem}]}]"
    game = start(f"a: {{{rules}}}\nb: {{scene: town, {rules}}}", SHARDS)
    other = {"park": "town", "town": "park"}
    for _ in range(3):
        wolves = game.live("wolf")
        together([reporting(game, moved=[{"id": w.id, "scene": other[w.scene]}]) for w in wolves])
        game.work()
    assert {each.spawner for each in game.snapshot(scene="town")} == {"a"}
    game.kill("wolf", scene="town")
    scenes = game.describe().scenes
    assert (scenes.park.objects, scenes.town.objects) == ({"wolf": 3}, {})
    game.wait("1m")
    assert game.count(scene="park") == len(game.snapshot(scene="park")) == 12


def test_contents_from_another_shard_go_with_their_parent(start):
    game = start(
        """
        a: {lifetime: 1m, rules: [{type: chest}]}
        b: {scene: town, rules: [{type: wolf, keep: 1, respawn: 1m}]}
        """,
        SHARDS,
    )
    game.report(moved=[{"id": game.live("wolf")[0].id, "parent": game.live("chest")[0].id}])
    game.wait("5m")
    assert (game.births("wolf"), game.census()) == (moments("0s 2m"), {"wolf": 1})


def test_a_report_that_fails_in_one_shard_changes_none(start):
    game = start("a: {rules: [{type: coin}]}\nb: {scene: town, rules: [{type: gem}]}", SHARDS)
    coin, gem = game.live("coin")[0].id, game.live("gem")[0].id
    before = game.snapshot(), game.describe()
    with pytest.raises(Invalid):
        game.report(
            facts={"a": 1}, moved=[{"id": coin, "scene": "town"}, {"id": gem, "place": "none"}]
        )
    assert (game.snapshot(), game.describe()) == before

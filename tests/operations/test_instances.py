import pytest
import sqlalchemy as sa

from spawnworker.engine.model.inputs import Start
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import feed
from spawnworker.operations.running import instances
from spawnworker.store import tables
from spawnworker.store.database import NOW
from tests.engine.harness import moments

BOSS = "s: {limits: {total: 2}, rules: [{type: wolf, keep: 1, respawn: 6h}]}"


def test_instances_have_their_own_objects_timers_and_counters(start):
    one = start(BOSS)
    two = start(game=one.game, name="two")
    one.kill()
    one.pause("s")
    assert (one.why("s")[0], two.why("s")[0]) == ("paused", "full")
    assert two.report(removed=[one.spawned()[0].id]).removed == []
    assert [each.name for each in instances.list_instances(one.backend, one.game)] == ["one", "two"]


def test_a_new_instance_of_the_same_name_starts_fresh_and_reuses_no_id(start):
    old = start(BOSS, facts={"storm": True})
    old.kill()
    old.pause("s")
    old.stop()
    with pytest.raises(NotFound):
        old.snapshot()
    new = start(game=old.game)
    assert (new.timers("s"), new.detail("s").counters.total, new.describe().facts) == ([], 1, {})
    (before,), (after,) = old.spawned(), new.spawned()
    assert (before.at, before.id == after.id) == (after.at, False)
    assert feed.read(new.backend, new.game, {"one": old.cursor}) == {"one": "stale"}


@pytest.mark.parametrize("other", [{"seed": 2}, {"difficulty": "hard"}, {"version": 2}])
def test_starting_again_changes_nothing_and_may_not_ask_for_another_instance(start, other):
    game = start(BOSS)
    game.edit(rest="world: {types: {elk: {}}}")
    view, started = instances.start(*game.address, Start(seed=1), "gm")
    assert (started, view.live, view.version) == (False, 1, 1)
    with pytest.raises(Conflict, match=next(iter(other))):
        instances.start(*game.address, Start(**other), "gm")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a b", {}, "name"),
        ("two", {"version": 9}, "no world version 9"),
        ("two", {"difficulty": "hrad"}, "did you mean 'hard'"),
        ("two", {"players": {"prak": 1}}, "did you mean 'park'"),
    ],
)
def test_a_start_that_is_refused_leaves_nothing(start, name, options, cause):
    game = start(BOSS)
    with pytest.raises(Invalid, match=cause):
        instances.start(game.backend, game.game, name, Start(**options), "gm")
    assert len(instances.list_instances(game.backend, game.game)) == 1


def test_an_instance_keeps_its_version_and_its_shards_until_it_is_upgraded(start):
    old = start("s: {scene: town, when: {every: 1m}, rules: [{type: coin}]}")
    old.edit(rest="{shards: 3, world: {scenes: {park: {initial: [{type: gem}]}}}}")
    new = start(game=old.game, name="new")
    pinned = start(game=old.game, name="pinned", version=1)
    assert [game.count("gem") for game in (old, new, pinned)] == [0, 1, 0]
    old.upgrade()
    assert [game.describe().version for game in (old, new, pinned)] == [2, 2, 1]
    assert [game.describe().shards for game in (old, new)] == [1, 3]
    assert old.census() == new.census()


def test_a_save_makes_every_running_instance_due(start):
    first = start(rest="shards: 2")
    fleet = [first, *(start(game=first.game, name=f"n{n}") for n in range(3))]
    first.edit("s: {rules: [{type: coin}]}", work=False)
    for game in fleet:
        game.work()
        assert (game.births(), game.due()) == (moments("0s"), [])


CALLS = {
    "none": lambda game: None,
    "report": lambda game: game.report(),
    "snapshot": lambda game: game.snapshot(),
    "feed": lambda game: game.read_feed(),
    "status": lambda game: game.detail("s"),
    "start": lambda game: instances.start(*game.address, Start(), "gm"),
}


@pytest.mark.parametrize("call", CALLS)
def test_an_instance_that_nobody_calls_for_its_idle_timeout_is_stopped(start, call):
    lasting = start(BOSS)
    game = start(game=lasting.game, name="brief", idle_timeout="1h")
    assert instances.stop_idle(game.backend, 10) == 0
    with game.backend.db.begin() as connection:
        two_hours_ago = tables.instances.c.idle_at - 2 * 3_600_000
        connection.execute(sa.update(tables.instances).values(idle_at=two_hours_ago))
        connection.execute(sa.update(tables.deployment).values(attended_at=NOW))
    CALLS[call](game)
    assert instances.stop_idle(game.backend, 10) == (call == "none")
    running = [each.name for each in instances.list_instances(game.backend, game.game)]
    assert running == (["one"] if call == "none" else ["brief", "one"])

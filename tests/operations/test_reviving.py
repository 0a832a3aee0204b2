import pytest

from spawnworker.errors import Conflict, NotFound
from spawnworker.operations.running import instances

BOSS = "s: {limits: {total: 5}, rules: [{type: wolf, keep: 2, respawn: 6h}]}"


def revive(game, **which):
    return instances.revive(*game.address, "gm", **which)


def test_a_revived_instance_is_whole_and_its_cursors_go_on(start):
    game = start(BOSS, rest="shards: 3", facts={"storm": True})
    dead = game.spawned()[0].id
    game.report(removed=[dead])

    def everything():
        return game.snapshot(), game.detail("s"), game.describe(), game.history(dead)

    before = everything()
    game.stop()
    assert game.due() == [] and instances.list_instances(game.backend, game.game) == []
    [kept] = instances.list_stopped(game.backend, game.game)
    assert (kept.name, kept.stopped_by, kept.live) == ("one", "gm", 1)
    assert revive(game).live == 1
    assert everything() == before
    assert instances.list_stopped(game.backend, game.game) == []
    game.wait("6h")
    assert game.count("wolf") == 2


def test_it_catches_up_with_the_saves_and_the_timers_that_it_missed(start):
    game = start(BOSS)
    game.report(removed=[game.spawned()[0].id])
    game.stop()
    game.edit("t: {rules: [{type: coin}]}", rest="world: {types: {elk: {}}}", work=False)
    game.stall("7h")
    revive(game)
    game.work()
    assert (game.count("wolf"), game.count("coin"), game.describe().version) == (2, 1, 1)


def test_the_latest_of_a_name_comes_back_unless_another_is_asked_for(start):
    game = start(BOSS, seed=1)
    with pytest.raises(Conflict, match="is running"):
        revive(game)
    game.stop()
    start(game=game.game, seed=2)
    with pytest.raises(Conflict, match="is running"):
        revive(game)
    game.stop()
    later, earlier = instances.list_stopped(game.backend, game.game, name="one")
    assert instances.list_stopped(game.backend, game.game, after=later.id) == [earlier]
    assert revive(game).seed == 2
    game.stop()
    assert revive(game, id=earlier.id).seed == 1


@pytest.mark.parametrize("name", ["two", "\0", "\ud800"])
def test_an_id_revives_nothing_under_another_name_or_game(start, name):
    game, other = start(BOSS), start(BOSS, name="two")
    game.stop()
    other.stop()
    [kept] = instances.list_stopped(game.backend, game.game)
    for game_name in (game.game, other.game):
        with pytest.raises(NotFound, match="kept for 1d"):
            instances.revive(game.backend, game_name, name, "gm", kept.id)

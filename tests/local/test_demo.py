from collections import Counter
from importlib.resources import files
from random import Random

from spawnworker.client import Change, Client, Spawned
from spawnworker.definition import load
from spawnworker.local import demo
from spawnworker.local.demo.bots import Crowd
from spawnworker.local.demo.strollers import Strollers


def test_the_demos_game_has_no_warnings():
    checked = load(files(demo).joinpath(f"{demo.GAME}.yaml").read_bytes(), "demo")
    assert (checked.errors, checked.warnings) == ([], [])


def test_bots_play_it_and_a_second_run_keeps_edits(stack, caplog):
    with Client(stack.url, stack.token) as client:
        game = demo.set_up(client)
        world, seen, types = game.mirror("eu-1"), Counter(), set()
        world.on(Change)(lambda change: seen.update([change.event["kind"]]))
        crowd, walkers = Crowd(world, 8, Random(1)), Strollers(world, 8, Random(1), seconds=5)
        world.on(Spawned)(lambda change: types.add(change.object.type))
        for _ in range(40):
            game.poll()
            crowd.take_turn()
            walkers.take_turn()
        game.poll()

        assert seen.keys() >= {"spawned", "removed", "moved", "updated"}
        assert types >= {"smuggler", "gull"}, "which appear only near players"
        assert "refused" not in caplog.text
        reasons = {each["why"]["code"] for each in game.instance("eu-2").spawners()}
        assert reasons >= {"disabled", "paused", "condition", "full", "waiting_for_event"}

        game.delete_spawner("regatta")
        game.instance("eu-2").resume("pearls")
        demo.set_up(client)

        assert "regatta" not in game.export()["spawners"]
        assert not game.instance("eu-2").spawner("pearls")["paused"]
        for name in demo.INSTANCES:
            game.instance(name).stop()

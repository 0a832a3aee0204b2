from concurrent.futures import ThreadPoolExecutor

from spawnworker.client import Client, Removed, Spawned, Synced
from tests.client.worlds import farm, live, of_type, recorded
from tests.servers import Stack, eventually


def test_a_mirror_and_its_reports_outlast_a_restart_of_everything(tmp_path):
    with (
        Stack(tmp_path / "data", "--workers", "1") as stack,
        Client(stack.url, stack.token, patience=0.2) as client,
        ThreadPoolExecutor() as pool,
    ):
        game = client.game("farm")
        game.apply(farm("farm"))
        game.instance("one").start()
        world = game.mirror("one")
        game.poll()
        changes = recorded(world)
        (rooster,) = of_type(world, "rooster")
        following = pool.submit(game.follow, wait=0.5)
        try:
            stack.stop()
            caught = world.report(removed=[rooster.id])
            stack.start()

            assert caught.result(60).removed == [rooster.id]
            eventually(lambda: following.done() or any(isinstance(c, Spawned) for c in changes))
        finally:
            game.stop_following()
        following.result(60)

        told = [type(c) for c in changes if isinstance(c, Removed | Spawned | Synced)]
        assert told == [Removed, Spawned]
        assert world.objects == live(game.instance("one"))

from concurrent.futures import ThreadPoolExecutor

from spawnworker.client import Client, Removed, Spawned, Synced
from spawnworker.local.folder import free_port
from tests.client.worlds import farm, live, of_type, recorded, web_server
from tests.servers import eventually


def test_a_mirror_and_its_reports_outlast_a_restart_of_the_server(stack, game_name):
    port = free_port()
    with (
        Client(stack.url, stack.token) as direct,
        Client(f"http://127.0.0.1:{port}", stack.token, patience=0.2) as client,
        ThreadPoolExecutor() as pool,
    ):
        direct.game(game_name).apply(farm(game_name))
        one = direct.game(game_name).instance("one")
        one.start()
        game = client.game(game_name)
        world = game.mirror("one")
        changes = recorded(world)
        following = pool.submit(game.follow, wait=0.5)

        def told():
            assert not (following.done() and following.exception())
            kinds = [type(c) for c in changes if isinstance(c, Removed | Spawned | Synced)]
            return kinds[7:]

        try:
            with web_server(stack, port):
                eventually(told)
            (rooster,) = of_type(world, "rooster")
            caught = world.report(removed=[rooster.id])
            one.load({"type": "egg"}, scene="yard")

            with web_server(stack, port):
                assert caught.result(60).removed == [rooster.id]
                eventually(lambda: len(told()) >= 4 and game.streaming)
        finally:
            game.stop_following()

        assert told() == [Synced, Spawned, Removed, Spawned]
        assert world.objects == live(one)

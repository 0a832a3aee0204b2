"""A whole game server. Every rabbit is caught as it appears, and comes back a second later."""

from spawnworker.client import Client, Removed, Spawned

with Client() as client:  # reads SPAWNWORKER_URL and SPAWNWORKER_TOKEN
    game = client.game("meadow")
    game.instance("python").start()
    world = game.mirror("python")
    world.report(players={"field": 1})

    @world.on(Spawned)
    def appear(change: Spawned) -> None:
        print(f"{change.object.type} {change.object.id} is at {change.object.at}")
        world.report(removed=[change.object.id], by="the fox")

    @world.on(Removed)
    def vanish(change: Removed) -> None:
        print(f"{change.object.type} {change.object.id} is gone")

    game.follow()

"""The client for game servers: `Client` blocks, and `AsyncClient` is awaited.

with Client() as client:
    game = client.game("my-game")
    game.instance("eu-1").start()
    world = game.mirror("eu-1")

    @world.on(Spawned)
    def show(change: Spawned) -> None:
        print(change.object.type, change.object.at)

    game.follow()
"""

from spawnworker.client.changes import (
    Announced,
    Change,
    Given,
    Moved,
    Removed,
    Spawned,
    Stopped,
    Synced,
    Updated,
)
from spawnworker.client.clients import AsyncClient, Client
from spawnworker.client.data import FeedPage, GameObject, Json, Receipt, Report, Snapshot
from spawnworker.client.errors import (
    ClientError,
    Conflict,
    Denied,
    Invalid,
    NotFound,
    Refused,
    StaleCursor,
    Unreachable,
)
from spawnworker.client.game import Game
from spawnworker.client.instance import Instance
from spawnworker.client.mirror import Mirror
from spawnworker.client.modes import Awaiting, Blocking

__all__ = [
    "Announced",
    "AsyncClient",
    "Awaiting",
    "Blocking",
    "Change",
    "Client",
    "ClientError",
    "Conflict",
    "Denied",
    "FeedPage",
    "Game",
    "GameObject",
    "Given",
    "Instance",
    "Invalid",
    "Json",
    "Mirror",
    "Moved",
    "NotFound",
    "Receipt",
    "Refused",
    "Removed",
    "Report",
    "Snapshot",
    "Spawned",
    "StaleCursor",
    "Stopped",
    "Synced",
    "Unreachable",
    "Updated",
]

"""What the piece of work in hand has changed, until the agenda follows it up."""

from spawnworker.definition.model.topics import Topic
from spawnworker.engine.context.live_spawner import LiveSpawner


class Pending:
    __slots__ = ("spawners", "topics")

    def __init__(self) -> None:
        # Those that may have changed, so that their next work must be worked out again.
        self.spawners: dict[int, LiveSpawner] = {}
        # A dict, as a set that keeps its order.
        self.topics: dict[Topic, None] = {}

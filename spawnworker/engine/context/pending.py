"""What the piece of work in hand has changed, until the agenda follows it up."""

from collections import Counter
from collections.abc import Iterable

from spawnworker.definition.model.topics import Topic
from spawnworker.engine.context.live_spawner import LiveSpawner
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.model.state import Thing


class Pending:
    __slots__ = ("_taken_out", "counted", "spawners", "topics")

    def __init__(self) -> None:
        # Those that may have changed, so that their next work must be worked out again.
        self.spawners: dict[Ref, LiveSpawner] = {}
        # With how often each came up.
        self.topics: dict[Topic, int] = {}
        # For `tallies`: changes in number, by scene, type and whether they are contents.
        self.counted = Counter[tuple[str, str, bool]]()
        # By id, each container and the ids that have left it. Rewriting its list of children for
        # each one would take quadratic time.
        self._taken_out: dict[str, tuple[Thing, set[str]]] = {}

    def take_out(self, parent: Thing, ids: Iterable[str]) -> None:
        self._taken_out.setdefault(parent.id, (parent, set()))[1].update(ids)

    def put_in(self, parent: Thing, id: str) -> None:
        _, gone = self._taken_out.get(parent.id, (parent, set()))
        if id in gone:
            gone.remove(id)
        elif parent.children is None:
            parent.children = [id]
        else:
            parent.children.append(id)

    def children(self, parent: Thing) -> list[str]:
        _, gone = self._taken_out.get(parent.id, (parent, set()))
        return [id for id in parent.children or () if id not in gone]

    def close_containers(self) -> None:
        if self._taken_out:
            for parent, _ in self._taken_out.values():
                parent.children = self.children(parent) or None
            self._taken_out.clear()

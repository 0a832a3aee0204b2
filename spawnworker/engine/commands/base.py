"""What every command knows about itself."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Given, Placed, Spawned, nest
from spawnworker.engine.model.state import shard_of_scene

Result = TypeVar("Result")


class AuditNote(NamedTuple):
    action: str
    detail: dict[str, Any]


class Command(ABC, Generic[Result]):
    # For reading back the first result of a command that is sent again.
    result_type: ClassVar[type]

    @abstractmethod
    def apply(self, context: StepContext) -> Result:
        """Carry it out at the context's time."""

    @abstractmethod
    def audit(self, result: Result) -> AuditNote | None:
        """What the audit log says of it, if anything."""

    def shards(self, count: int) -> Iterable[int]:
        """The shards to lock, of that many. If it reaches into another, it is retried with all."""
        return all_shards(count)

    def object_ids(self) -> Collection[str]:
        """The objects that it names, so that their pages can be read together."""
        return ()


class PlacingCommand(Command[Placed]):
    """Its result is the objects that it placed or gave, with their contents nested."""

    result_type = Placed

    @abstractmethod
    def place(self, context: StepContext) -> None: ...

    def apply(self, context: StepContext) -> Placed:
        # Shards in memory may share one list.
        feeds = {id(s.events): (s.events, len(s.events)) for s in context.shards.values()}
        self.place(context)
        new = (event for events, start in feeds.values() for event in events[start:])
        return Placed(nest([event.object for event in new if isinstance(event, Spawned | Given)]))


def all_shards(count: int) -> Iterable[int]:
    return range(count)


def shards_for(scene: str | None, count: int) -> Iterable[int]:
    """The scene's shard, or all of them if no scene is named."""
    return all_shards(count) if scene is None else [shard_of_scene(scene, count)]


def as_sent(request: BaseModel) -> dict[str, Any]:
    return request.model_dump(exclude_none=True, by_alias=True, warnings=False)


def placed_detail(result: Placed, ran: Iterable[str] | None = None) -> dict[str, Any]:
    """For the audit log: how many objects were placed, and by which spawners."""
    placing = {each.spawner for each in result.objects if each.spawner}
    idle = sorted(set(ran or ()) - placing)
    detail = {"spawners": sorted(placing), "placed_nothing": idle}
    return {"placed": len(result.objects)} | {key: names for key, names in detail.items() if names}

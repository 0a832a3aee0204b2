"""What every condition can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.model.topics import Topic

Keys = tuple[str | int, ...]


class Finding(NamedTuple):
    """Whether a condition holds, the value that decided it, and when time alone will change it."""

    condition: "Condition"
    # None where it takes a player to tell, between one event and the next.
    holds: bool | None
    value: Any = None
    changes_at: int | None = None
    parts: Sequence["Finding"] = ()

    def found(self, around: Surroundings) -> str:
        return self.condition.found(around, self)


class Condition(ABC):
    __slots__ = ()

    @abstractmethod
    def examine(self, around: Surroundings) -> Finding: ...

    @abstractmethod
    def topics(self, scene: str) -> Iterable[Topic]:
        """All that `examine` reads, apart from the time. A spawner sleeps until one changes."""

    @abstractmethod
    def mentions(self) -> Iterable[Mention]:
        """The names in it, for the checks. Those of its `parts` are left to them."""

    @abstractmethod
    def asked(self, around: Surroundings) -> str:
        """It completes "Only while ..."."""

    @abstractmethod
    def found(self, around: Surroundings, finding: Finding) -> str:
        """It completes "..., but ..."."""

    def parts(self) -> Iterable[tuple[Keys, "Condition"]]:
        """The conditions inside it, each with the keys that lead there."""
        return ()


def earliest(times: Iterable[int | None]) -> int | None:
    return min((time for time in times if time is not None), default=None)

"""The kinds of parameter that several routes share, and paging."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from spawnworker.definition.values import Name, Number, Text
from spawnworker.engine.model.inputs import Input

Item = TypeVar("Item")

DEFAULT_PAGE = 100
MOST_IN_PAGE = 1_000
ALL = 1_000_000_000

_LIMIT = "The most items to answer with."
PageSize = Annotated[int, Field(ge=1, le=MOST_IN_PAGE, description=_LIMIT)]
PageSizeOrAll = Annotated[int, Field(ge=1, le=ALL, description=f"{_LIMIT} By default, all.")]
_AFTER = "The `next` of the page before."
AfterName = Annotated[Name | None, Field(description=_AFTER)]
AfterNumber = Annotated[int | None, Field(ge=0, le=2**53, description=_AFTER)]

DryRun = Annotated[bool, Field(description="Say what would change, and change nothing.")]
Despawn = Annotated[bool, Field(description="Remove the objects of what is deleted.")]
OfScene = Annotated[Name | None, Field(description="Only this scene.")]
OfType = Annotated[Name | None, Field(description="Only this type of object.")]
OfCopy = Annotated[
    Text | None, Field(description="Only this copy of the spawner: its scene, place or player.")
]


class EndRate(Input):
    """The scene and type whose rates end, unless the query says. A rate's own body will do."""

    scene: OfScene = None
    type: OfType = None
    start: Text | None = Field(None, alias="from")
    rate: Number | None = None
    length: Text | None = Field(None, alias="for")


def page(
    items: Sequence[Item], limit: int, key: Callable[[Item], object]
) -> tuple[list[Item], str | None]:
    """The first `limit` items and, if there are more, where to go on from."""
    return list(items[:limit]), str(key(items[limit - 1])) if len(items) > limit else None

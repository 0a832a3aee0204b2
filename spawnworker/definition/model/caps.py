"""Caps, which count several types together and bind every spawner."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.record import LIST, WORD, Forms, Record, key, record
from spawnworker.definition.model.tags import HasTags, Tagged, TagIndex
from spawnworker.definition.values import Name, Whole

Subject = Annotated[
    tuple[str, ...] | Tagged,
    Forms(
        "a type, a list of types, or",
        lambda: {
            WORD: Annotated[Name, AfterValidator(lambda name: (name,))],
            LIST: Annotated[tuple[Name, ...], Field(min_length=1)],
            "tagged": Tagged,
        },
    ),
]


def types_in(subject: Subject, types: Mapping[str, HasTags]) -> frozenset[str]:
    return frozenset(TagIndex(types).matching(subject) if isinstance(subject, Tagged) else subject)


def mentions_in(subject: Subject) -> Iterator[Mention]:
    for name in () if isinstance(subject, Tagged) else subject:
        yield Mention("type", name, ("of",))


@record
class GameQuota(Record):
    """What spawners may place or give over all of the game's instances."""

    per_day: Whole | None = key("In one calendar day of the game's time zone.", default=None)
    total: Whole | None = key("In the life of the game.", default=None)

    def __post_init__(self) -> None:
        if self.per_day is None and self.total is None:
            raise ValueError("in_game needs per_day or total")


@record
class Cap(Record):
    """Counts its types together, whoever placed them and contents included."""

    of: Subject = key("A type, a list of types, or {tagged: ...}.")
    in_scene: Whole | None = key("The most that are live in any one scene.", default=None)
    in_instance: Whole | None = key("The most that are live in an instance.", default=None)
    in_game: GameQuota | None = key(
        "The most that spawners place or give over all instances.", default=None
    )

    def __post_init__(self) -> None:
        if (self.in_scene, self.in_instance, self.in_game) == (None, None, None):
            raise ValueError("a cap needs in_scene, in_instance or in_game")

"""How a condition, a schedule or a `where` tells the checks what it relies on."""

from typing import Literal, NamedTuple

Mentioned = Literal[
    "type",  # that is counted
    "place",
    "path",
    "fact",  # of the instance
    "difficulty",
    "spawner",  # of the same scene, which must not lead back to this one
    "any spawner",
    "period",  # the time of day in the game
    "player",  # the one that comes with an event. The name is the key that needs it
]


class Mention(NamedTuple):
    """`keys` lead from the mapping that it is in to where the name is written."""

    what: Mentioned
    name: str
    keys: tuple[str | int, ...] = ()

"""What holds a rule back."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from spawnworker.engine.model.views import Code

Awaited = Literal["spot", "room in scene", "room in instance", "unblocking"]


class Hindrance(NamedTuple):
    code: Code
    text: str
    # When it ends by itself, if it does.
    ends_at: int | None = None
    # What the spawner must sign up for, to be woken when it ends.
    awaits: Awaited | None = None
    # Other rolls may get past it.
    by_chance: bool = False


def weightiest(hindrances: Iterable[Hindrance]) -> Hindrance | None:
    """A limit that no clock lifts outlasts those that one does."""
    return max(
        hindrances,
        key=lambda h: (h.code == "limit", h.ends_at is None, h.ends_at or 0),
        default=None,
    )

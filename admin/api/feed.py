"""Calls that tell a game server what is in the world: the snapshot, and the feed after it."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec import Raw, Struct
from pydantic import Field, field_validator
from spawnworker_admin.api.parameters import ALL, OfScene, OfType
from spawnworker_admin.api.routing import GAME, INSTANCE, Routes, described_by

from spawnworker.definition.values import Name
from spawnworker.definition.wording import show
from spawnworker.engine.model.events import Event, encode
from spawnworker.engine.model.inputs import Input, Label
from spawnworker.errors import Invalid, StaleCursor, TooLarge
from spawnworker.operations import feed
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed import (
    DEFAULT_LIMIT,
    MOST_EVENTS,
    Cursor,
    Ended,
    Page,
    Snapshot,
    Wanted,
)
from spawnworker.operations.feed.nearby import Circle, snapshot_near
from spawnworker.operations.feed.waiting import LONGEST_WAIT_SECONDS, Waiters
from spawnworker.operations.people import Actor
from spawnworker.store.instances import not_running

routes = Routes("Feed", "A snapshot and the events after its cursor are exactly the live objects.")

MOST_CURSORS = 10_000
_FARTHEST = 1e18

Wait = Annotated[
    float,
    Field(
        ge=0,
        allow_inf_nan=False,
        description=f"Seconds to wait for news. More than {LONGEST_WAIT_SECONDS} counts as that.",
    ),
]
Limit = Annotated[
    int,
    Field(
        ge=1,
        description=f"The most events for an instance. More than {MOST_EVENTS:,} counts as that.",
    ),
]
ForPlayer = Annotated[
    Label | None, Field(description="Leave out what is the own of any player but this one.")
]
Near = Annotated[
    Label | None, Field(description="The centre of a circle: `X,Y`, or `LAT,LON` in a geo world.")
]
Radius = Annotated[
    float | None,
    Field(ge=0, le=_FARTHEST, description="The radius of that circle; metres in a geo world."),
]


class FeedPage(Struct):
    """Events in order. Go on from `cursor`, even if there are none; at once if there are `more`."""

    events: list[Event]
    cursor: str
    more: bool


class FeedEnd(Struct):
    """The cursor is `stale`, and a new snapshot is needed; or the instance has `stopped`."""

    error: Literal["stale", "stopped"]


class Feeds(Struct):
    """The instances that have news, by name."""

    feeds: dict[str, Annotated[Any, described_by("FeedPage", "FeedEnd")]]


class Following(Input):
    """The cursor of each instance to follow, by name."""

    cursors: Annotated[dict[Name, str], Field(max_length=MOST_CURSORS)]
    wait: Wait = 0
    limit: Limit = DEFAULT_LIMIT
    scene: OfScene = None
    player: ForPlayer = None

    @field_validator("cursors", mode="before")
    @classmethod
    def _are_not_too_many(cls, cursors: object) -> object:
        if isinstance(cursors, dict) and len(cursors) > MOST_CURSORS:
            raise TooLarge(f"One call follows at most {MOST_CURSORS:,} instances.")
        return cursors


@routes.add(f"GET {INSTANCE}/objects", "viewer")
def get_snapshot(
    backend: Backend,
    game: str,
    instance: str,
    *,
    scene: OfScene = None,
    type: OfType = None,
    spawner: Annotated[Name | None, Field(description="Only this spawner's objects.")] = None,
    player: ForPlayer = None,
    near: Near = None,
    radius: Radius = None,
    limit: Annotated[int | None, Field(ge=1, le=ALL, description="The most, with `near`.")] = None,
) -> Snapshot:
    """Take a snapshot of the live objects.

    With `scene`, `near` and `radius`, it holds the top-level objects in that circle, nearest first.
    """
    filters = {"type": type, "spawner": spawner, "player": player}
    if near is None and radius is None and limit is None:
        return feed.snapshot(backend, game, instance, scene=scene, **filters)
    if near is None or radius is None or scene is None:
        raise Invalid("A query by distance needs all of scene, near and radius.")
    circle = Circle(_two_numbers(near), radius, limit)
    return snapshot_near(backend, game, instance, scene, circle, **filters)


def _two_numbers(text: str) -> tuple[float, float]:
    with suppress(ValueError):
        first, second = map(float, text.split(","))
        if abs(first) <= _FARTHEST and abs(second) <= _FARTHEST:
            return first, second
    raise Invalid(f"near is two numbers, X,Y or LAT,LON, and not {show(text)}.")


@routes.add(f"GET {INSTANCE}/feed", "viewer", answers=FeedPage, statuses={410: None})
def read_feed(
    waiters: Waiters,
    game: str,
    instance: str,
    *,
    cursor: Annotated[str, Field(description="From a snapshot, or from the last page.")],
    wait: Wait = 0,
    scene: OfScene = None,
    limit: Limit = DEFAULT_LIMIT,
    player: ForPlayer = None,
) -> bytes:
    """Read the events after a cursor, waiting for some if asked to."""
    start = Cursor.parse(cursor)
    answers = waiters.long_poll(game, {instance: start}, Wanted(scene, limit, player), wait)
    answer = answers.get(instance) or Page(b"", start, more=False)
    if answer == "stopped":
        raise not_running(game, instance)
    if answer == "stale":
        raise StaleCursor("The feed cannot go on from this cursor: take a new snapshot.")
    return encode(as_entry(answer))


@routes.add(f"POST {GAME}/feed", "viewer", answers=Feeds)
def read_feeds(waiters: Waiters, actor: Actor, game: str, body: Following) -> bytes:
    """Read the feeds of many instances over one connection.

    It answers as soon as any of them has news. Quiet instances are left out.
    """
    for name in body.cursors:
        actor.require("viewer", game, name)
    cursors = {name: parsed_or_stale(text) for name, text in body.cursors.items()}
    answers = waiters.long_poll(
        game, cursors, Wanted(body.scene, body.limit, body.player), body.wait
    )
    return encode({"feeds": {name: as_entry(answer) for name, answer in answers.items()}})


def parsed_or_stale(text: str) -> Cursor:
    """One unreadable cursor must not hold up the other instances."""
    try:
        return Cursor.parse(text)
    except Invalid:
        return Cursor(instance_id=0, marks=())


def as_entry(answer: Page | Ended) -> dict[str, Any]:
    """A FeedPage or a FeedEnd, with the events as the ready JSON that they are stored in."""
    if not isinstance(answer, Page):
        return {"error": answer}
    events = b"[%s]" % answer.lines[:-1].replace(b"\n", b",")
    return {"events": Raw(events), "cursor": str(answer.cursor), "more": answer.more}

"""Objects and feed events as game servers see them. Keys with no value are left out."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

CreatedBy = Literal["spawner", "initial", "manual", "game"]
Reason = Literal["expired", "despawned", "edited", "reported", "rejected", "parent"]
At = tuple[int | float, ...] | dict[str, int | float]


class ObjectView(Struct, omit_defaults=True, gc=False):
    """One object in the world."""

    id: str
    type: str
    created_by: CreatedBy
    spawned_at: str
    props: dict[str, Any]
    scene: str | None = None
    spawner: str | None = None
    at: At | None = None
    expires_at: str | None = None
    place: str | None = None
    z_range: tuple[int | float, int | float] | None = None
    heading: int | float | None = None
    roams: dict[str, str] | None = None
    approved: bool = False
    parent: str | None = None
    slot: int | dict[str, int | str] | None = None
    owner: str | None = None
    contents: "list[ObjectView] | None" = None


class _Event(Struct, tag_field="kind", omit_defaults=True, gc=False):
    time: str


class Spawned(_Event, tag="spawned"):
    """An object appeared. Parents come before their contents."""

    object: ObjectView
    on_spawn: tuple[str, ...]


class Removed(_Event, tag="removed"):
    """An object is gone. `spawner` placed it, and `by` is who the report or command names."""

    id: str
    reason: Reason
    scene: str
    type: str | None = None
    spawner: str | None = None
    by: str | None = None
    owner: str | None = None


class Moved(_Event, tag="moved"):
    """An object is somewhere else. `from_scene` and `object` come with a change of scene."""

    id: str
    scene: str
    place: str | None
    at: At | None
    parent: str | None
    from_scene: str | None = None
    object: ObjectView | None = None
    owner: str | None = None


class Updated(_Event, tag="updated"):
    """An object's props changed; these are all of them."""

    id: str
    props: dict[str, Any]
    scene: str
    owner: str | None = None


class Given(_Event, tag="given"):
    """An object was handed to a player, with its contents nested. It is not kept."""

    player: str
    object: ObjectView
    scene: str | None = None


class Announced(_Event, tag="announced"):
    """A spawner is about to run or respawn."""

    spawner: str
    scene: str
    due_at: str
    copy: str | None = None
    owner: str | None = None


Event = Spawned | Removed | Moved | Updated | Given | Announced


class Placed(Struct):
    """The objects that a call placed or gave, with their contents nested."""

    objects: list[ObjectView]


class Receipt(Struct):
    """The answer to a report: the removals that it won, and the ids that were gone already."""

    removed: list[str]
    gone: list[str]


_encoder = msgspec.json.Encoder()
encode = _encoder.encode
encode_lines = _encoder.encode_lines


def nest(views: list[ObjectView]) -> list[ObjectView]:
    """Put copies of the contents inside copies of their parents, which must come first."""
    copies = {view.id: structs.replace(view, contents=view.contents or []) for view in views}
    outermost: list[ObjectView] = []
    for view in copies.values():
        parent = copies.get(view.parent or "")
        siblings = outermost if parent is None else parent.contents
        assert siblings is not None
        siblings.append(view)
    return outermost

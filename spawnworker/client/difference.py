"""The events that lead from the objects that a mirror holds to those of a snapshot."""

from collections.abc import Iterator, Mapping

from msgspec import to_builtins

from spawnworker.client.data import GameObject, Json

POSITION = ("scene", "place", "at", "parent")
_IDENTITY = ("type", "spawned_at")  # A game may use an id of its own again, in a new instance.

Objects = Mapping[str, GameObject]


def difference(held: Objects, fresh: Objects, reason: str) -> Iterator[Json]:
    """Parents appear before their contents, and go after them."""
    for new in _parents_first(fresh):
        old = held.get(new.id)
        if old is not None and _differ(old, new, _IDENTITY):
            yield {"kind": "removed", "id": old.id, "reason": reason}
            old = None
        if old is None:
            yield {"kind": "spawned", "time": new.spawned_at, "object": to_builtins(new)}
            continue
        if _differ(old, new, POSITION):
            yield {"kind": "moved", "id": new.id, "object": to_builtins(new)}
        if old.props != new.props:
            yield {"kind": "updated", "id": new.id, "props": new.props}
    for old in reversed(_parents_first(held)):
        if old.id not in fresh:
            yield {"kind": "removed", "id": old.id, "reason": reason}


def _differ(old: GameObject, new: GameObject, fields: tuple[str, ...]) -> bool:
    return any(getattr(old, field) != getattr(new, field) for field in fields)


def _parents_first(objects: Objects) -> list[GameObject]:
    ordered: dict[str, GameObject] = {}
    for start in objects.values():
        lineage: dict[str, GameObject] = {}
        link: GameObject | None = start
        while link is not None and link.id not in ordered and link.id not in lineage:
            lineage[link.id] = link
            link = objects.get(link.parent or "")
        ordered.update(reversed(lineage.items()))
    return list(ordered.values())

"""Reading stored objects apart from any step: for snapshots, and for an object's history.

The object pages of a large instance carry labels: short hashes of the scenes, types and spawners
of their live objects. An index of those leads a filtered snapshot to the pages of its answer. Small
instances have none, since reading them whole costs less than keeping the index would.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import Connection, Index, func, text

from spawnworker.engine.model.state import (
    ObjectPage,
    PropsPage,
    Stored,
    Thing,
    TracePage,
    index_in_page,
    locate,
    props_key,
    traces_key,
)
from spawnworker.store.bodies import expand
from spawnworker.store.bulk import array, columns, run
from spawnworker.store.side_pages import restore_props, restore_traces
from spawnworker.store.tables import pages, shard_id

LABELLED_FROM = 500  # live objects in an instance

_decode_objects = msgspec.msgpack.Decoder(ObjectPage).decode
_decode_props = msgspec.msgpack.Decoder(PropsPage).decode
_decode_traces = msgspec.msgpack.Decoder(TracePage).decode

PAGES_BY_KEY = """
    SELECT w.id, w.key, p.body FROM unnest(%s::bigint[], %s::text[]) w(id, key),
    LATERAL (SELECT body FROM pages WHERE shard_id = w.id AND key = w.key COLLATE "C" LIMIT 1) p
"""
_ALL = "SELECT shard_id, key, body FROM pages WHERE shard_id >= %s AND shard_id < %s AND key < 'p'"
# A page that was written while its instance was small has no labels until it next changes.
_WITH_LABELS = f"""
    {_ALL} AND labels IS NULL
    UNION ALL SELECT shard_id, key, body FROM pages
    WHERE labels <> '' AND string_to_array(labels, ' ') @> %s::text[]
"""

Index(
    "pages_labels_idx",
    func.string_to_array(pages.c.labels, text("' '::text")),
    postgresql_using="gin",
    postgresql_where=text("labels <> ''"),
    postgresql_with={"gin_pending_list_limit": 64},  # kB, which every search reads whole
)
Index(
    "pages_unlabelled_idx", pages.c.shard_id, postgresql_where=text("labels IS NULL AND key < 'p'")
)


class Filter(NamedTuple):
    scene: str | None = None
    type: str | None = None
    spawners: frozenset[int] | None = None
    # Leaves out other players' own objects.
    player: str | None = None

    def admits(self, thing: Thing) -> bool:
        return (
            (self.scene is None or thing.scene == self.scene)
            and (self.type is None or thing.type == self.type)
            and (self.spawners is None or thing.spawner in self.spawners)
            and (self.player is None or thing.owner in (None, self.player))
        )


class _Unread(Stored):
    """An ObjectPage whose objects are left encoded."""

    things: list[msgspec.Raw]
    props_aside: bool = False


_decode_unread = msgspec.msgpack.Decoder(_Unread).decode
_decode_thing = msgspec.msgpack.Decoder(Thing).decode


def labels_of(instance_id: int, things: list[Thing]) -> str:
    scenes, types = {thing.scene for thing in things}, {thing.type for thing in things}
    return " ".join(_labels(instance_id, {*scenes, *types, *{thing.spawner for thing in things}}))


def _labels(instance_id: int, values: Iterable[str | int | None]) -> list[str]:
    """In a fixed order, so that a page's labels change only with what it holds."""
    prefix = f"{instance_id:x}"
    return sorted([prefix + _hash(value) for value in values if value is not None])


@lru_cache(maxsize=65_536)
def _hash(value: str | int) -> str:
    """Two values may share one, which only costs the reading of a page."""
    return urlsafe_b64encode(crc32(repr(value).encode()).to_bytes(4)).decode()[:4]


def live_things(connection: Connection, instance_id: int, wanted: Filter) -> Iterator[Thing]:
    """An instance's live objects, each parent before its contents.

    Pages are decoded one at a time, so that a large instance is never in memory twice over.
    """
    holders: list[Thing] = []
    inside: dict[str, Thing] = {}
    for page in _pages_for(connection, instance_id, wanted):
        living = page.living()
        for thing in living if wanted == Filter() else filter(wanted.admits, living):
            if thing.parent is not None:
                inside[thing.id] = thing
                continue
            if thing.children:
                holders.append(thing)
            yield thing
    # Contents whose parent the filter has left out.
    wanted_parents = inside.keys() | {thing.id for thing in holders}
    orphans = [thing for thing in inside.values() if thing.parent not in wanted_parents]
    yield from orphans
    holders += orphans
    for thing in holders:
        contents = [inside[id] for id in thing.children or () if id in inside]
        yield from contents
        holders += contents


def _pages_for(connection: Connection, instance_id: int, wanted: Filter) -> Iterator[ObjectPage]:
    """Those that may hold what is wanted, the oldest of each shard first."""
    if wanted.spawners == frozenset():
        return
    spawner = min(wanted.spawners) if wanted.spawners and len(wanted.spawners) == 1 else None
    shards = [shard_id(instance_id, 0), shard_id(instance_id + 1, 0)]
    if labels := _labels(instance_id, (wanted.scene, wanted.type, spawner)):
        rows = run(connection, _WITH_LABELS, [*shards, array(labels)])
    else:
        rows = run(connection, _ALL, shards)
    for shard, key, body in sorted(rows, key=lambda row: (row[0], len(row[1]), row[1])):
        page = _decode_objects(expand(body))
        for _, side in _props_pages(connection, [(shard, key)]) if page.props_aside else ():
            restore_props(page, side)
        yield page


def things_by_id(
    connection: Connection, instance_id: int, shards: int, ids: Sequence[str]
) -> list[Thing]:
    """These live objects, in the same order. The others in their pages are not decoded."""
    homes = {id: (shard_id(instance_id, at[0]), at[1]) for id in ids if (at := locate(id, shards))}
    rows = run(connection, PAGES_BY_KEY, columns(list(set(homes.values()))))
    read = {(shard, key): _decode_unread(expand(body)) for shard, key, body in rows}
    sides = dict(_props_pages(connection, [at for at in read if read[at].props_aside]))
    things = []
    for id, home in homes.items():
        index = index_in_page(id)
        things.append(thing := _decode_thing(read[home].things[index]))
        if thing.props is None and home in sides:
            thing.props = sides[home].props[index]
    return things


def _props_pages(
    connection: Connection, object_pages: list[tuple[int, str]]
) -> Iterator[tuple[tuple[int, str], PropsPage]]:
    """By the shard id and key of the object page."""
    sides = {(shard, props_key(key)): (shard, key) for shard, key in object_pages}
    for shard, key, body in run(connection, PAGES_BY_KEY, columns(list(sides))) if sides else ():
        yield sides[shard, key], _decode_props(expand(body))


def remembered(connection: Connection, shard: int, key: str, object_id: str) -> Thing | None:
    """An object that is live, or that has not been gone for long, with all of its traces."""
    query = """
        SELECT body, NULL AS written_at FROM pages WHERE shard_id = %s AND key = %s
        UNION ALL SELECT body, written_at FROM history WHERE shard_id = %s AND key = %s
        ORDER BY written_at DESC NULLS FIRST LIMIT 1
    """
    rows = run(connection, query, [shard, key, shard, key])
    if not rows:
        return None
    page = _decode_objects(expand(rows[0][0]))

    def side(side_key: str) -> bytes:
        return expand(run(connection, PAGES_BY_KEY, columns([(shard, side_key)]))[0][2])

    if page.props_aside:
        restore_props(page, _decode_props(side(props_key(key))))
    if page.traces_aside:
        restore_traces(page, _decode_traces(side(traces_key(key))))
    return page.holding(object_id)

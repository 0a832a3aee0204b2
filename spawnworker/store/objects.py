"""Reading stored objects apart from any step: for snapshots, and for an object's history.

Each object page carries labels: short hashes of the scenes, types and spawners of its live objects.
PostgreSQL passes over the pages that lack a wanted label, so they are neither sent nor decoded.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import Connection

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
from spawnworker.store.bulk import columns, run
from spawnworker.store.side_pages import restore_props, restore_traces
from spawnworker.store.tables import shard_id

_decode_objects = msgspec.msgpack.Decoder(ObjectPage).decode
_decode_props = msgspec.msgpack.Decoder(PropsPage).decode
_decode_traces = msgspec.msgpack.Decoder(TracePage).decode

PAGES_BY_KEY = """
    SELECT w.id, w.key, p.body FROM unnest(%s::bigint[], %s::text[]) w(id, key),
    LATERAL (SELECT body FROM pages WHERE shard_id = w.id AND key = w.key COLLATE "C" LIMIT 1) p
"""
# Pages that 0.1.0 wrote have no labels until they next change.
_LABELLED = """
    SELECT shard_id, key, body FROM pages
    WHERE shard_id >= %s AND shard_id < %s AND key < 'p' AND (labels IS NULL OR (
        strpos(labels, %s) > 0 AND strpos(labels, %s) > 0 AND strpos(labels, %s) > 0
    ))
"""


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


def labels_of(things: list[Thing]) -> str:
    scenes, types = {thing.scene for thing in things}, {thing.type for thing in things}
    spawners = {thing.spawner for thing in things}
    return "".join([*map(_label, scenes), *map(_label, types), *map(_label, spawners)])


@lru_cache(maxsize=65_536)
def _label(value: str | int | None) -> str:
    """Two values may share one, which only costs the reading of a page."""
    if value is None:
        return ""
    return urlsafe_b64encode(crc32(repr(value).encode()).to_bytes(4)).decode()[:4]


def live_things(connection: Connection, instance_id: int, wanted: Filter) -> list[Thing]:
    """An instance's live objects, each parent before its contents."""
    if wanted.spawners == frozenset():
        return []
    spawner = min(wanted.spawners) if wanted.spawners and len(wanted.spawners) == 1 else None
    shards = [shard_id(instance_id, 0), shard_id(instance_id + 1, 0)]
    rows = run(connection, _LABELLED, [*shards, *map(_label, (wanted.scene, wanted.type, spawner))])
    rows.sort(key=lambda row: (row[0], len(row[1]), row[1]))  # a shorter key is an older page
    pages = {(shard, key): _decode_objects(expand(body)) for shard, key, body in rows}
    for place, side in _props_pages(connection, [at for at in pages if pages[at].props_aside]):
        restore_props(pages[place], side)
    living = [thing for page in pages.values() for thing in page.living()]
    if wanted != Filter():
        living = list(filter(wanted.admits, living))
    things = {thing.id: thing for thing in living}
    ordered = [thing for thing in things.values() if thing.parent not in things]
    for thing in ordered:
        if thing.children:
            ordered += [things[id] for id in thing.children if id in things]
    return ordered


def things_by_id(
    connection: Connection, instance_id: int, shards: int, ids: Sequence[str]
) -> list[Thing]:
    """These live objects, in the same order. The others in their pages are not decoded."""
    homes = {id: (shard_id(instance_id, at[0]), at[1]) for id in ids if (at := locate(id, shards))}
    rows = run(connection, PAGES_BY_KEY, columns(list(set(homes.values()))))
    pages = {(shard, key): _decode_unread(expand(body)) for shard, key, body in rows}
    sides = dict(_props_pages(connection, [at for at in pages if pages[at].props_aside]))
    things = []
    for id, home in homes.items():
        index = index_in_page(id)
        things.append(thing := _decode_thing(pages[home].things[index]))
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

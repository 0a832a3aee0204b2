"""Reading stored objects apart from any step: for snapshots, and for an object's history.

Each object page carries labels: short hashes of the scenes, types and spawners of its live objects.
PostgreSQL passes over the pages that lack a wanted label, so they are neither sent nor decoded.
"""

from base64 import urlsafe_b64encode
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import Connection

from spawnworker.engine.model.state import (
    ObjectPage,
    PropsPage,
    Thing,
    TracePage,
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
    spawner: int | None = None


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
    shards = [shard_id(instance_id, 0), shard_id(instance_id + 1, 0)]
    rows = run(connection, _LABELLED, [*shards, *map(_label, wanted)])
    rows.sort(key=lambda row: (row[0], len(row[1]), row[1]))  # a shorter key is an older page
    pages = {(shard, key): _decode_objects(expand(body)) for shard, key, body in rows}
    if aside := [(id, props_key(key)) for (id, key), page in pages.items() if page.props_aside]:
        for shard, key, body in run(connection, PAGES_BY_KEY, columns(aside)):
            restore_props(pages[shard, key[1:]], _decode_props(expand(body)))
    scene, type, spawner = wanted
    things = {
        thing.id: thing
        for page in pages.values()
        for thing in page.things
        if thing.removed_at is None
        and (scene is None or thing.scene == scene)
        and (type is None or thing.type == type)
        and (spawner is None or thing.spawner == spawner)
    }
    ordered = [thing for thing in things.values() if thing.parent not in things]
    for thing in ordered:
        if thing.children:
            ordered += [things[id] for id in thing.children if id in things]
    return ordered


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

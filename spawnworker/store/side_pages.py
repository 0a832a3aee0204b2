"""Keeping object pages small, since each death rewrites one.

Traces and props stay with their objects until they weigh the page down. Then they move to side
pages, which a death leaves alone. A page takes them back when it goes to the history.
"""

from typing import cast

import msgspec

from spawnworker.engine.model.state import (
    MOST_TRACES,
    ObjectPage,
    PropsPage,
    Shard,
    TracePage,
    props_key,
    traces_key,
)
from spawnworker.store.bodies import compress

# Compressed. A full page of plain objects is about this large.
HEAVY_PAGE_BYTES = 2_000
MOST_TRACES_IN_PAGE = 24
MOST_PROPS_BYTES_IN_PAGE = 1_500


def side_keys(key: str, page: ObjectPage) -> list[str]:
    return [props_key(key)] * page.props_aside + [traces_key(key)] * page.traces_aside


def restore_props(page: ObjectPage, side: PropsPage) -> None:
    """The engine sees whole objects. Props that the page itself holds are the newer."""
    for thing, props in zip(page.things, side.props, strict=False):
        if thing.props is None:
            thing.props = props


def restore_traces(page: ObjectPage, side: TracePage) -> None:
    for index, earlier in side.traces.items():
        thing = page.things[index]
        thing.traces = [*earlier, *(thing.traces or ())][-MOST_TRACES:]


def leave_out_props(shard: Shard, key: str, page: ObjectPage) -> None:
    """Undoes `restore_props`, but for those that have been replaced since."""
    side = cast(PropsPage, shard.pages[props_key(key)])
    for thing, props in zip(page.things, side.props, strict=False):
        if thing.props is props:
            thing.props = None


def lighten(shard: Shard, key: str, page: ObjectPage) -> bool:
    """Returns whether it moved anything aside."""
    traces = sum([len(thing.traces) for thing in page.things if thing.traces])
    props = msgspec.msgpack.encode([thing.props for thing in page.things if thing.props])
    if many_traces := traces > MOST_TRACES_IN_PAGE:
        _set_traces_aside(shard, key, page)
    if heavy_props := len(compress(props)) > MOST_PROPS_BYTES_IN_PAGE:
        _set_props_aside(shard, key, page)
    return many_traces or heavy_props


def make_whole(shard: Shard, key: str, page: ObjectPage) -> list[str]:
    """Returns the keys of its side pages, which the shard no longer has."""
    keys = side_keys(key, page)
    shard.read(keys)
    for side in [shard.pages.pop(each) for each in keys]:
        if isinstance(side, TracePage):
            restore_traces(page, side)
    page.props_aside = page.traces_aside = False
    return keys


def _set_traces_aside(shard: Shard, key: str, page: ObjectPage) -> None:
    shard.read([traces_key(key)])
    if page.traces_aside:
        restore_traces(page, cast(TracePage, shard.pages[traces_key(key)]))
    side = shard.pages[traces_key(key)] = TracePage({})
    for index, thing in enumerate(page.things):
        if thing.traces:
            thing.moved = thing.has_moved
            side.traces[index], thing.traces = thing.traces, None
    page.traces_aside = True


def _set_props_aside(shard: Shard, key: str, page: ObjectPage) -> None:
    shard.read([props_key(key)])
    if page.props_aside:
        restore_props(page, cast(PropsPage, shard.pages[props_key(key)]))
    shard.pages[props_key(key)] = PropsPage([thing.props for thing in page.things])
    page.props_aside = True
    leave_out_props(shard, key, page)

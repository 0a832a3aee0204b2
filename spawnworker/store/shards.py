"""Locking shards and reading their pages, in a fixed number of statements for any batch."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec import field
from sqlalchemy import Connection, Engine

from spawnworker.engine.model.state import (
    FORMAT,
    PAGE_KINDS,
    ObjectPage,
    PropsPage,
    Shard,
    ShardHead,
    props_key,
)
from spawnworker.errors import Damaged, Unavailable
from spawnworker.store import ledgers
from spawnworker.store.bodies import expand
from spawnworker.store.bulk import array, columns, run
from spawnworker.store.database import NOW, ask
from spawnworker.store.objects import PAGES_BY_KEY
from spawnworker.store.side_pages import restore_props

decode_head = msgspec.msgpack.Decoder(ShardHead).decode
_decoders = {kind: msgspec.msgpack.Decoder(page).decode for kind, page in PAGE_KINDS.items()}


class NewerShard(Unavailable):
    """A later release has written it. In an upgrade, another try may reach a process of that."""


class ShardRow(NamedTuple):
    """A shard's row, with its game's current revision and the time at which it was read."""

    id: int
    game_id: int
    instance_id: int
    number: int
    format: int = FORMAT
    revision: int = 0
    version: int = 0
    due_at: int | None = None
    worked_at: int = 0
    error: str | None = None
    live: int = 0
    spawn_rate: float = 0
    feed_end: int = 0
    feed_tag: int = 0
    head: bytes = b""
    game_revision: int = 0
    game_tag: int = 0
    now: int = 0

    def check_format(self) -> None:
        if self.format > FORMAT:
            raise NewerShard(
                f"An instance is stored in format {self.format} by a newer Spawnworker, and this "
                f"one reads up to format {FORMAT}. Upgrade it."
            )


class StoredShard(Shard, kw_only=True):
    """A shard whose pages are read when they are first wanted."""

    row: ShardRow
    connection: Connection
    # Each page that was asked for, as it was stored, or None if there was none.
    stored: dict[str, bytes | None] = field(default_factory=dict)
    # The earliest work in the pages that have not been read. It may be too early, never too late.
    rest_due: int | None = None
    # Why a page could not be decoded, which must not stop the other shards of its batch.
    damage: Exception | None = None
    # Object pages that were just read, and whose props are in side pages.
    lacking_props: list[str] = field(default_factory=list)

    def read(self, keys: Iterable[str]) -> None:
        read_pages(self.connection, [(self, keys)])
        self.check()

    def read_all(self, prefix: str) -> None:
        end = prefix[:-1] + chr(ord(prefix[-1]) + 1)
        query = "SELECT key, body FROM pages WHERE shard_id = %s AND key >= %s AND key < %s"
        for key, body in run(self.connection, query, [self.row.id, prefix, end]):
            self.take(key, body)
        _restore_props(self.connection, [self])
        self.check()

    def take(self, key: str, body: bytes) -> None:
        if key not in self.pages:
            try:
                self.stored[key] = body = expand(body)
                self._decode(key, body)
            except ValueError as error:
                self.damage = error

    def _decode(self, key: str, body: bytes) -> None:
        page = self.pages[key] = _decoders[key[0]](body)
        if isinstance(page, ObjectPage) and page.props_aside:
            self.lacking_props.append(key)

    def as_read(self) -> "StoredShard":
        """A copy without the changes that a step has made."""
        shard = opened(self.connection, self.row)
        shard.stored, shard.rest_due, shard.horizon = self.stored, self.rest_due, self.horizon
        shard.damage = self.damage
        for key, body in self.stored.items() if self.damage is None else ():
            if body is not None:
                shard._decode(key, body)
        _restore_props(self.connection, [shard])
        return shard

    def check(self) -> None:
        if self.damage is not None:
            raise Damaged(
                f"The stored state of {self.head.instance} cannot be read ({self.damage}). "
                "Restore a backup, or stop the instance and start it again."
            )


_SELECT = f"""
    SELECT s.*, g.revision, g.tag, {NOW}
    FROM (
        SELECT {", ".join(ShardRow._fields[:-3])} FROM shards
        WHERE id = ANY(%s::bigint[]) ORDER BY id {{lock}}
    ) s, LATERAL (SELECT revision, tag FROM games WHERE id = s.game_id LIMIT 1) g
"""
WAIT = _SELECT.format(lock="FOR NO KEY UPDATE")
SKIP = _SELECT.format(lock="FOR NO KEY UPDATE SKIP LOCKED")
PEEK = _SELECT.format(lock="")


def select(connection: Connection, ids: Iterable[int], how: str) -> list[ShardRow]:
    """Shards' rows in order: locked with `WAIT` or `SKIP`, or just looked at with `PEEK`."""
    return [ShardRow(*row) for row in run(connection, how, [array(ids)])]


def existing(connection: Connection, ids: Iterable[int]) -> set[int]:
    rows = run(connection, "SELECT id FROM shards WHERE id = ANY(%s::bigint[])", [array(ids)])
    return {id for (id,) in rows}


def opened(connection: Connection, row: ShardRow) -> StoredShard:
    row.check_format()
    return StoredShard(
        row.number,
        decode_head(row.head),
        row.revision,
        row.version,
        row.worked_at,
        row.live,
        row=row,
        connection=connection,
        rest_due=row.due_at,
    )


_DUE_PAGES = """
    SELECT s.id, p.* FROM unnest(%s::bigint[]) s(id), LATERAL (
        (SELECT key, due_at, body FROM pages WHERE shard_id = s.id AND due_at <= %s
         ORDER BY due_at FETCH FIRST (%s::int) ROWS WITH TIES)
        UNION ALL
        (SELECT key, due_at, NULL FROM pages WHERE shard_id = s.id AND due_at > %s
         ORDER BY due_at LIMIT 1)
    ) p
"""


def read_due(
    connection: Connection, shards: Sequence[StoredShard], now: int, most_pages: int = 2**31 - 1
) -> None:
    """Read the pages with work due, the earliest first, and learn when the others are due."""
    due = {s.row.id: s for s in shards if s.row.due_at is not None and s.row.due_at <= now}
    if not due:
        return
    times: dict[int, list[int]] = {id: [] for id in due}
    for shard in due.values():
        shard.rest_due = None
    for id, key, due_at, body in run(connection, _DUE_PAGES, [array(due), now, most_pages, now]):
        if body is None:
            due[id].rest_due = due_at
        else:
            due[id].take(key, body)
            times[id].append(due_at)
    for id, read in times.items():
        if len(read) >= most_pages:
            due[id].horizon = due[id].rest_due = max(read)
    _restore_props(connection, due.values())


def read_pages(connection: Connection, wanted: Iterable[tuple[StoredShard, Iterable[str]]]) -> None:
    shards, pairs = {}, []
    for shard, keys in wanted:
        shards[shard.row.id] = shard
        for key in keys:
            if key not in shard.stored and key not in shard.pages:
                shard.stored[key] = None
                pairs.append((shard.row.id, key))
    if pairs:
        for id, key, body in run(connection, PAGES_BY_KEY, columns(pairs)):
            shards[id].take(key, body)
        _restore_props(connection, shards.values())


def _restore_props(connection: Connection, shards: Iterable[StoredShard]) -> None:
    lacking = [(shard, shard.lacking_props) for shard in shards if shard.lacking_props]
    for shard, _ in lacking:
        shard.lacking_props = []
    if lacking:
        read_pages(connection, [(shard, map(props_key, keys)) for shard, keys in lacking])
    for shard, keys in lacking:
        for key in keys:
            page, side = shard.pages[key], shard.pages.get(props_key(key))
            if isinstance(page, ObjectPage) and isinstance(side, PropsPage):
                restore_props(page, side)
            else:
                shard.damage = ValueError(f"the props of page {key} are missing")


_DUE = f"""
    WITH moment AS MATERIALIZED (SELECT coalesce(%s::bigint, {NOW}) AS now)
    SELECT s.id, s.game_id, g.revision, g.tag, s.due_at FROM (
        (SELECT id, game_id, due_at FROM shards WHERE due_at <= (SELECT now FROM moment)
         AND {{free}} ORDER BY due_at LIMIT %s)
        UNION ALL
        (SELECT behind.* FROM games g, LATERAL (
            SELECT id, game_id, least(due_at, (SELECT now FROM moment)) FROM shards
            WHERE game_id = g.id AND revision < g.revision AND {{free}} ORDER BY revision LIMIT %s
         ) behind)
    ) s, LATERAL (SELECT revision, tag FROM games WHERE id = s.game_id LIMIT 1) g
    ORDER BY s.due_at
""".format(
    free=f"""format <= {FORMAT} AND coalesce(retry_at, 0) <= (SELECT now FROM moment)
        AND id <> ALL(%s::bigint[]) AND game_id <> ALL(%s::int[])"""
)


class Due(NamedTuple):
    id: int
    game_id: int
    game_revision: int
    game_tag: int
    due_at: int


def find_due(
    connection: Connection,
    now: int | None,
    limit: int,
    skip: Collection[int],
    skip_games: Collection[int],
) -> list[Due]:
    """Shards that have work due or a save to take in, the oldest first."""
    part = [array(skip), array(skip_games), limit]
    found = {row[0]: Due(*row) for row in run(connection, _DUE, [now, *part, *part])}
    return list(found.values())[:limit]


_WORKABLE = f"format <= {FORMAT} AND coalesce(retry_at, 0) <= moment.now"
# Beat asks ten times a second. With no parameters, it is planned once.
_NEXT_DUE = f"""
    WITH moment AS MATERIALIZED (SELECT {NOW} AS now)
    SELECT moment.now, least(
        (SELECT due_at FROM shards WHERE due_at IS NOT NULL AND {_WORKABLE}
         ORDER BY due_at LIMIT 1),
        (SELECT moment.now FROM games g, LATERAL (
            SELECT FROM shards WHERE game_id = g.id AND revision < g.revision AND {_WORKABLE}
            ORDER BY revision LIMIT 1
         ) behind LIMIT 1)
    ) FROM moment
"""


def time_until_due(engine: Engine) -> int | None:
    """In milliseconds, until `find_due` has something to find. It is negative if that is late."""
    [(now, due_at)] = ask(engine, _NEXT_DUE)
    return None if due_at is None else int(due_at - now)


def put_off(connection: Connection, errors: Mapping[int, str], until: int) -> None:
    for id, error in errors.items():
        ledgers.note_failed_shard(connection, id, error[:1000])
        query = "UPDATE shards SET retry_at = %s, error = %s WHERE id = %s"
        run(connection, query, [until, error.replace("\0", "")[:1000], id])

"""Parsed revisions of games, kept in memory and brought up to date by reading what changed."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import distinct_on

from spawnworker.definition import parse_kits, parse_spawner, parse_world
from spawnworker.definition.calendar import to_ms
from spawnworker.definition.identity import Keys
from spawnworker.definition.model import Document, Kits, World
from spawnworker.definition.parsing import parse_caps
from spawnworker.definition.revision import Revision, Saved, Worlds, same
from spawnworker.errors import NotFound, Unavailable
from spawnworker.memory import collector_paused
from spawnworker.store import catalog
from spawnworker.store.catalog import games, revisions, spawner_revisions, worlds

BUDGET_BYTES = 16_000_000  # of stored documents; parsed, they take some twenty times that
IN_USE_SECONDS = 60  # a game used this recently stays, or two large ones would evict each other
PARSED_VERSIONS = 8
EARLIER_REVISIONS = 4


class NewerFormat(Unavailable):
    """The game was saved by a later release."""


@dataclass(eq=False)
class StoredWorld:
    packed: bytes
    known: World | None = None  # by the process that saved it

    @cached_property
    def world(self) -> World:
        with collector_paused():
            return self.known or parse_world(catalog.unpack_world(self.packed))

    def __call__(self) -> World:
        return self.world


@dataclass
class Entry:
    revision: Revision
    tag: int = 0
    size: int = 0
    worlds: dict[int, StoredWorld] = field(default_factory=dict)
    # With their tags, for transactions whose snapshot is from just before a save.
    earlier: tuple[tuple[int, Revision], ...] = ()
    used: float = field(default_factory=time.monotonic)


class GameCache:
    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._budget = budget
        self._entries: dict[int, Entry] = {}
        self._loading: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def at_least(
        self,
        connection: sa.Connection,
        game_id: int,
        revision: int,
        tag: int,
        parsed: Revision | None = None,
    ) -> Revision:
        """That revision, as read from `games`, or the current one if there was a save since.

        A caller that has just saved it passes what it has `parsed`, which spares doing so again.
        """
        if found := self._cached(game_id, revision, tag):
            return found
        # Many requests miss at once after a save. One of them loads, and the others wait for it.
        with self._loading[game_id]:
            if found := self._cached(game_id, revision, tag):
                return found
            query = sa.select(games.c.revision, games.c.tag).where(games.c.id == game_id)
            current = connection.execute(query).first()
            if current is None:
                raise NotFound("That game does not exist any more.")
            if found := self._cached(game_id, *current):
                return found
            cached = self._entries.get(game_id)
            if found := dict(cached.earlier if cached else ()).get(current.tag):
                return found
            entry = _load(connection, game_id, current.revision, cached, parsed)
            self._entries[game_id] = entry
        self._evict()
        return entry.revision

    def find(self, connection: sa.Connection, name: str) -> tuple[int, Revision]:
        """The id and current revision of the game of that name."""
        # PostgreSQL takes neither NUL nor lone surrogates, and no name holds them.
        row = name.isprintable() and connection.execute(_BY_NAME, {"name": name}).first()
        if not row:
            raise NotFound(f"There is no game {name!r}.")
        return row.id, self.at_least(connection, row.id, row.revision, row.tag)

    def __contains__(self, game_id: int) -> bool:
        return game_id in self._entries

    def forget(self, game_id: int) -> None:
        self._entries.pop(game_id, None)

    def _cached(self, game_id: int, number: int, tag: int) -> Revision | None:
        entry = self._entries.get(game_id)
        if entry is None or entry.tag != tag or entry.revision.number != number:
            return None
        entry.used = time.monotonic()
        return entry.revision

    def _evict(self) -> None:
        entries = sorted(self._entries.items(), key=lambda item: item[1].used)
        excess = sum(entry.size for _, entry in entries) - self._budget
        for game_id, entry in entries:
            if excess <= 0 or entry.used > time.monotonic() - IN_USE_SECONDS:
                break
            excess -= entry.size
            self.forget(game_id)


_BY_NAME = sa.select(games).where(games.c.name == sa.bindparam("name"))


def _load(
    connection: sa.Connection,
    game_id: int,
    number: int,
    cached: Entry | None,
    parsed: Revision | None,
) -> Entry:
    """Every query is bounded by `number`, so a save that commits meanwhile is not half seen."""
    base = Entry(Revision(0, ""))
    just_saved = parsed if parsed and parsed.number == number else None
    parsed = parsed or (cached or base).revision
    own = revisions.c
    rows = {
        row.number: row
        for row in connection.execute(
            sa.select(own.number, own.tag, own.format, own.head, own.saved_at).where(
                own.game_id == game_id, own.number.in_([number, (cached or base).revision.number])
            )
        )
    }
    if rows[number].format > catalog.FORMAT:
        raise NewerFormat(
            f"This game was saved by a newer Spawnworker, in format {rows[number].format}, and "
            f"this one reads up to format {catalog.FORMAT}. Upgrade it."
        )
    # After a database restore, what is cached may never have happened.
    if cached and cached.revision.number < number:
        ancestor = rows.get(cached.revision.number)
        base = cached if ancestor and ancestor.tag == cached.tag else base
    since = base.revision.number
    head = msgspec.json.decode(rows[number].head, type=catalog.RevisionHead)

    new_outline = _outline(connection, game_id, since, number)
    stored_worlds = base.worlds
    if head.version != base.revision.version:
        stored_worlds = _load_worlds(connection, game_id, base.worlds, head.version)
        if just_saved:
            stored_worlds[head.version].known = just_saved.worlds[head.version]
    changed = _spawners(
        connection, game_id, spawner_revisions.c.revision.between(since + 1, number)
    )
    spawners = base.revision.spawners | _parsed(changed, parsed)
    revision = _revision(base.revision, rows[number], new_outline, parsed.kits)
    revision = replace(revision, worlds=Worlds(stored_worlds), spawners=spawners)
    size = base.size + len(new_outline or b"") + sum(len(row.document) for row in changed)
    size += sum(len(stored_worlds[new].packed) for new in stored_worlds.keys() - base.worlds.keys())
    earlier = (*base.earlier, (base.tag, base.revision))[-EARLIER_REVISIONS:] if since else ()
    return Entry(revision, rows[number].tag, size, stored_worlds, earlier)


def rewind(connection: sa.Connection, game_id: int, later: Revision, number: int) -> Revision:
    """An earlier revision. Only what has changed since then is read."""
    if not 1 <= number <= later.number:
        raise NotFound(f"{later.name} has no revision {number}: the latest is {later.number}.")
    if number == later.number:
        return later
    own = revisions.c
    since = own.game_id == game_id, own.number.between(number + 1, later.number)
    applied_since = sa.select(sa.func.count(own.outline) > 0).where(*since).correlate(None)
    row = connection.execute(
        sa.select(own.number, own.head, own.saved_at, applied_since.label("applied_since")).where(
            own.game_id == game_id, own.number == number
        )
    ).one()
    outline = _outline(connection, game_id, 0, number) if row.applied_since else None
    spawners = {id: saved for id, saved in later.spawners.items() if saved.changed_in <= number}
    if ids := list(later.spawners.keys() - spawners.keys()):
        wanted = spawner_revisions.c.spawner_id == sa.any_(sa.literal(ids, sa.ARRAY(sa.Integer)))
        rows = _spawners(connection, game_id, wanted & (spawner_revisions.c.revision <= number))
        spawners = dict(sorted((spawners | _parsed(rows, later)).items()))
    return replace(_revision(later, row, outline, later.kits), spawners=spawners)


def _revision(other: Revision, row: Any, outline: bytes | None, kits: Kits) -> Revision:
    """The revision of a row, with the worlds and the spawners of another."""
    head = msgspec.json.decode(row.head, type=catalog.RevisionHead)
    document = other.outline if outline is None else msgspec.json.decode(outline)
    return replace(
        other,
        number=row.number,
        name=head.name,
        time_zone=head.time_zone,
        shards=head.shards,
        version=head.version,
        kits=other.kits if outline is None else _kits(document["kits"], kits),
        caps=other.caps if outline is None else parse_caps(document.get("caps")),
        rates=head.rates,
        upgrade=head.upgrade,
        upgrade_above=head.upgrade_above,
        outline=document,
        kit_keys=head.kit_keys,
        initial_keys=head.initial_keys,
        saved_at=to_ms(row.saved_at),
    )


def _outline(connection: sa.Connection, game_id: int, after: int, until: int) -> bytes | None:
    own = revisions.c
    outline: bytes | None = connection.scalar(
        sa.select(own.outline)
        .where(own.game_id == game_id, own.number.between(after + 1, until))
        .where(own.outline.is_not(None))
        .order_by(own.number.desc())
        .limit(1)
    )
    return outline


def _spawners(
    connection: sa.Connection, game_id: int, wanted: sa.ColumnElement[bool]
) -> Sequence[sa.Row[Any]]:
    """Of each spawner, the latest of the wanted rows."""
    own = spawner_revisions.c
    return connection.execute(
        sa.select(spawner_revisions)
        .ext(distinct_on(own.spawner_id))
        .where(own.game_id == game_id, wanted)
        .order_by(own.spawner_id, own.revision.desc())
    ).all()


def _parsed(rows: Sequence[sa.Row[Any]], known: Revision) -> dict[int, Saved]:
    return {row.spawner_id: _saved(row, known.spawners.get(row.spawner_id)) for row in rows}


def _load_worlds(
    connection: sa.Connection, game_id: int, known: dict[int, StoredWorld], latest: int
) -> dict[int, StoredWorld]:
    rows = connection.execute(
        sa.select(worlds.c.version, worlds.c.document)
        .where(worlds.c.game_id == game_id, worlds.c.version.between(len(known) + 1, latest))
        .order_by(worlds.c.version)
    )
    # Older versions go back to being bytes. Those still played are parsed again on demand.
    kept = {
        version: world if version > latest - PARSED_VERSIONS else StoredWorld(world.packed)
        for version, world in known.items()
    }
    return kept | {row.version: StoredWorld(row.document) for row in rows}


def _kits(documents: Document, known: Kits) -> Kits:
    return {
        name: known[name] if same(known.get(name), rules) else rules
        for name, rules in parse_kits(documents).items()
    }


def _saved(row: sa.Row[Any], known: Saved | None) -> Saved:
    if known and msgspec.json.encode(known.document) == row.document:
        document, spawner = known.document, known.spawner
    else:
        document = msgspec.json.decode(row.document)
        spawner = parse_spawner(document)
    scenes = msgspec.json.decode(row.scenes, type=tuple[tuple[int, str], ...])
    return Saved(
        row.spawner_id,
        row.name,
        spawner,
        document,
        row.revision,
        row.restarts,
        scenes,
        row.deleted,
        row.rule_keys and msgspec.json.decode(row.rule_keys, type=Keys),
    )

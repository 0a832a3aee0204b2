"""The tables that hold games. Saves only add rows, so any revision can be read as it was."""

import re
import secrets
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import distinct_on, insert

from spawnworker.definition.calendar import from_ms
from spawnworker.definition.identity import Keys
from spawnworker.definition.model import Document
from spawnworker.definition.revision import Rate, Revision, Saved
from spawnworker.store import bulk
from spawnworker.store.tables import metadata, shards

# Raise this when a stored definition may say something that older code would misread.
FORMAT = 2


def game_key() -> sa.Column[int]:
    return sa.Column("game_id", sa.ForeignKey("games.id", ondelete="CASCADE"), primary_key=True)


games = sa.Table(
    "games",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("revision", sa.Integer, nullable=False),
    # Random for each revision: a restored database counts up to the same numbers again.
    sa.Column("tag", sa.BigInteger, nullable=False),
)

# Documents are JSON in bytea: jsonb would reorder their keys and refuse NUL.
revisions = sa.Table(
    "revisions",
    metadata,
    game_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("tag", sa.BigInteger, nullable=False),
    sa.Column("format", sa.SmallInteger, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    sa.Column("head", sa.LargeBinary, nullable=False),
    sa.Column("outline", sa.LargeBinary),  # null where the one before still holds
)

worlds = sa.Table(
    "worlds",
    metadata,
    game_key(),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("document", sa.LargeBinary, nullable=False),  # compressed
)

spawner_revisions = sa.Table(
    "spawner_revisions",
    metadata,
    game_key(),
    sa.Column("spawner_id", sa.Integer, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("restarts", sa.Integer, nullable=False),
    sa.Column("scenes", sa.LargeBinary, nullable=False),
    sa.Column("deleted", sa.Text),
    sa.Column("document", sa.LargeBinary, nullable=False),
    sa.Column("rule_keys", sa.LargeBinary),  # null where they follow from the rules alone
    sa.Index("spawner_revisions_since", "game_id", "revision"),
)

outside_edits = sa.Table(
    "outside_edits",
    metadata,
    game_key(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("story", sa.Text, nullable=False),
    sa.Column("replaced", sa.LargeBinary),
    sa.Column("seen", sa.Boolean, nullable=False),
)

_ADD_SPAWNERS = """
    INSERT INTO spawner_revisions
        (game_id, revision, spawner_id, name, action, restarts, scenes, deleted, document,
        rule_keys)
    SELECT %s, %s, id, name, action, restarts, scenes, nullif(deleted, ''), document,
        nullif(keys, 'null')
    FROM unnest(
        %s::int[], %s::text[], %s::text[], %s::int[], %b::bytea[], %s::text[], %b::bytea[],
        %b::bytea[]
    ) AS new (id, name, action, restarts, scenes, deleted, document, keys)
"""


class RevisionHead(msgspec.Struct):
    """The small parts of a revision, which every save writes."""

    name: str
    time_zone: str
    shards: int
    version: int
    spawners: int
    rates: tuple[Rate, ...]
    upgrade: tuple[int, int] | None
    kit_keys: dict[str, Keys] = {}
    initial_keys: dict[int, dict[str, Keys]] = {}
    # What made it, as the audit log says. Release 0.1.0 did not note that.
    action: str | None = None
    upgrade_above: int = 0


def lock(connection: sa.Connection, name: str) -> sa.Row[Any]:
    """Hold a game against other saves. One that is new gets a row at revision 0."""
    held = sa.select(games).where(games.c.name == name).with_for_update(key_share=True)
    if row := connection.execute(held).first():
        return row
    new = insert(games).values(name=name, revision=0, tag=0)
    connection.execute(new.on_conflict_do_nothing())
    return connection.execute(held).one()


def write(
    connection: sa.Connection,
    game_id: int,
    previous: Revision,
    revision: Revision,
    world: Document | None,
    *,
    actor: str,
    action: str,
    clock: Callable[[], int],
) -> int:
    """Store the revision after `previous`, and return its tag. `world` is its latest world.

    Instances take it in as of its time, so that is read after the large parts are written.
    """
    tag = secrets.randbits(63)
    head = RevisionHead(
        revision.name,
        revision.time_zone,
        revision.shards,
        revision.version,
        len(revision.named),
        revision.rates,
        revision.upgrade,
        revision.kit_keys,
        revision.initial_keys,
        action,
        revision.upgrade_above,
    )
    if previous.version != revision.version:
        packed = zlib.compress(msgspec.json.encode(world))
        connection.execute(
            worlds.insert().values(game_id=game_id, version=revision.version, document=packed)
        )
    rows = [
        (
            saved.id,
            saved.name,
            _action(previous.spawners.get(saved.id), saved),
            saved.restarts,
            msgspec.json.encode(saved.scenes),
            saved.deleted or "",
            msgspec.json.encode(saved.document),
            msgspec.json.encode(saved.keys),
        )
        for saved in revision.spawners.values()
        if saved.changed_in == revision.number
    ]
    if rows:
        bulk.run(connection, _ADD_SPAWNERS, [game_id, revision.number, *bulk.columns(rows)])
    same_outline = previous.outline is revision.outline
    connection.execute(
        revisions.insert().values(
            game_id=game_id,
            number=revision.number,
            tag=tag,
            format=FORMAT,
            actor=actor,
            saved_at=from_ms(clock()),
            head=msgspec.json.encode(head),
            outline=None if same_outline else msgspec.json.encode(revision.outline),
        )
    )
    connection.execute(
        games.update().where(games.c.id == game_id).values(revision=revision.number, tag=tag)
    )
    return tag


def _action(old: Saved | None, new: Saved) -> str:
    if new.deleted:
        return "deleted"
    if old is None or old.deleted:
        return "added"
    if old.name != new.name:
        return "renamed"
    return "kit_changed" if old.document is new.document else "changed"


def unpack_world(packed: bytes) -> Document:
    return msgspec.json.decode(zlib.decompress(packed), type=Document)


def world_document(connection: sa.Connection, game_id: int, version: int) -> Document:
    wanted = (worlds.c.game_id == game_id) & (worlds.c.version == version)
    return unpack_world(connection.execute(sa.select(worlds.c.document).where(wanted)).scalar_one())


def played_versions(connection: sa.Connection, game_id: int, revision: Revision) -> frozenset[int]:
    """The world versions that instances play, or will once they have caught up."""
    since, upgraded = revision.upgrade or (0, 0)
    moves = (shards.c.revision < since) & (shards.c.version > revision.upgrade_above)
    version = sa.case((moves, upgraded), else_=shards.c.version)
    query = sa.select(version).distinct().where(shards.c.game_id == game_id)
    return frozenset(connection.scalars(query))


def latest(connection: sa.Connection, only: str | None) -> Sequence[sa.Row[Any, Any, Any]]:
    """The current row of `revisions` for each game, by name."""
    query = (
        sa.select(revisions.c.number, revisions.c.saved_at, revisions.c.head)
        .join(games, (games.c.id == revisions.c.game_id) & (games.c.revision == revisions.c.number))
        .order_by(games.c.name)
    )
    return connection.execute(query if only is None else query.where(games.c.name == only)).all()


def history(
    connection: sa.Connection, game_id: int, spawner_ids: Collection[int], before: int, limit: int
) -> Sequence[sa.Row[Any]]:
    """The saves that touched these spawners, newest first."""
    own = spawner_revisions.c
    return connection.execute(
        sa.select(spawner_revisions, revisions.c.actor, revisions.c.saved_at)
        .join(
            revisions, (revisions.c.game_id == own.game_id) & (revisions.c.number == own.revision)
        )
        .where(own.game_id == game_id, own.spawner_id.in_(spawner_ids), own.revision < before)
        .order_by(own.revision.desc(), own.spawner_id.desc())
        .limit(limit)
    ).all()


def beginnings(
    connection: sa.Connection, game_id: int, spawner_ids: Collection[int]
) -> dict[int, tuple[int, str]]:
    """For each of these spawners, the revision that first added it and the name that it had."""
    own = spawner_revisions.c
    rows = connection.execute(
        sa.select(own.spawner_id, own.revision, own.name)
        .ext(distinct_on(own.spawner_id))
        .where(own.game_id == game_id, own.spawner_id.in_(spawner_ids))
        .order_by(own.spawner_id, own.revision)
    )
    return {id: (revision, name) for id, revision, name in rows}


def last_bearer(connection: sa.Connection, game_id: int, name: str) -> int | None:
    """The id of the spawner that was last saved under this name."""
    own = spawner_revisions.c
    query = sa.select(own.spawner_id).where(own.game_id == game_id, own.name == name)
    found: int | None = connection.scalar(query.order_by(own.revision.desc()).limit(1))
    return found


def author(connection: sa.Connection, game_id: int, number: int) -> tuple[str, str | None]:
    """Who saved a revision, and by what action."""
    own = revisions.c
    query = sa.select(own.actor, own.head).where(own.game_id == game_id, own.number == number)
    actor, head = connection.execute(query).one()
    return actor, msgspec.json.decode(head, type=RevisionHead).action


def stamp(connection: sa.Connection, game_id: int, number: int) -> str | None:
    """Names a revision, and tells it from one of that number in another game or database."""
    own = revisions.c
    tag = connection.scalar(sa.select(own.tag).where(own.game_id == game_id, own.number == number))
    return None if tag is None else f"r{number}-{tag % 2**32:08x}"


def stamped(connection: sa.Connection, game_id: int, text: str | None) -> int:
    """The number of the revision with that stamp, or 0 if the game has none."""
    match = re.fullmatch(r"r([0-9]{1,9})-[0-9a-f]{8}", text or "")
    return int(match[1]) if match and stamp(connection, game_id, int(match[1])) == text else 0

"""The outbox for statistics and webhooks: a row for each step, written with its events.

A row is deleted in the transaction that adds it to the statistics, so each is counted once.
"""

import logging
from typing import NamedTuple, Protocol, get_args

import msgspec
import sqlalchemy as sa

from spawnworker.engine.model.events import Event
from spawnworker.engine.model.ledger import Ledger
from spawnworker.engine.model.state import Shard
from spawnworker.store.bodies import compress, expand
from spawnworker.store.bulk import run
from spawnworker.store.database import NOW
from spawnworker.store.tables import metadata

MOST_ROWS, MOST_BYTES = 5_000, 1_000_000  # in one transaction
_READING = 0x5370_4C64  # an advisory lock

log = logging.getLogger(__name__)

ledgers = sa.Table(
    "ledgers",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("game_id", sa.Integer, nullable=False),
    sa.Column("written_at", sa.BigInteger, nullable=False),
    # Whether the game's webhooks have been told of it.
    sa.Column("relayed", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

INSERT = f"""
    INSERT INTO ledgers (game_id, body, written_at)
    SELECT *, {NOW} FROM unnest(%s::int[], %b::bytea[])
"""
_OLDEST = f"""
    id = ANY(ARRAY(
        SELECT id FROM (
            SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM (
                SELECT id, octet_length(body) AS size FROM ledgers
                WHERE {{}} ORDER BY id LIMIT {MOST_ROWS}
            ) oldest
        ) sized WHERE before < {MOST_BYTES}
    ))
"""
_UNRELAYED = "NOT relayed AND game_id IN (SELECT game_id FROM webhooks)"
_COLUMNS = "id, game_id, written_at, relayed, body"


class StepNote(msgspec.Struct, array_like=True, gc=False):
    """One step of one shard. It is stored as an array: add fields at the end, with a default."""

    instance: str
    instance_id: int
    shard_id: int
    time: int
    ledger: Ledger
    # The shard's events number `first` to `end - 1`, and which kinds are among them.
    first: int = 0
    end: int = 0
    kinds: list[str] = []
    spawned: int = 0
    # How long its work had been due, if any was.
    lateness: int | None = None


class Noted(NamedTuple):
    game_id: int
    written_at: int
    relayed: bool
    step: StepNote


class RowBefore(Protocol):
    """A shard's row as the step found it."""

    @property
    def id(self) -> int: ...
    @property
    def game_id(self) -> int: ...
    @property
    def instance_id(self) -> int: ...
    @property
    def due_at(self) -> int | None: ...
    @property
    def feed_end(self) -> int: ...
    @property
    def now(self) -> int: ...


_KINDS = {kind: kind.__struct_config__.tag for kind in get_args(Event)}
_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(StepNote).decode


def row_of(shard: Shard, row: RowBefore) -> tuple[int, bytes] | None:
    """The values for `INSERT`, unless the step has left nothing to tell."""
    ledger, events, due = shard.ledger, shard.events, row.due_at
    if not (events or ledger.shifts or ledger.draws or ledger.failures):
        return None
    note = StepNote(
        shard.head.instance,
        row.instance_id,
        row.id,
        shard.time,
        ledger,
        row.feed_end,
        row.feed_end + len(events),
        [_KINDS[kind] for kind in set(map(type, events))],
        shard.spawned,
        row.now - due if due is not None and due <= row.now else None,
    )
    return row.game_id, compress(_encode(note))


def note_failed_shard(connection: sa.Connection, shard_id: int, error: str) -> None:
    """Call it before the error is put on the shard's row."""
    query = f"""
        SELECT s.game_id, i.name, i.id, s.error IS NULL, {NOW}
        FROM shards s JOIN instances i ON i.id = s.instance_id WHERE s.id = %s
    """
    for game_id, name, instance_id, was_sound, now in run(connection, query, [shard_id]):
        ledger = Ledger(failures=[(now, "", error, was_sound)])
        body = compress(_encode(StepNote(name, instance_id, shard_id, now, ledger)))
        run(connection, INSERT, [[game_id], [body]])


def take_turn(connection: sa.Connection) -> bool:
    """False while another transaction is reading the outbox, which must be read in order."""
    return bool(connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(_READING))))


def waiting(connection: sa.Connection) -> tuple[int | None, bool]:
    """The age of the oldest row, and whether there are any that webhooks have yet to hear of."""
    query = f"""
        SELECT (SELECT {NOW} - written_at FROM ledgers ORDER BY id LIMIT 1),
            EXISTS (SELECT FROM ledgers WHERE {_UNRELAYED})
    """
    age, unrelayed = run(connection, query, [])[0]
    return age, unrelayed


def take_oldest(connection: sa.Connection) -> list[Noted]:
    query = f"DELETE FROM ledgers WHERE {_OLDEST.format('true')} RETURNING {_COLUMNS}"
    return _read(connection, query)


def take_unrelayed(connection: sa.Connection) -> list[Noted]:
    """Marks them, and leaves them for the statistics."""
    wanted = _OLDEST.format(_UNRELAYED)
    return _read(
        connection, f"UPDATE ledgers SET relayed = true WHERE {wanted} RETURNING {_COLUMNS}"
    )


def of_instance(connection: sa.Connection, game_id: int, instance_id: int) -> list[StepNote]:
    query = f"SELECT {_COLUMNS} FROM ledgers WHERE game_id = {game_id:d}"
    steps = (noted.step for noted in _read(connection, query))
    return [step for step in steps if step.instance_id == instance_id]


def _read(connection: sa.Connection, query: str) -> list[Noted]:
    found = []
    for id, game_id, written_at, relayed, body in sorted(run(connection, query, [])):
        try:
            found.append(Noted(game_id, written_at, relayed, _decode(expand(body))))
        except ValueError:
            log.exception("Ledger %d cannot be read, and is left out of the statistics", id)
    return found

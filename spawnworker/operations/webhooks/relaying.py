"""Adding to each webhook's backlog the stretches of the feed that steps have written."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Revision
from spawnworker.errors import Conflict
from spawnworker.operations.backend import Backend
from spawnworker.operations.webhooks.wanted import Failing, Filter, Wanted
from spawnworker.store.catalog import games
from spawnworker.store.database import NOW, transaction
from spawnworker.store.ledgers import Noted, StepNote
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE
from spawnworker.store.webhooks import backlog, webhooks


def relay(backend: Backend, connection: sa.Connection, batch: Sequence[Noted]) -> None:
    by_game = defaultdict(list)
    for noted in batch:
        by_game[noted.game_id].append(noted)
    query = (
        sa.select(
            webhooks.c.id,
            webhooks.c.game_id,
            webhooks.c.created_at,
            webhooks.c.wanted,
            games.c.name,
        )
        .join(games)
        .where(webhooks.c.game_id.in_(by_game))
        .with_for_update(read=True, key_share=True, of=webhooks)  # so that none is deleted now
    )
    rows = []
    for id, game_id, created_at, wanted, game in connection.execute(query).all() if batch else ():
        wants = Filter(
            msgspec.json.decode(wanted, type=Wanted), _revision(backend, connection, game)
        )
        for _, written_at, _, step in by_game[game_id]:
            if written_at >= created_at and wants.takes_instance(step.instance):
                common = {"webhook_id": id, "written_at": written_at, "instance": step.instance}
                rows += [common | {"shard_id": step.shard_id} | due for due in _due(wants, step)]
    if rows:
        connection.execute(backlog.insert(), rows)


def _due(wants: Filter, step: StepNote) -> Iterator[dict[str, Any]]:
    if wants.may_take_events(step):
        yield {"first": step.first, "stop": step.end, "event": None}
    for time, spawner, error, is_new in step.ledger.failures:
        shard = step.shard_id % SHARD_IDS_PER_INSTANCE
        event = Failing(rfc3339(time), error, shard, spawner or None)
        if is_new and wants.takes(event):
            tag = secrets.randbits(62)  # makes the message's id
            yield {"first": tag, "stop": tag + 1, "event": msgspec.json.encode(event)}


def _revision(backend: Backend, connection: sa.Connection, game: str) -> Revision | None:
    """A game that cannot be read must not hold up the others. Its events are sifted when sent."""
    try:
        return backend.games.find(connection, game)[1]
    except (Conflict, ValueError):
        return None


def prune(backend: Backend, rows: int = 5_000) -> bool:
    """Gives up stretches that the feed no longer holds. Returns whether there may be more."""
    key = sa.tuple_(backlog.c.webhook_id, backlog.c.id)
    too_old = (
        backlog.c.written_at < sa.select(NOW - backend.settings.feed_retention).scalar_subquery()
    )
    oldest = sa.select(*key.clauses).where(too_old).order_by(backlog.c.written_at).limit(rows)
    query = (
        backlog.delete()
        .where(key.in_(oldest))
        .returning(backlog.c.webhook_id, backlog.c.written_at)
    )
    with transaction(backend.db) as connection:
        lost = connection.execute(query).all()
        for id, time in dict(sorted((row.webhook_id, row.written_at) for row in lost)).items():
            note_missed(connection, id, time)
    return len(lost) == rows


def note_missed(connection: sa.Connection, webhook_id: int, time: int) -> None:
    latest = sa.func.greatest(webhooks.c.missed_at, time)
    connection.execute(
        webhooks.update().where(webhooks.c.id == webhook_id).values(missed_at=latest)
    )

"""Sending a webhook's backlog, one message at a time and in order.

The place moves on after the receiver has answered, so a crash sends that one message again.
"""

import logging
import random
import secrets
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Revision
from spawnworker.definition.times import HOUR, SECOND
from spawnworker.engine.model.events import Event
from spawnworker.operations.backend import Backend
from spawnworker.operations.webhooks import posting
from spawnworker.operations.webhooks.messages import body_of
from spawnworker.operations.webhooks.posting import Attempt
from spawnworker.operations.webhooks.relaying import note_missed
from spawnworker.operations.webhooks.wanted import (
    Failing,
    Filter,
    Happening,
    Trial,
    Wanted,
    kind_of,
)
from spawnworker.store import feed
from spawnworker.store.bodies import expand
from spawnworker.store.catalog import games
from spawnworker.store.database import NOW, now, transaction
from spawnworker.store.webhooks import backlog, deliveries, webhooks

LEASE = 2 * posting.TIMEOUT_SECONDS * SECOND
TURN_SECONDS = 30
FIRST_PAUSE, LONGEST_PAUSE = 2 * SECOND, HOUR
DELIVERIES_KEPT = 50
# These refuse the message itself, which must not hold up the ones behind it for long.
REFUSALS, MOST_REFUSALS = (400, 413, 422), 5

_decode_events = msgspec.json.Decoder(Event).decode_lines

log = logging.getLogger(__name__)


class Message(NamedTuple):
    id: str
    event: Happening
    # Its row of the backlog, and the number of the event after it there.
    stretch: sa.Row[Any] | None = None
    next: int = 0


def any_exist(backend: Backend) -> bool:
    with transaction(backend.db) as connection:
        return bool(connection.scalar(sa.select(sa.exists().select_from(webhooks))))


def lease_due(backend: Backend) -> list[tuple[int, str]]:
    """Leases the webhooks that have something to send. Returns each id with its lease."""
    has_backlog = sa.exists().where(backlog.c.webhook_id == webhooks.c.id)
    is_due = (has_backlog & (webhooks.c.free_at <= NOW)) | (
        webhooks.c.test.is_not(None) & (webhooks.c.lease.is_(None) | (webhooks.c.free_at <= NOW))
    )
    due = sa.select(webhooks.c.id).where(is_due).with_for_update(key_share=True, skip_locked=True)
    lease = secrets.token_hex(8)
    query = webhooks.update().where(webhooks.c.id.in_(due.correlate(None)))
    with transaction(backend.db) as connection:
        leased = query.values(lease=lease, free_at=NOW + LEASE).returning(webhooks.c.id)
        return [(id, lease) for id in connection.scalars(leased)]


def deliver(backend: Backend, webhook_id: int, lease: str) -> None:
    """Sends until the backlog is empty, an attempt fails, or the turn is over."""
    courier, turn_ends = _Courier(backend, webhook_id, lease), time.monotonic() + TURN_SECONDS
    while time.monotonic() < turn_ends and courier.send_some(turn_ends):
        pass
    courier.release()


def pause_after(failures: int, retry_after_seconds: int = 0) -> int:
    doubled = FIRST_PAUSE * 2 ** min(failures - 1, 20) * random.uniform(0.8, 1.2)
    return round(min(LONGEST_PAUSE, max(doubled, retry_after_seconds * SECOND)))


class _Courier:
    def __init__(self, backend: Backend, webhook_id: int, lease: str) -> None:
        self.backend, self.id = backend, webhook_id
        self.is_leased = (webhooks.c.id == webhook_id) & (webhooks.c.lease == lease)

    def send_some(self, until: float) -> bool:
        """Sends the test or the first stretch. Returns whether to go on."""
        with transaction(self.backend.db) as connection:
            hook = self._update(connection, free_at=NOW + LEASE)
            if hook is None:
                return False
            game = connection.execute(sa.select(games.c.name).where(games.c.id == hook.game_id))
            _, revision = self.backend.games.find(connection, game.scalar_one())
            wants = Filter(msgspec.json.decode(hook.wanted, type=Wanted), revision)
            if hook.test is not None:
                messages = [Message(hook.test, Trial(rfc3339(now(connection))))]
            else:
                own = sa.select(backlog).where(backlog.c.webhook_id == self.id)
                stretch = connection.execute(own.order_by(backlog.c.id).limit(1)).first()
                if stretch is None:
                    return False
                messages = [m for m in self._read(connection, stretch) if wants.takes(m.event)]
                if not messages:
                    self._advance(connection, stretch, stretch.stop)
                    return True
                messages[-1] = messages[-1]._replace(next=stretch.stop)
        for message in messages:
            if time.monotonic() > until or not self._send(hook, wants.wanted, revision, message):
                return False
        return True

    def release(self) -> None:
        own = deliveries.c.webhook_id == self.id
        newest = sa.select(deliveries.c.id).where(own).order_by(deliveries.c.id.desc())
        too_old = deliveries.c.id <= newest.offset(DELIVERIES_KEPT).limit(1).scalar_subquery()
        with transaction(self.backend.db) as connection:
            self._update(connection, lease=None, free_at=0)
            connection.execute(deliveries.delete().where(own, too_old))

    def _read(self, connection: sa.Connection, stretch: sa.Row[Any]) -> Iterator[Message]:
        if stretch.event is not None:
            failing = msgspec.json.decode(stretch.event, type=Failing)
            yield Message(f"msg_{self.id}_{stretch.first:x}", failing, stretch, stretch.stop)
            return
        wanted = {stretch.shard_id: range(stretch.first, stretch.stop)}
        found = 0
        for row in feed.rows_holding(connection, wanted).get(stretch.shard_id, ()):
            for number, event in enumerate(_decode_events(expand(row.body)), row.first):
                if stretch.first <= number < stretch.stop:
                    found += 1
                    # The row's tag is random, so a restored database never uses an id again.
                    yield Message(f"msg_{self.id}_{row.tag:x}_{number}", event, stretch, number + 1)
        if found < stretch.stop - stretch.first:
            note_missed(connection, self.id, stretch.written_at)

    def _send(
        self, hook: sa.Row[Any], wanted: Wanted, revision: Revision, message: Message
    ) -> bool:
        instance = message.stretch.instance if message.stretch else None
        body = body_of(wanted.format, revision.name, revision.game.world, instance, message.event)
        headers, began = posting.signed_headers(hook.secret, message.id, body), time.monotonic()
        attempt = posting.post(hook.url, headers, body, self.backend.settings.webhook_networks)
        with transaction(self.backend.db) as connection:
            leased = self._update(connection, free_at=NOW + LEASE)
            if leased is None:
                return False
            connection.execute(
                deliveries.insert().values(
                    webhook_id=self.id,
                    time=NOW,
                    message=message.id,
                    kind=kind_of(message.event),
                    instance=instance,
                    status=attempt.status,
                    error=attempt.error,
                    milliseconds=round(1000 * (time.monotonic() - began)),
                )
            )
            self._settle(connection, leased, message, attempt)
        return attempt.error is None

    def _settle(
        self, connection: sa.Connection, hook: sa.Row[Any], message: Message, attempt: Attempt
    ) -> None:
        stretch = message.stretch
        if hook.test == message.id:
            self._update(connection, test=None)
        if attempt.error is None:
            if hook.failures:
                self._update(connection, failures=0, failing_since=None)
            if stretch is not None:
                self._advance(connection, stretch, message.next)
            return
        if not hook.failures:
            log.warning("Webhook %d has begun to fail. %s", self.id, attempt.error)
        pause = pause_after(hook.failures + 1, attempt.retry_after_seconds)
        if stretch is not None and self._refusals(connection, message) >= MOST_REFUSALS:
            note_missed(connection, self.id, stretch.written_at)
            self._advance(connection, stretch, message.next)
            pause = FIRST_PAUSE
        since = hook.failing_since or NOW
        self._update(
            connection,
            failures=hook.failures + 1,
            failing_since=since,
            lease=None,
            free_at=NOW + pause,
        )

    def _refusals(self, connection: sa.Connection, message: Message) -> int:
        c = deliveries.c
        refused = c.webhook_id == self.id, c.message == message.id, c.status.in_(REFUSALS)
        return connection.execute(sa.select(sa.func.count()).where(*refused)).scalar_one()

    def _advance(self, connection: sa.Connection, stretch: sa.Row[Any], to: int) -> None:
        own = backlog.c.webhook_id == self.id, backlog.c.id == stretch.id
        if to < stretch.stop:
            connection.execute(backlog.update().where(*own).values(first=to))
        else:
            connection.execute(backlog.delete().where(*own))

    def _update(self, connection: sa.Connection, **values: object) -> sa.Row[Any] | None:
        """None if the webhook is gone, or its lease has passed to another."""
        query = webhooks.update().where(self.is_leased).values(**values).returning(webhooks)
        return connection.execute(query).first()

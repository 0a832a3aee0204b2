"""Creating, listing, testing and deleting a game's webhooks."""

import secrets
from typing import Annotated, Any, Self

import msgspec
import sqlalchemy as sa
from msgspec import Struct, structs
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model import Tagged
from spawnworker.definition.model.tags import read_wanted_tags
from spawnworker.definition.revision import Revision
from spawnworker.definition.values import Name
from spawnworker.definition.wording import unknown
from spawnworker.engine.model.inputs import Input
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import idempotency
from spawnworker.operations.backend import Backend
from spawnworker.operations.patterns import Pattern
from spawnworker.operations.running.write_instance import Call
from spawnworker.operations.webhooks.posting import host_of, new_secret, read_url
from spawnworker.operations.webhooks.wanted import Format, Kind, Wanted
from spawnworker.store import audit, instances
from spawnworker.store.database import NOW, transaction
from spawnworker.store.webhooks import backlog, deliveries, webhooks

MOST_WEBHOOKS = 20  # of one game
_CREATING = 0x5370_5768  # with a game's id, an advisory lock

_Tags = Annotated[
    tuple[tuple[str, ...], ...],
    BeforeValidator(read_wanted_tags, json_schema_input_type=str | list[str | list[str]]),
]


class NewWebhook(Input):
    """Where to send which events. Each filter that is given must match."""

    url: Annotated[str, AfterValidator(read_url)]
    on: Annotated[list[Kind], Field(min_length=1, max_length=100)]
    format: Format = "json"
    spawner: Name | None = None
    type: Name | None = None
    tagged: _Tags | None = None
    instance: Pattern | None = None

    @model_validator(mode="after")
    def _can_be_filtered(self) -> Self:
        if {"moved", "updated"} & set(self.on) and (self.spawner or self.type or self.tagged):
            raise ValueError(
                "moved and updated events name no spawner or type, so only instance filters them"
            )
        return self


class Webhook(Wanted, kw_only=True):
    """Of the URL, only the `host` is ever shown. `waiting_since` is the oldest event not sent."""

    id: int
    host: str
    created_by: str
    created_at: str
    failures: int
    failing_since: str | None
    next_attempt_at: str | None
    waiting_since: str | None
    missed_at: str | None


class CreatedWebhook(Webhook, kw_only=True):
    """`secret` signs the deliveries, and cannot be had again."""

    secret: str


class Delivery(Struct):
    """One attempt. `id` is the message's, and `error` is null if the receiver took it."""

    id: str
    time: str
    kind: str
    instance: str | None
    status: int | None
    error: str | None
    milliseconds: int


_OLDEST = sa.select(backlog.c.written_at).where(backlog.c.webhook_id == webhooks.c.id)
_WEBHOOKS = sa.select(
    webhooks, _OLDEST.order_by(backlog.c.id).limit(1).scalar_subquery().label("waiting_since")
).order_by(webhooks.c.id)


def create(backend: Backend, game: str, new: NewWebhook, call: Call) -> CreatedWebhook:
    """It gets the events from now on."""
    wanted = Wanted(on=list(dict.fromkeys(new.on)), **new.model_dump(exclude={"url", "on"}))
    with transaction(backend.db) as connection:
        game_id, revision = backend.games.find(connection, game)
        if first := idempotency.claim(connection, game_id, call.key, call.fingerprint):
            return msgspec.json.decode(first, type=CreatedWebhook)
        _check_names(wanted, revision)
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_CREATING, game_id)))
        if len(_ids(connection, game_id)) >= MOST_WEBHOOKS:
            raise Conflict(f"A game has at most {MOST_WEBHOOKS} webhooks.")
        row = _insert(connection, game_id, new.url, wanted, call.actor)
        created = CreatedWebhook(**structs.asdict(_view(row)), secret=row.secret)
        idempotency.remember(connection, game_id, call.key, msgspec.json.encode(created))
    return created


def list_webhooks(backend: Backend, game: str) -> list[Webhook]:
    with transaction(backend.db) as connection:
        game_id = instances.find(connection, game, "").game_id
        return [
            _view(row) for row in connection.execute(_WEBHOOKS.where(webhooks.c.game_id == game_id))
        ]


def recent_deliveries(backend: Backend, game: str, webhook_id: int) -> list[Delivery]:
    """Newest first."""
    query = sa.select(deliveries).order_by(deliveries.c.id.desc())
    with transaction(backend.db) as connection:
        _find(connection, game, webhook_id)
        rows = connection.execute(query.where(deliveries.c.webhook_id == webhook_id).limit(50))
        return [
            Delivery(
                r.message, rfc3339(r.time), r.kind, r.instance, r.status, r.error, r.milliseconds
            )
            for r in rows
        ]


def send_test(backend: Backend, game: str, webhook_id: int, call: Call) -> str:
    """Returns the message's id. It is tried once, and if it arrives the backlog follows at once."""
    fresh = sa.func.coalesce(webhooks.c.test, f"msg_{webhook_id}_{secrets.token_hex(8)}")
    with transaction(backend.db) as connection:
        game_id = _find(connection, game, webhook_id)
        if first := idempotency.claim(connection, game_id, call.key, call.fingerprint):
            return first.decode()
        query = webhooks.update().where(webhooks.c.id == webhook_id).values(test=fresh)
        message = str(connection.scalar(query.returning(webhooks.c.test)))
        audit.record(connection, game_id, call.actor, "test webhook", f"webhook {webhook_id}")
        idempotency.remember(connection, game_id, call.key, message.encode())
    return message


def delete(backend: Backend, game: str, webhook_id: int, actor: str) -> None:
    with transaction(backend.db) as connection:
        game_id = _find(connection, game, webhook_id)
        if connection.execute(webhooks.delete().where(webhooks.c.id == webhook_id)).rowcount:
            audit.record(connection, game_id, actor, "delete webhook", f"webhook {webhook_id}")


def _check_names(wanted: Wanted, revision: Revision) -> None:
    """A misspelt filter would be silent for ever."""
    types = revision.game.world.types
    for what, name, known in (
        ("spawner", wanted.spawner, revision.named),
        ("type", wanted.type, types),
    ):
        if name is not None and name not in known:
            raise Invalid(unknown(what, name, known))
    if wanted.tagged:
        selector = Tagged(wanted=wanted.tagged)
        if not any(selector.matches(each.tags) for each in types.values()):
            raise Invalid(f"No type is {selector}.")


def _insert(
    connection: sa.Connection, game_id: int, url: str, wanted: Wanted, actor: str
) -> sa.Row[Any]:
    query = webhooks.insert().values(
        game_id=game_id,
        url=url,
        secret=new_secret(),
        wanted=msgspec.json.encode(wanted),
        created_by=actor,
        created_at=NOW,
    )
    row = connection.execute(query.returning(webhooks, sa.null().label("waiting_since"))).one()
    detail = {key: value for key, value in structs.asdict(wanted).items() if value}
    audit.record(connection, game_id, actor, "create webhook", f"webhook {row.id}", detail)
    return row


def _find(connection: sa.Connection, game: str, webhook_id: int) -> int:
    """Returns the game's id."""
    game_id = instances.find(connection, game, "").game_id
    if webhook_id not in _ids(connection, game_id):
        raise NotFound(f"{game} has no webhook {webhook_id}.")
    return game_id


def _ids(connection: sa.Connection, game_id: int) -> set[int]:
    return set(connection.scalars(sa.select(webhooks.c.id).where(webhooks.c.game_id == game_id)))


def _view(row: sa.Row[Any]) -> Webhook:
    def spell(time: int | None) -> str | None:
        return None if time is None else rfc3339(time)

    is_pausing = row.failures and row.lease is None and row.waiting_since
    return Webhook(
        **structs.asdict(msgspec.json.decode(row.wanted, type=Wanted)),
        id=row.id,
        host=host_of(row.url),
        created_by=row.created_by,
        created_at=rfc3339(row.created_at),
        failures=row.failures,
        failing_since=spell(row.failing_since),
        next_attempt_at=spell(row.free_at if is_pausing else None),
        waiting_since=spell(row.waiting_since),
        missed_at=spell(row.missed_at),
    )

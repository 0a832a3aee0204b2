"""Calls that manage where a game's events are sent."""

from flask import Response
from msgspec import Struct
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.api.routing import GAME, Routes

from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import Call
from spawnworker.operations.webhooks import managing
from spawnworker.operations.webhooks.managing import CreatedWebhook, Delivery, NewWebhook, Webhook

routes = Routes("Webhooks", "Have events posted to a program or a chat, signed and at least once.")

WEBHOOK = f"{GAME}/webhooks/<webhook>"


class Webhooks(Struct):
    webhooks: list[Webhook]


class Deliveries(Struct):
    deliveries: list[Delivery]


class QueuedTest(Struct):
    """`id` is the message's. Its outcome appears among the deliveries."""

    id: str


@routes.add(
    f"POST {GAME}/webhooks", "admin", answers=CreatedWebhook, statuses={200: None, 201: "Created."}
)
def create_webhook(backend: Backend, call: Call, game: str, body: NewWebhook) -> Response:
    """Create a webhook, which gets the events from now on."""
    return as_json(managing.create(backend, game, body, call), 201)


@routes.add(f"GET {GAME}/webhooks", "admin")
def list_webhooks(backend: Backend, game: str) -> Webhooks:
    """List the webhooks, and say which are failing or have missed events."""
    return Webhooks(managing.list_webhooks(backend, game))


@routes.add(f"GET {WEBHOOK}/deliveries", "admin")
def list_deliveries(backend: Backend, game: str, webhook: int) -> Deliveries:
    """List the latest attempts, newest first."""
    return Deliveries(managing.recent_deliveries(backend, game, webhook))


@routes.add(f"POST {WEBHOOK}/test", "admin")
def send_test(backend: Backend, call: Call, game: str, webhook: int) -> QueuedTest:
    """Send a test message ahead of all others."""
    return QueuedTest(managing.send_test(backend, game, webhook, call))


@routes.add(f"DELETE {WEBHOOK}", "admin")
def delete_webhook(backend: Backend, actor: Actor, game: str, webhook: int) -> None:
    """Delete a webhook, and what it has yet to send."""
    managing.delete(backend, game, webhook, actor.name)

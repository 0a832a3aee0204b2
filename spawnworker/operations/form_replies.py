"""Keeps the reply to a form, for a browser that did not get it and sends the form again."""

from spawnworker.operations.backend import Backend
from spawnworker.store import form_replies
from spawnworker.store.database import transaction


def recall(backend: Backend, key: str) -> bytes | None:
    with transaction(backend.db, by_key=True) as connection:
        return form_replies.read(connection, key)


def remember(backend: Backend, key: str, reply: bytes) -> None:
    with transaction(backend.db, by_key=True) as connection:
        form_replies.write(connection, key, reply)

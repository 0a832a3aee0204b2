"""Who is calling, and whether they may."""

import time

from flask import Request
from werkzeug.exceptions import Unauthorized

from spawnworker.operations import people
from spawnworker.operations.admission import Admission
from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor, Role

# Calls that any role may make, but that tell of every instance of a game.
_OF_EVERY_INSTANCE = {
    "api.read_audit_log",
    "api.compare_instances",
    "api.list_stopped",
}


class Tokens:
    """Remembers good tokens for a moment, which saves most calls a transaction."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._known: dict[str, tuple[Actor, float]] = {}
        # A fleet shares one token: one call looks it up, and the others use that answer.
        self._lookups = Admission(
            width=1,
            queue=backend.settings.most_waiters,
            patience_seconds=2 * backend.settings.pool_timeout_seconds,
        )

    def admit(self, request: Request, role: Role, game: str | None) -> Actor:
        """Checks what the path names. A route checks the instances that its body names."""
        actor = self.identify(request.headers.get("Authorization", ""))
        instance = (request.view_args or {}).get("instance")
        actor.require(role, game, instance)
        if instance is None and (role == "game_master" or request.endpoint in _OF_EVERY_INSTANCE):
            actor.require_every_instance()
        return actor

    def identify(self, authorization: str) -> Actor:
        scheme, _, token = authorization.strip().partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise Unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
        return self._remembered(token, time.monotonic()) or self._look_up(token)

    def _remembered(self, token: str, asked_at: float) -> Actor | None:
        known = self._known.get(token)
        return known[0] if known and asked_at < known[1] else None

    def _look_up(self, token: str) -> Actor:
        asked_at = time.monotonic()
        with self._lookups.enter(token):
            if actor := self._remembered(token, asked_at):
                return actor
            until = time.monotonic() + people.REMEMBERED_SECONDS
            if actor := people.authenticate_token(self._backend, token):
                self._known[token] = actor, until
                return actor
            self._known.pop(token, None)
        raise Unauthorized("This token is unknown, or has been revoked.")

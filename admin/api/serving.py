"""What every call goes through: the token, its arguments, its turn, and its route."""

from flask import Response, request
from spawnworker_admin.api.access import Tokens
from spawnworker_admin.api.replies import as_response
from spawnworker_admin.api.requests import read_arguments
from spawnworker_admin.api.routing import Route

from spawnworker.operations.admission import Admission
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.waiting import Waiters

MOST_QUEUED = 1_000  # calls of one game, in one process


class Server:
    """What the calls of one process share."""

    def __init__(self, backend: Backend) -> None:
        settings = backend.settings
        self.backend = backend
        self.tokens = Tokens(backend)
        self.waiters = Waiters(backend)
        # A game's calls get half of the connections and its feeds a quarter, leaving the rest.
        self.gate = Admission(
            width=settings.pool_size // 2,
            queue=MOST_QUEUED,
            patience_seconds=settings.pool_timeout_seconds,
        )

    def serve(self, route: Route, /, **in_path: str) -> Response:
        game = in_path.get("game")
        actor = self.tokens.admit(request, route.role, game)
        arguments = read_arguments(request, route, actor, in_path)
        if "waiters" in route.parameters:  # it must not hold a turn while it waits
            return as_response(route.view(waiters=self.waiters, **arguments))
        with self.gate.enter(game or ""):
            answer = route.view(backend=self.backend, **arguments)
        return as_response(answer)

"""What every call goes through: the token, its arguments, its turn, and its route."""

from functools import partial

from flask import Blueprint, Request, Response, current_app, request
from spawnworker_admin.api import commands, problems, stream
from spawnworker_admin.api.access import Tokens
from spawnworker_admin.api.replies import as_response
from spawnworker_admin.api.requests import read_arguments
from spawnworker_admin.api.routing import MOST_BODY_BYTES, PREFIX, Route
from spawnworker_admin.api.websocket import Handled, WebSocket

from spawnworker.errors import SpawnworkerError
from spawnworker.operations import feed
from spawnworker.operations.admission import Admission
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed.waiting import Waiters

MOST_QUEUED = 1_000  # calls of one game, in one process
# In the WSGI environment: what a call that the fast lane has served raised.
FAILURE = "spawnworker.failure"


class Server:
    """What the calls of one process share."""

    def __init__(self, backend: Backend) -> None:
        settings = backend.settings
        self.backend = backend
        self.tokens = Tokens(backend)
        self.waiters = Waiters(backend)
        admission = partial(
            Admission, queue=MOST_QUEUED, patience_seconds=settings.pool_timeout_seconds
        )
        # Of the connections, a game's calls get half and its feeds a quarter.
        self._game_turns = admission(width=settings.pool_size // 2)
        self._instance_turns = admission(width=1)

    def serve(self, route: Route, /, **in_path: str) -> Response:
        if failure := request.environ.pop(FAILURE, None):
            raise failure
        return as_response(self.answer(request, route, in_path))

    def answer(self, request: Request, route: Route, in_path: dict[str, str]) -> object:
        game, instance = in_path.get("game"), in_path.get("instance")
        actor = self.tokens.admit(request, route.role, game)
        arguments = read_arguments(request, route, actor, in_path)
        if "waiters" in route.parameters:  # it holds no turn while it waits
            answer = route.view(waiters=self.waiters, **arguments)
            self.tokens.admit(request, route.role, game)  # it may have been revoked meanwhile
        elif route.tag == commands.routes.tag:
            answer = route.view(backend=self.backend, **arguments)  # commands have their own queue
        elif instance and route.method != "GET":
            # Calls that wait for one locked instance must not take all of the game's turns.
            with self._instance_turns.enter(f"{game} {instance}"):
                answer = self._in_turn(route, game, arguments)
        else:
            answer = self._in_turn(route, game, arguments)
        return answer

    def serve_stream(self, game: str) -> Response:
        identify = partial(self.tokens.identify, request.headers.get("Authorization", ""))
        actor = identify()
        actor.require(stream.ROUTE.role, game)
        options = read_arguments(request, stream.ROUTE, actor, {"game": game})
        with self._game_turns.enter(game):
            feed.read(self.backend, game, {})  # refuses a game that is not there
        with self.waiters.follower(game, stream.ROUTE.view(**options)) as follower:
            socket = WebSocket(request, MOST_BODY_BYTES)
            stream.Stream(socket, self.backend, self.waiters, follower, identify).serve()
        return Handled()

    def _in_turn(self, route: Route, game: str | None, arguments: dict[str, object]) -> object:
        with self._game_turns.enter(game or ""):
            return route.view(backend=self.backend, **arguments)


streams = Blueprint("streams", __name__)
streams.register_error_handler(SpawnworkerError, problems.from_error)


@streams.get(PREFIX + stream.ROUTE.path, websocket=True)
def open_stream(game: str) -> Response:
    server: Server = current_app.extensions["api"]
    return server.serve_stream(game)

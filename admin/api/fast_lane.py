"""The calls that game servers make all day, served without Flask's routing, contexts and hooks.

Those cost as much as the rest of such a call. The routes and `Server.answer` are the same as for
any call, and a failure is handed to Flask to answer.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from flask import Request
from spawnworker_admin.api import commands, feed
from spawnworker_admin.api.replies import JSON, as_bytes
from spawnworker_admin.api.routing import PATH_PART, PREFIX
from spawnworker_admin.api.serving import FAILURE, Server

from spawnworker.operations.upkeep.meter import Meter

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

_VIEWS = (feed.read_feed, commands.report, feed.read_feeds, commands.report_many)
# Names outside ASCII need decoding, which is left to Flask.
_ROUTES = [
    (re.compile(route.method + PREFIX + PATH_PART.sub(r"(?P<\1>[!-.0-~]+)", route.path)), route)
    for route in (*feed.routes.all, *commands.routes.all)
    if route.view in _VIEWS
]
_HEADERS = [
    ("Content-Type", JSON),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


class FastLane:
    def __init__(self, flask: "WSGIApplication", server: Server) -> None:
        self._flask, self._server = flask, server
        self._meter = Meter(server.backend.redis)

    def __call__(
        self, environ: "WSGIEnvironment", start_response: "StartResponse"
    ) -> Iterable[bytes]:
        line = environ["REQUEST_METHOD"] + environ.get("PATH_INFO", "")
        for pattern, route in _ROUTES:
            if match := pattern.fullmatch(line):
                request = Request(environ, populate_request=False)
                request.view_args = in_path = match.groupdict()
                try:
                    body = as_bytes(self._server.answer(request, route, in_path))
                except Exception as error:
                    environ[FAILURE] = error
                    break
                self._meter.answered(200)
                start_response("200 OK", [*_HEADERS, ("Content-Length", str(len(body)))])
                return [body]
        return self._flask(environ, start_response)

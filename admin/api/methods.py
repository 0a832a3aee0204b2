"""PUT and DELETE, for engines that can send only GET and POST reliably."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from spawnworker_admin.api.routing import PREFIX


def overriding_methods(app: WSGIApplication) -> WSGIApplication:
    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        meant = environ.get("HTTP_X_HTTP_METHOD_OVERRIDE")
        if (
            meant
            and environ["REQUEST_METHOD"] == "POST"
            and environ["PATH_INFO"].startswith(PREFIX)
        ):
            environ["REQUEST_METHOD"] = meant.strip().upper()
        return app(environ, start_response)

    return call

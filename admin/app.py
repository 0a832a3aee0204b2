"""The web application: the API, the console, and the probes of whatever runs them."""

from flask import Flask, request
from spawnworker_admin import api, console, probes, security
from spawnworker_admin.api import problems, serving
from spawnworker_admin.api.fast_lane import FastLane
from spawnworker_admin.console.errors import error_page
from spawnworker_admin.context import attach_backend
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.operations.backend import Backend
from spawnworker.settings import Settings, load_settings

_FORM_ALLOWANCE = 1024 * 1024  # for what surrounds an uploaded file


def create_app(settings: Settings | None = None) -> Flask:
    """Connects to nothing yet, so it starts while the servers are down, and may be forked."""
    settings = settings or load_settings()
    app = Flask("spawnworker_admin", static_folder=None, template_folder=None)
    app.url_map.merge_slashes = False  # an empty name must not lead to another route
    app.secret_key = settings.secret_key
    app.config["MAX_CONTENT_LENGTH"] = MOST_FILE_BYTES + _FORM_ALLOWANCE
    if hops := settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=hops, x_proto=hops)  # type: ignore[method-assign]
    attach_backend(app, Backend(settings))
    security.install(app, settings)
    app.register_blueprint(probes.blueprint)
    api.install(app)
    app.register_blueprint(serving.streams)
    console.install(app)
    app.register_error_handler(HTTPException, _refuse)
    app.wsgi_app = FastLane(app.wsgi_app, app.extensions["api"])  # type: ignore[method-assign]
    return app


def _refuse(error: HTTPException) -> Response:
    """Also takes what no blueprint can: unknown paths, wrong methods and unexpected errors."""
    return problems.from_http(error) if request.path.startswith("/api/") else error_page(error)

"""The HTTP API: thin routes over the operations, behind tokens."""

from functools import cache, partial

from flask import Blueprint, Flask
from spawnworker_admin.api import (
    commands,
    feed,
    games,
    instances,
    problems,
    spawners,
    statistics,
    webhooks,
)
from spawnworker_admin.api.methods import overriding_methods
from spawnworker_admin.api.openapi import describe
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.api.routing import PREFIX
from spawnworker_admin.api.serving import Server
from spawnworker_admin.context import backend_of

from spawnworker.errors import SpawnworkerError

GROUPS = [
    games.routes,
    spawners.routes,
    instances.routes,
    feed.routes,
    commands.routes,
    statistics.routes,
    webhooks.routes,
]
ROUTES = [route for group in GROUPS for route in group.all]

specification = cache(partial(describe, GROUPS))


def install(app: Flask) -> None:
    server = app.extensions["api"] = Server(backend_of(app))
    blueprint = Blueprint("api", __name__)
    for route in ROUTES:
        view = partial(server.serve, route)
        blueprint.add_url_rule(PREFIX + route.path, route.name, view, methods=[route.method])
    blueprint.add_url_rule("/openapi.json", "openapi", lambda: as_json(specification()))
    blueprint.register_error_handler(SpawnworkerError, problems.from_error)
    app.register_blueprint(blueprint)
    app.wsgi_app = overriding_methods(app.wsgi_app)  # type: ignore[method-assign, assignment]

"""The Game Master Console: pages rendered on the server, kept live by htmx."""

import pkgutil
from datetime import timedelta
from importlib import import_module

from flask import Blueprint, Flask
from spawnworker_admin.console import access, assets, errors, templating
from spawnworker_admin.context import backend_of

from spawnworker.errors import SpawnworkerError


def install(app: Flask) -> None:
    settings = backend_of(app).settings
    app.config.update(
        SESSION_COOKIE_NAME="spawnworker",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings.public_url or "").startswith("https:"),
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        WTF_CSRF_CHECK_DEFAULT=False,  # the API has tokens instead; `access.admit` checks here
        WTF_CSRF_TIME_LIMIT=None,
    )
    access.csrf.init_app(app)
    templating.configure(app)

    console = Blueprint("console", __name__, template_folder="templates")
    console.before_request(access.admit)
    console.register_error_handler(SpawnworkerError, errors.error_page)
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if pages := getattr(import_module(module.name), "blueprint", None):
            console.register_blueprint(pages)
    app.register_blueprint(console)
    app.add_url_rule("/static/<version>/<path:name>", "asset", assets.serve)

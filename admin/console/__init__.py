"""The Game Master Console: pages rendered on the server, kept live by htmx."""

from datetime import timedelta

from flask import Blueprint, Flask, request
from flask.sessions import SecureCookieSessionInterface
from spawnworker_admin.console import access, assets, editor, errors, once, pages, templating
from spawnworker_admin.context import backend_of

from spawnworker.errors import SpawnworkerError
from spawnworker.operations.people.sessions import LIFE


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """A cookie that was given over HTTPS is never sent without it."""
        return request.is_secure or (backend_of(app).settings.public_url or "").startswith("https:")


def install(app: Flask) -> None:
    app.session_interface = Sessions()
    app.config.update(
        SESSION_COOKIE_NAME="spawnworker",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(milliseconds=LIFE["session"]),
        WTF_CSRF_CHECK_DEFAULT=False,  # the API has tokens instead; `access.admit` checks here
        WTF_CSRF_TIME_LIMIT=None,
    )
    access.csrf.init_app(app)
    templating.configure(app)

    console = Blueprint("console", __name__, template_folder="templates")
    console.before_request(access.admit)
    console.before_request(once.answer_repeat)
    console.after_request(once.keep_reply)
    console.register_error_handler(SpawnworkerError, errors.error_page)
    for blueprint in (*pages.BLUEPRINTS, editor.blueprint):
        console.register_blueprint(blueprint)
    app.register_blueprint(console)
    app.add_url_rule("/static/<version>/<path:name>", "asset", assets.serve)

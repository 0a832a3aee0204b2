"""Who may reach which page. A view that doesn't say is reached by nobody."""

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from flask import abort, current_app, g, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect  # type: ignore[import-untyped]
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.operations import people
from spawnworker.operations.people import Actor, Role

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])

csrf = CSRFProtect()
_LOOKING = ("GET", "HEAD", "OPTIONS")

# The least role that may look at each view, and that may post to it. None needs no sign-in.
_ROLES: dict[object, tuple[Role | None, Role | None]] = {}


def needs(role: Role | None, *, to_post: Role | None = None) -> Callable[[View], View]:
    def declare(view: View) -> View:
        _ROLES[view] = (role, to_post or role)
        return view

    return declare


def current_actor() -> Actor:
    actor: Actor = g.actor
    return actor


def identify() -> None:
    secret = session.get("pass")
    g.actor = people.authenticate_session(current_backend(), secret) if secret else None


def admit() -> ResponseReturnValue | None:
    to_look, to_post = _ROLES[current_app.view_functions[str(request.endpoint)]]
    role = to_look if request.method in _LOOKING else to_post
    identify()
    if role is not None:
        if g.actor is None:
            return go_to(url_for("console.sign_in.by_password", next=_page_in_browser()))
        if not current_actor().may(role):
            abort(403, f"That takes the role {role.replace('_', ' ')}. An admin can give it.")
    if request.method not in _LOOKING:
        _refuse_other_sites()
    return None


def _refuse_other_sites() -> None:
    """Over TLS and on loopback, a browser says where a form is. Elsewhere its token must fit.

    Neither depends on the Host header, which proxies replace.
    """
    site = request.headers.get("Sec-Fetch-Site")
    if site in ("cross-site", "same-site"):
        raise CSRFError("The form is on another site.")
    if site != "same-origin":
        csrf.protect()


def _page_in_browser() -> str | None:
    page = urlsplit(request.headers.get("HX-Current-URL", request.url))
    target = f"{page.path}?{page.query}".removesuffix("?")
    return None if target == "/" else target
